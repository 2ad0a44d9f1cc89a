import { mkdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { SettingError } from "../../../core/config/parse-settings.ts";
import { expandHome } from "../../../core/config/settings.ts";
import { ignoreOutputErrors } from "../../../core/logs/unwritable.ts";
import { terminalActor } from "../../../core/people/actors.ts";
import { examples, JSON_FLAG, type Json, several } from "../../../core/terminal/options.ts";
import { print, report, table } from "../../../core/terminal/output.ts";
import { showTime } from "../../../core/time.ts";
import { parseActor } from "../channels/accounts.ts";
import { loadEnvironment } from "../settings.ts";

type ServeOptions = {
  url?: string;
  home: string;
  folder?: Record<string, string>;
  tools?: string[];
  allowUnsandboxed?: boolean;
};

type AddOptions = Json & { repo?: string[]; label?: string[]; owner?: string };

function existingFolder(given: string): string {
  const path = resolve(expandHome(given));
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new InvalidArgumentError(`${path} is not a folder.`);
  return realpathSync(path);
}

const severalFolders = (given: string, earlier: string[] = []) => [...earlier, existingFolder(given)];

function namedFolder(given: string, earlier: Record<string, string> = {}) {
  const [, name, path] = /^([\w-]{1,40})=(.+)$/s.exec(given) ?? [];
  if (!name || !path) throw new InvalidArgumentError("Write NAME=PATH, with letters, digits and hyphens in the name.");
  return { ...earlier, [name]: existingFolder(path) };
}

export function register(program: Command): void {
  const runner = program
    .command("runner")
    .summary("be a Runner for a server; or add, list and revoke Runners")
    .description("run commands for a server, with the token in HEDDLE_RUNNER_TOKEN; or add, list and revoke Runners")
    .option("--url <url>", "the server's address")
    .option("--home <path>", "where clones and checkouts are kept", join(homedir(), ".heddle-runner"))
    .option("--folder <name=path>", "let this Runner's owner work in a folder of theirs", namedFolder)
    .option("--tools <path>", "show commands a folder of programs, read-only", severalFolders)
    .option("--allow-unsandboxed", "where there is no sandbox, and the policy agrees, run commands as this user")
    .addHelpText(
      "after",
      examples(
        "heddle runner add laptop --repo 'acme/*'",
        "HEDDLE_RUNNER_TOKEN=hdl_… heddle runner --url https://heddle.example.com",
      ),
    )
    .action(serve);
  runner
    .command("add")
    .description("make a Runner's token, and print it this once")
    .argument("<name>")
    .option("--repo <patterns>", "the repositories that it may serve; * also takes work that has none", several)
    .option("--label <labels>", "by which the policy chooses it", several)
    .option("--owner <account>", "who may work in its folders")
    .option(...JSON_FLAG)
    .addHelpText(
      "after",
      examples("heddle runner add gpu --repo acme/models --label gpu", "heddle runner add laptop --owner github:ada"),
    )
    .action(add);
  runner
    .command("list")
    .description("list the Runners")
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle runner list"))
    .action(list);
  runner
    .command("revoke")
    .description("disconnect a Runner, and refuse its token from now on")
    .argument("<name>")
    .addHelpText("after", examples("heddle runner revoke laptop"))
    .action(async (name: string) => {
      const { withStore, revokeRunner } = await loadRegistry();
      await withStore((store) => revokeRunner(store, name, terminalActor()));
      print(`${name} is revoked.`);
    });
}

/** The daemon lives long, and holds none of this. */
const loadRegistry = async () => ({
  ...(await import("./database.ts")),
  ...(await import("../../../features/runners/runners.ts")),
});

async function serve(options: ServeOptions, command: Command): Promise<void> {
  const { url = "", folder: folders = {}, tools, allowUnsandboxed = false } = options;
  const token = loadEnvironment().HEDDLE_RUNNER_TOKEN?.trim() ?? "";
  if (!/^https?:\/\/[^\s?#@]+$/i.test(url) || !URL.canParse(url))
    command.error("Give the server's address, as in --url https://heddle.example.com.");
  if (!/^[\w-]+$/.test(token))
    throw new SettingError("Set HEDDLE_RUNNER_TOKEN to the token that `heddle runner add` printed on the server.");
  mkdirSync(options.home, { recursive: true, mode: 0o700 });
  const home = realpathSync(options.home);
  const around = Object.values(folders).find((path) => join(home, "/").startsWith(join(path, "/")));
  if (around)
    throw new SettingError(`${around} holds this Runner's own data. Show a narrower folder, or set another --home.`);

  ignoreOutputErrors();
  (await import("../../runner/limits/cgroup.ts")).claimCgroup();
  const { runRunner } = await import("../../runner/runner.ts");
  const stopping = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stopping.abort());
  const machine = { home, folders, tools, hidden: [resolve(".env")], mayRunUnconfined: allowUnsandboxed };
  await runRunner({ ...machine, server: () => ({ url, token }), signal: stopping.signal, say: print });
}

async function add(name: string, options: AddOptions, command: Command) {
  if (!options.repo && !options.owner) command.error("Give it --repo, --owner or both, or it would get no work.");
  const [{ withStore, addRunner, newRunnerSchema }, { check }] = await Promise.all([
    loadRegistry(),
    import("../../../workers/feature/input.ts"),
  ]);
  const wanted = check(newRunnerSchema, { name, repos: options.repo, labels: options.label, owner: options.owner });
  const token = await withStore((store) => addRunner({ store, parseActor }, wanted, terminalActor()));
  report(options, { name: wanted.name, token }, token);
  if (options.json) return;
  console.error(
    "Keep it now: it is not shown again. On the Runner's machine, set it as HEDDLE_RUNNER_TOKEN and run `heddle runner --url URL`.",
  );
}

async function list(options: Json): Promise<void> {
  const { withStore, listRunners, isOnline } = await loadRegistry();
  const runners = (await withStore((store) => listRunners(store.db))).map((runner) => {
    const { name, labels, repos, owner, folders, fault, seenAt, hash } = runner;
    const state = !hash ? "revoked" : isOnline(runner) ? "online" : "offline";
    return { name, state, labels, repos, owner, folders, fault, seenAt };
  });
  const rows = runners.map((each) => [
    each.name,
    each.state,
    each.repos.join(","),
    each.labels.join(","),
    each.owner,
    each.folders.join(","),
    each.seenAt ? showTime(each.seenAt) : "never",
    each.seenAt && (each.fault ?? "works"),
  ]);
  const text = table([
    ["NAME", "STATE", "REPOSITORIES", "LABELS", "OWNER", "FOLDERS", "LAST SEEN", "SANDBOX"],
    ...rows,
  ]);
  report(
    options,
    runners,
    rows.length > 0 ? text : "There are no Runners yet. The local one starts when it is first needed.",
  );
}
