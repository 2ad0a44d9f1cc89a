import { OutsideError } from "../errors/outside-error.ts";
import { checkedSha, outputOf, runGit } from "./git.ts";
import { diffCommits } from "./git-diff.ts";
import { exclusions, pathspecs, tidy } from "./git-paths.ts";
import type { Commit, CommitQuery, Repository } from "./repository.ts";

export type Links = { file(sha: string, path: string, line?: number): string; commit(sha: string): string };

const MAX_FILE_MB = 5;
const MAX_MB_AT_ONCE = 32;
const MAX_SEARCH_BYTES = 8 * 2 ** 20;
const MAX_MATCH_LENGTH = 500;
export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/** Reads the commits that a git folder (a bare clone, or a checkout's `.git`) already has. It never writes. */
export function readGitFolder(gitFolder: string, links: Links): Omit<Repository, "resolve"> {
  const git = async (...args: string[]) => outputOf(await runGit(gitFolder, args));

  const hasFiles = async (sha: string, where: string[]) =>
    (await runGit(gitFolder, ["diff-tree", "-r", "--quiet", EMPTY_TREE, sha, "--", ...where])).code === 1;

  async function commits(sha: string, { words = "", path, author, since, limit }: CommitQuery): Promise<Commit[]> {
    const filters = ["--fixed-strings", "--regexp-ignore-case", "--all-match"];
    for (const word of words.match(/\S+/g) ?? []) filters.push(`--grep=${word}`);
    if (author) filters.push(`--author=${author}`);
    if (since) filters.push(`^${checkedSha(since)}`);
    const format = ["-z", "--format=%H%x00%an%x00%aI%x00%B", "--no-show-signature", `--max-count=${limit}`];
    const output = await git("log", ...format, ...filters, checkedSha(sha), "--", ...pathspecs(path));
    const records = output.matchAll(/(\w+)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/g);
    return Array.from(records, ([, id = "", name = "", date = "", message = ""]) => {
      return { sha: id, author: name, date: new Date(date), message: message.trimEnd(), url: links.commit(id) };
    });
  }

  return {
    commits,
    permalink: (sha, path, line) => links.file(sha, tidy(path), line),

    async files(sha) {
      const entries = (await git("ls-tree", "-r", "-z", checkedSha(sha))).matchAll(/\d+ (\w+) \w+\t([^\0]+)\0/g);
      return [...entries].flatMap(([, type, path = ""]) => (type === "blob" ? [path] : []));
    },

    async read(sha, path) {
      const refuse = (reason: string) => new OutsideError("invalid", `${JSON.stringify(path)} is ${reason}.`);
      if (!tidy(path)) throw refuse("a folder, not a file");
      const entry = await git("ls-tree", "-l", checkedSha(sha), "--", `:(literal)${tidy(path)}`);
      if (!entry) return undefined;
      const [, type, blob = "", bytes] = entry.split(/\s+/);
      if (type !== "blob") throw refuse(type === "tree" ? "a folder, not a file" : `a submodule, at commit ${blob}`);
      if (Number(bytes) > MAX_FILE_MB * 2 ** 20) throw refuse(`over ${MAX_FILE_MB} MB: search it instead`);
      const text = await git("cat-file", "blob", blob);
      if (text.includes("\0")) throw refuse("a binary file, or text that is not UTF-8");
      return text;
    },

    async readAll(sha, paths) {
      if (paths.length === 0) return new Map();
      const listed = await git("ls-tree", "-lz", checkedSha(sha), "--", ...paths.map((path) => `:(literal)${path}`));
      let room = MAX_MB_AT_ONCE * 2 ** 20;
      const blobs = Array.from(listed.matchAll(/\d+ (\w+) (\w+) +(\S+)\t([^\0]+)\0/g))
        .map(([, type, id = "", bytes, path = ""]) => ({ type, id, bytes: Number(bytes), path }))
        .filter(({ type, bytes }) => type === "blob" && bytes <= MAX_FILE_MB * 2 ** 20 && (room -= bytes) >= 0);
      if (blobs.length === 0) return new Map();
      const all = outputOf(await runGit(gitFolder, ["show", ...blobs.map(({ id }) => id)], { encoding: "latin1" }));
      let end = 0;
      return new Map(
        blobs.flatMap(({ path, bytes }) => {
          const text = Buffer.from(all.slice(end, (end += bytes)), "latin1").toString();
          return text.includes("\0") ? [] : [[path, text] as const];
        }),
      );
    },

    async search(sha, { pattern, path, exclude, ignoreCase, isMatchOnly, limit }) {
      const where = [...pathspecs(path), ...exclusions(exclude)];
      // Perl's syntax takes extended expressions, and also the `\d` and `(?:` that people write in them.
      const flags = [
        "-zInP",
        "--no-color",
        "--no-column",
        ...(ignoreCase ? ["-i"] : []),
        ...(isMatchOnly ? ["-o"] : []),
      ];
      const args = ["grep", ...flags, "-e", pattern, checkedSha(sha), "--", ...where];
      const result = await runGit(gitFolder, args, { maxBytes: MAX_SEARCH_BYTES });
      if (result.code === 1) {
        if (where.length === 0 || (await hasFiles(sha, where))) return [];
        const fault = (await hasFiles(sha, pathspecs(path)))
          ? `${JSON.stringify(exclude)} excludes every file`
          : `no file is in the path ${JSON.stringify(path)}`;
        throw new OutsideError("invalid", `Nothing was searched: ${fault}.`);
      }
      if (result.code === 128 && result.complaint.includes(`'${pattern}'`)) {
        const fault = result.complaint.slice(result.complaint.lastIndexOf("': ") + 3);
        throw new OutsideError("invalid", `The pattern is not a regular expression: ${fault}. Escape ( [ { with \\.`);
      }
      const found = [...result.output.matchAll(/\w+:([^\0]+)\0(\d+)\0([^\n]*)\n/gy)].slice(0, limit);
      if (found.length < limit) outputOf(result);
      return found.map(([, file = "", line, text = ""]) => ({ path: file, line: Number(line), text: shorten(text) }));
    },

    async commit(sha) {
      const [commit] = await commits(sha, { limit: 1 });
      if (!commit) throw new OutsideError("not_found", `There is no commit ${sha}.`);
      // A merge is shown as what it brought to its first parent.
      const [parent] = (await git("rev-parse", `${commit.sha}^@`)).split("\n");
      return { ...commit, files: await diffCommits(gitFolder, parent || EMPTY_TREE, commit.sha) };
    },
  };
}

function shorten(line: string): string {
  return line.length > MAX_MATCH_LENGTH
    ? `${line.slice(0, MAX_MATCH_LENGTH).toWellFormed()}…`
    : line.replace(/\r$/, "");
}
