import { execFile } from "node:child_process";
import { resolve as resolvePath } from "node:path";
import { promisify } from "node:util";
import { OutsideError } from "../errors/outside-error.ts";
import { diffCommits } from "./git-diff.ts";
import { EMPTY_TREE, readGitFolder } from "./git-reader.ts";
import type { Repository } from "./repository.ts";

const USUAL_BASES = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];
/** Settings by which a checkout could have a program run. */
const NO_PROGRAMS = { "core.fsmonitor": "false", "core.hooksPath": "/dev/null", "log.showSignature": "false" };

/** With the user's own settings and environment, which say where the repository and its index are. */
async function askGit(folder: string, overrides: Record<string, string>, args: string[]): Promise<string | undefined> {
  // `-c` would cut a key at its first "=", which a filter's name may hold.
  const entries = Object.entries(overrides);
  const flags = entries.map(([key], index) => `--config-env=${key}=HEDDLE_GIT_${index}`);
  const env = {
    ...process.env,
    // A partial clone would fetch what it lacks, by whatever program its settings name.
    GIT_ALLOW_PROTOCOL: "",
    ...Object.fromEntries(entries.map(([, value], index) => [`HEDDLE_GIT_${index}`, value])),
  };
  try {
    return (await promisify(execFile)("git", [...flags, ...args], { cwd: folder, env })).stdout.trim();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") throw refusal("git is not installed.");
  }
}

/** git runs a file's filter whenever it compares that file with the index, so every filter is emptied. */
async function noFilters(folder: string): Promise<Record<string, string>> {
  const listed = await askGit(folder, {}, ["config", "--name-only", "--list"]);
  const keys = listed?.split("\n").filter((key) => key.startsWith("filter."));
  // A name that is not UTF-8 cannot be handed back to git.
  if (!keys || keys.some((key) => key.includes("\ufffd")))
    throw refusal("This repository's git settings cannot be read. Check them with: git config --list");
  return Object.fromEntries(keys.map((key) => [key, ""]));
}

const refusal = (message: string) => new OutsideError("invalid", message);

/** A repository on this machine. Its files, index and refs are never changed. */
export async function openCheckout(folder: string) {
  const overrides = { ...NO_PROGRAMS, ...(await noFilters(folder)) };
  const git = (...args: string[]) => askGit(folder, overrides, args);
  const gitFolder = await git("rev-parse", "--absolute-git-dir");
  if (!gitFolder) throw refusal("This folder is in no git repository, or in one that git does not trust.");

  const find = (ref: string) => git("rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
  async function resolve(ref = "HEAD"): Promise<string> {
    const sha = await find(ref);
    if (!sha) throw refusal(`This repository has no commit ${JSON.stringify(ref)}.`);
    return sha;
  }
  const links = { file: (_: string, path: string) => path, commit: (sha: string) => sha };
  const repository: Repository = { ...readGitFolder(gitFolder, links), resolve };

  async function usualBase(): Promise<string> {
    for (const ref of USUAL_BASES) if (await find(ref)) return ref;
    throw refusal("There is no main or master to compare with. Name the base with --base.");
  }

  /** A commit that no ref names, which git will collect in time. */
  async function commitIndex(parent?: string): Promise<string> {
    const tree = await git("write-tree");
    const author = ["-c", "user.name=Heddle", "-c", "user.email=heddle@localhost"];
    const parents = parent ? ["-p", parent] : [];
    const sha =
      tree && (await git(...author, "commit-tree", "--no-gpg-sign", "-m", "Staged changes", ...parents, tree));
    if (!sha) throw refusal("The staged changes cannot be read. Resolve any conflicts first.");
    return sha;
  }

  async function between(base: string, head: string) {
    const log = base === EMPTY_TREE ? "" : await git("log", "--max-count=30", "--format=%B", `${base}..${head}`);
    return { base, head, files: await diffCommits(gitFolder as string, base, head), messages: log ?? "" };
  }

  return {
    repository,
    /** A linked work tree has its objects elsewhere, and a bare repository has no top. */
    folders: async () => ({
      objects: resolvePath(folder, (await git("rev-parse", "--git-path", "objects")) ?? "objects"),
      top: await git("rev-parse", "--show-toplevel"),
    }),
    hasUncommitted: async () =>
      Boolean(await git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--ignore-submodules")),

    /** What a branch has that its base has not, as a pull request would show it. */
    async branch(ref?: string, baseRef?: string) {
      const head = await resolve(ref);
      const name = baseRef ?? (await usualBase());
      const base = await git("merge-base", await resolve(name), head);
      if (!base)
        throw refusal(`There is no history in common with ${name}. In a shallow clone, run: git fetch --unshallow`);
      return { ...(await between(base, head)), name };
    },

    async staged() {
      const parent = await find("HEAD");
      return between(parent ?? EMPTY_TREE, await commitIndex(parent));
    },
  };
}
