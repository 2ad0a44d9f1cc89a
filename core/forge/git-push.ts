import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { OutsideError } from "../errors/outside-error.ts";
import type { Push, Pushed } from "./branches.ts";
import { authorising, blameMachine, checkedSha, outputOf, runGit } from "./git.ts";
import { fetchCommit, findCommit, type Remote } from "./git-cache.ts";

type Setting = {
  /** The cached clone, and how to fill it. */
  cache: string;
  remote: Remote;
  /** `Name <address>` */
  author: string;
  /** A token that may write these paths. */
  tokenFor: (paths: string[]) => Promise<string>;
};

const TIMEOUT_MS = 5 * 60_000;

/** Makes the commit from the patch, in a bare folder of its own: no file is ever checked out. */
export async function pushPatch({ cache, remote, author, tokenFor }: Setting, push: Push): Promise<Pushed> {
  const { branch, patch, message, date } = push;
  const parent = checkedSha(push.parent);
  if (!(await findCommit(cache, parent)) && !(await fetchCommit(cache, remote, parent))) return { moved: true };

  const folder = await mkdtemp(join(tmpdir(), "heddle-push-"));
  async function git(...args: string[]): Promise<string> {
    const result = await runGit(folder, args, { timeoutMs: TIMEOUT_MS });
    await blameMachine(folder, result);
    return outputOf(result).trim();
  }
  try {
    await git("init", "--quiet", "--template=");
    await writeFile(join(folder, "objects/info/alternates"), join(cache, "objects"));
    await writeFile(join(folder, "patch"), patch);
    await git("read-tree", parent);
    await git("apply", "--cached", "--whitespace=nowarn", "patch");
    const stamp = `${author} ${Math.floor(date.getTime() / 1000)} +0000`;
    const head = [`tree ${await git("write-tree")}`, `parent ${parent}`, `author ${stamp}`, `committer ${stamp}`];
    await writeFile(join(folder, "commit"), `${head.join("\n")}\n\n${message.replaceAll("\0", "").trim()}\n`);
    const sha = await git("hash-object", "-w", "-t", "commit", "commit");

    const token = await tokenFor((await git("diff-tree", "-r", "-z", "--name-only", parent, sha)).split("\0"));
    return await send(folder, { url: remote.url, token }, { ref: `refs/heads/${branch}`, parent, sha });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

type Commit = { ref: string; parent: string; sha: string };

async function send(folder: string, { url, token }: Remote, { ref, parent, sha }: Commit) {
  const options = { config: authorising(token), usesRemote: true, timeoutMs: TIMEOUT_MS };
  const look = async () =>
    outputOf(await runGit(folder, ["ls-remote", "--", url, ref], options)).split("\t")[0] || parent;

  // Git alone would also push onto a branch that someone has rewound, and so bring back what they took out.
  let at = await look();
  if (at === parent) {
    const args = ["push", "--porcelain", "--", url, `${sha}:${ref}`];
    const { code, output, complaint } = await runGit(folder, args, options);
    at = code === 0 ? sha : await look();
    const said = /^!.*\t(.*)$/m.exec(output)?.[1] ?? complaint;
    if (at === parent) throw new OutsideError("invalid", `The push was refused: ${said.slice(0, 600)}`);
  }
  return at === sha ? { sha } : { moved: true as const };
}
