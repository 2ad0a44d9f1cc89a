import { lstatSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkedSha, type GitResult, runGit } from "../../core/forge/git.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { asTrial, BORROWED_MODULES, installing, type Ran, type Trial } from "../../features/runners/trial-order.ts";
import { runnersSchema } from "../../policies/runners.ts";
import type { LocalSandbox, SandboxOptions } from "../../workers/feature/terminal.ts";
import { doJob } from "./job.ts";
import { REAL_NETWORK } from "./proxy.ts";
import { type Mount, openSandbox, type Script } from "./sandbox.ts";
import { Workspaces } from "./workspaces.ts";

const KEY = "repository";
/** Node finds the borrowed packages by itself, but scripts and models look for them in the checkout. */
const LINK_MODULES = `ln -sT ${BORROWED_MODULES} node_modules 2>/dev/null`;
const END_HISTORY = "git rev-parse HEAD > .git/shallow";

/** A Runner's sandbox for a command of `heddle`, under the default policy. Gives the reason where there is none. */
export async function openLocalSandbox({ code, base, install }: SandboxOptions): Promise<LocalSandbox | string> {
  const bare = await openSandbox({ tools: [], hidden: [] });
  if (bare.fault) return bare.fault;
  const home = await mkdtemp(join(tmpdir(), "heddle-sandbox-"));
  const cache = join(home, "clones", `${KEY}.git`);
  const copy = "objects" in code ? await copier(code.objects, join(home, "source.git"), cache) : undefined;
  const borrowed = "top" in code && code.top && !install ? modulesIn(code.top, join(cache, "refs")) : [];
  const sandbox = {
    ...bare,
    run: (script: Script) => bare.run({ ...script, mounts: [...script.mounts, ...borrowed] }),
  };
  const workspaces = new Workspaces(sandbox, home, {});
  const bench = { sandbox, workspaces, network: REAL_NETWORK, mayRunUnconfined: false };

  const { minutes, setup_hosts: setupHosts } = runnersSchema.parse({});
  const terms = { timeoutMs: minutes * MINUTE_MS, hosts: [], setupHosts, setup: install?.setup, requireSandbox: true };
  const repository = { key: KEY, base, ...("url" in code ? code : { url: "", token: "" }) };
  const used = new Set<string>();
  let count = 0;

  function run(id: string, trial: Trial): Promise<Ran> {
    const workspace = { id, epoch: 0, repository, patch: "" };
    const order = asTrial({ type: "job", id, workspace, terms, isLong: false }, trial, count++);
    const { signal } = new AbortController();
    return new Promise((onResult) => void doJob(bench, { order, signal, onProgress() {}, onResult }));
  }

  return {
    async run(id, trial) {
      for (const sha of [base, trial.at]) {
        const copied = await copy?.(sha);
        if (copied?.code) return { text: `Error: The commit could not be copied to the sandbox. ${copied.complaint}` };
      }
      const isNew = !used.has(id);
      used.add(id);
      if (isNew && install) await run(id, installing(base));
      const steps = [copy && END_HISTORY, borrowed.length > 0 && LINK_MODULES, trial.command];
      return run(id, { ...trial, command: steps.filter(Boolean).join("; ") });
    },
    async close() {
      for (const id of used) await workspaces.discard(id);
      await rm(home, { recursive: true, force: true });
    },
  };
}

/**
 * Copies single commits to `cache`. A checkout's objects also hold its stashes and other branches, and may lie in
 * another clone. They are read through `source`, which has none of its settings: those could name a program.
 */
async function copier(objects: string, source: string, cache: string) {
  for (const folder of [source, cache]) {
    await mkdir(join(folder, "refs"), { recursive: true });
    await writeFile(join(folder, "HEAD"), "ref: refs/heads/none\n");
  }
  await Promise.all([symlink(objects, join(source, "objects")), mkdir(join(cache, "objects"))]);
  const copies = new Map<string, Promise<GitResult>>();
  return (sha: string) => {
    const args = ["fetch", "-q", "--depth=1", "--no-auto-gc", source, checkedSha(sha)];
    const copy = copies.get(sha) ?? runGit(cache, args, { usesRemote: true, timeoutMs: 5 * MINUTE_MS });
    copies.set(sha, copy);
    return copy;
  };
}

/** Read-only, and never through a link, which a branch could aim anywhere. A bundler's cache can hold settings. */
function modulesIn(top: string, empty: string): Mount[] {
  const from = join(top, "node_modules");
  const isFolder = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory();
  if (!isFolder(from)) return [];
  const cache = { name: "NO_CACHE", from: empty, to: `${BORROWED_MODULES}/.cache` };
  return [{ name: "MODULES", from, to: BORROWED_MODULES }, ...(isFolder(join(from, ".cache")) ? [cache] : [])];
}
