import { createTwoFilesPatch } from "diff";

/** The search for the fewest changes takes quadratic time, so it is given up past this many lines. */
const MAX_CHANGES = 500;

const linesOf = (text: string) => (text ? text.replace(/\n$/, "").split("\n") : []);
const marked = (sign: string, text: string) => linesOf(text).map((line) => `${sign}${line}\n`);

/** A unified diff without its two lines of names. Where much has changed, it is all of one text for all of the other. */
export function hunksBetween(before: string, after: string): string {
  const patch = createTwoFilesPatch("", "", before, after, "", "", { maxEditLength: MAX_CHANGES });
  if (patch !== undefined) return patch.includes("@@") ? patch.slice(patch.indexOf("@@")) : "";
  const [removed, added] = [marked("-", before), marked("+", after)];
  const range = ({ length }: string[]) => `${Math.min(length, 1)},${length}`;
  return `@@ -${range(removed)} +${range(added)} @@\n${removed.join("")}${added.join("")}`;
}
