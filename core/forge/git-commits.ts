import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { paragraphs } from "../text.ts";
import type { Push } from "./branches.ts";
import { blameMachine, checkedSha, outputOf, runGit } from "./git.ts";

// Commits are made in a bare folder of their own, beside the cache: no file is ever checked out.

export type Scratch = { folder: string; git: (...args: string[]) => Promise<string> };

/** `author`, as `Name <address>`, is there where it is not Heddle. */
export type Made = { sha: string; tree: string; parents: string[]; message: string; author?: string };

export const GIT_TIMEOUT_MS = 5 * 60_000;

export async function inScratch<Result>(cache: string, work: (scratch: Scratch) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "heddle-push-"));
  async function git(...args: string[]): Promise<string> {
    const result = await runGit(folder, args, { timeoutMs: GIT_TIMEOUT_MS });
    await blameMachine(folder, result);
    return outputOf(result).trim();
  }
  try {
    await git("init", "--quiet", "--template=");
    await writeFile(join(folder, "objects/info/alternates"), join(cache, "objects"));
    // No attribute of the repository's makes text binary.
    await mkdir(join(folder, "info"));
    await writeFile(join(folder, "info/attributes"), "* !diff\n");
    return await work({ folder, git });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Oldest first. The same values make the same commits, and the last has the files of the patch. */
export async function makeCommits(scratch: Scratch, heddle: string, push: Push): Promise<Made[]> {
  const { folder, git } = scratch;
  const { parent, tip, patch, picks = [] } = push;
  await git("read-tree", parent);
  await writeFile(join(folder, "patch"), patch);
  if (patch.length > 0) await git("apply", "--cached", "--whitespace=nowarn", "patch");
  const files = await git("write-tree");

  const made: Made[] = [];
  const head = () => made.at(-1)?.sha ?? parent;
  const now = `${Math.floor(push.date.getTime() / 1000)} +0000`;
  async function commit(fields: Omit<Made, "sha">, writtenAt = now): Promise<void> {
    const { tree, parents, author = heddle } = fields;
    const message = fields.message.replaceAll("\0", "").trim();
    const people = [`author ${author} ${writtenAt}`, `committer ${heddle} ${now}`];
    const lines = [`tree ${tree}`, ...parents.map((each) => `parent ${each}`), ...people, "", message, ""];
    await writeFile(join(folder, "commit"), lines.join("\n"));
    made.push({ ...fields, message, sha: await git("hash-object", "-w", "-t", "commit", "commit") });
  }

  let hasClashed = false;
  for (const pick of picks) {
    const isClean = await replay(scratch, head(), pick, files);
    hasClashed ||= !isClean;
    // What settled a conflict may lie in any file, and belongs with the copies.
    const isSettling = hasClashed && pick === picks.at(-1);
    const fields = await git("log", "-1", "--date=raw", "--format=%an <%ae>%x00%ad%x00%B", pick);
    const [author, writtenAt, words] = fields.split("\0");
    const note = `(cherry picked from commit ${pick}${isClean && !isSettling ? "" : ", with conflicts settled"})`;
    const tree = isSettling ? files : await git("write-tree");
    await commit({ tree, parents: [head()], message: paragraphs(words, note), author }, writtenAt);
  }
  if (tip || files !== (await git("rev-parse", `${head()}^{tree}`)))
    await commit({ tree: files, parents: tip ? [checkedSha(tip), head()] : [head()], message: push.message });
  return made;
}

/** Leaves the index as `onto` with a commit's change. Where that conflicts, its files are as they are in `settled`. */
async function replay({ folder, git }: Scratch, onto: string, pick: string, settled: string): Promise<boolean> {
  const change = ["diff-tree", "-r", "--no-renames", `${checkedSha(pick)}^`, pick];
  await git("read-tree", onto);
  await git(...change, "-p", "--binary", "--output=patch");
  if ((await runGit(folder, ["apply", "--cached", "--3way", "--whitespace=nowarn", "patch"])).code === 0) return true;
  await git("read-tree", onto);
  const paths = new Set((await git(...change, "--name-only", "-z")).split("\0"));
  const differences = await git("diff-tree", "-r", "-z", "--no-renames", onto, settled);
  for (const [, mode, blob, path = ""] of differences.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)) {
    if (!paths.has(path)) continue;
    if (mode === "000000") await git("--work-tree=.", "update-index", "--force-remove", "--", path);
    else await git("update-index", "--add", "--replace", "--cacheinfo", `${mode},${blob},${path}`);
  }
  return false;
}
