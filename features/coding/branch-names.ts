import type { Thread } from "../../core/threads/threads.ts";

/** Heddle's own branches start so. */
export const BRANCH_PREFIX = "heddle/";

const MAX_SLUG_LENGTH = 50;
/** What a title that is cut short should not end on. */
const DANGLING = /(?:-(?:an?|and|by|for|from|in|of|on|or|the|to|when|with))+$/;
/** Where work goes if it is handed over before it has a title. */
export const workingBranch = ({ number }: Pick<Thread, "number">, id: string): string =>
  BRANCH_PREFIX + [number, id.slice(-6)].filter(Boolean).join("-");

const wordsOf = (text: string): string[] =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f'’]/g, "")
    .normalize("NFC")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** Such as `heddle/12-round-totals-down`, and with `-2` where that is taken. */
export function branchFor(title: string, of: { number: number | null; base: string | null }, taken: string[]): string {
  let slug = "";
  for (const word of wordsOf(title)) {
    if (slug && slug.length + word.length >= MAX_SLUG_LENGTH) {
      slug = slug.replace(DANGLING, "");
      break;
    }
    slug = slug ? `${slug}-${word}` : Array.from(word).slice(0, MAX_SLUG_LENGTH).join("");
  }
  const base = wordsOf(of.base ?? "").join("-");
  const name = BRANCH_PREFIX + [of.number, slug || "change", !slug.includes(base) && base].filter(Boolean).join("-");
  // Git keeps branches as files, and some file systems know no case.
  const isTaken = (each: string) => taken.some((other) => `${other.toLowerCase()}/`.startsWith(`${each}/`));
  for (let count = 1; ; count++) {
    const each = count === 1 ? name : `${name}-${count}`;
    if (!isTaken(each)) return each;
  }
}
