import { checkedSha, outputOf, runGit } from "./git.ts";
import type { ChangedFile } from "./repository.ts";

const STATUSES: Record<string, ChangedFile["status"]> = { A: "added", D: "removed", R: "renamed" };
/** git takes a larger file for a binary one, so that it cannot crowd out the others' patches. */
const SMALL_ONLY = { "core.bigFileThreshold": "1m" };

export async function diffCommits(gitFolder: string, base: string, head: string): Promise<ChangedFile[]> {
  const diff = (format: string[], config = {}) =>
    runGit(gitFolder, ["diff-tree", "-r", "-M", ...format, checkedSha(base), checkedSha(head), "--"], { config });
  const [listed, patched, counted] = await Promise.all([
    diff(["-z", "--name-status"]),
    diff(["-p"], SMALL_ONLY),
    diff(["--numstat"]),
  ]);
  // One row for each file, in the same order. A binary file has dashes for counts.
  const hasLines = outputOf(counted)
    .split("\n")
    .map((row) => /^(?:[1-9]|0\t[1-9])/.test(row));
  // Every line of a hunk has a prefix, so none can pass for a file's header.
  const sections =
    patched.code === "too_large"
      ? patched.output.split("\ndiff --git ").slice(0, -1)
      : outputOf(patched).replace(/\n$/, "").split("\ndiff --git ");

  let next = 0;
  const entries = outputOf(listed).matchAll(/(?:R\d+\0([^\0]+)|([A-Z]))\0([^\0]+)\0/g);
  return Array.from(entries, ([, previousPath, letter = "R", path = ""], index) => {
    // A file that became a link, or the reverse, is printed as a removal and then an addition.
    const own = sections.slice(next, next + (letter === "T" ? 2 : 1));
    next += own.length;
    const patch = own.flatMap(hunksOf).join("\n");
    return {
      path,
      status: STATUSES[letter] ?? "modified",
      ...(previousPath && { previousPath }),
      ...(patch ? { patch } : hasLines[index] && { isTooLarge: true }),
    };
  });
}

function hunksOf(section: string): string[] {
  const start = section.indexOf("\n@@");
  return start < 0 ? [] : [section.slice(start + 1)];
}
