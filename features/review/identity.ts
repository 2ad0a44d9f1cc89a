import type { ChangedFile } from "../../core/forge/repository.ts";
import type { Sources } from "./change.ts";
import type { Finding, Known, Site } from "./finding.ts";

const NEIGHBOURS = 4;
const MAX_SITE_LINES = 30;
/** A shorter line, such as `return null;`, is no landmark by itself. */
const DISTINCTIVE_LENGTH = 16;

const squeezed = (line: string) => line.replace(/\s+/g, "").slice(0, 300).toWellFormed();

export function siteOf(source: string[], startLine: number, line: number): Site {
  const start = Math.max(startLine, line - MAX_SITE_LINES + 1);
  const part = (from: number, to: number) => source.slice(Math.max(0, from), to).map(squeezed);
  return {
    code: part(start - 1, line),
    before: part(start - 1 - NEIGHBOURS, start - 1),
    after: part(line, line + NEIGHBOURS),
  };
}

/** The last line of a site in another version of its file: where most neighbours agree, and then the nearest. */
function locate({ site, line }: Pick<Known, "site" | "line">, source: string[]): number | undefined {
  const { code, before, after } = site;
  const lines = source.map(squeezed);
  const starts = [...lines.keys()].filter((at) => code.length > 0 && code.every((each, i) => lines[at + i] === each));
  const agreeing = (theirs: string[], from: number) =>
    theirs.filter((each, i) => /\w/.test(each) && lines[from + i] === each).length;
  const [best] = starts
    .map((at) => ({
      line: at + code.length,
      score: agreeing(before, at - before.length) + agreeing(after, at + code.length),
    }))
    .sort((one, other) => other.score - one.score || Math.abs(one.line - line) - Math.abs(other.line - line));
  const isLandmark = starts.length === 1 && code.join("").length >= DISTINCTIVE_LENGTH;
  const hasNeighbours = /\w/.test([...before, ...after].join(""));
  return best && (best.score > 0 || isLandmark || !hasNeighbours) ? best.line : undefined;
}

/** Where an earlier finding is now: in its own file, or in one that its code has moved to. */
export async function follow(known: Known, files: ChangedFile[], sources: Sources): Promise<Known> {
  // It had no lines to begin with, as when it is about a deleted file.
  if (known.site.code.length === 0) return known;
  const landmark = known.site.code.toSorted((one, other) => other.length - one.length)[0] ?? "";
  const gained = ({ patch = "" }: ChangedFile) => patch.replace(/[^\S\n]+/g, "").includes(`\n+${landmark}`);
  const renamed = files.filter(({ previousPath }) => previousPath === known.path);
  const elsewhere = /\w/.test(landmark) ? files.filter(gained).slice(0, 5) : [];
  for (const { path } of [...renamed, known, ...elsewhere]) {
    const line = locate(known, await sources(path));
    if (line) return { ...known, path, line, startLine: line - known.site.code.length + 1 };
  }
  return { ...known, path: renamed[0]?.path ?? known.path, isGone: true };
}

const FILLER = new Set("the and for that this with when not are its from but can will which has was".split(" "));

const wordsOf = (text: string) =>
  new Set(
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}_]{3,}|\d+/gu)
      ?.filter((word) => !FILLER.has(word)),
  );

/** From 0 to 1: the share of their words that two texts have in common. */
export function similarity(one: string, other: string): number {
  const [mine, theirs] = [wordsOf(one), wordsOf(other)];
  const shared = [...mine].filter((word) => theirs.has(word)).length;
  return (2 * shared) / (mine.size + theirs.size || 1);
}

type Claim = Pick<Finding, "path" | "startLine" | "line" | "title" | "body">;

const gap = (one: Claim, other: Claim) => Math.max(one.startLine - other.line, other.startLine - one.line, 0);

/** The plain cases, which need no model. The verifier sees to the same cause in other words or another place. */
export function isDuplicate(one: Claim, other: Claim): boolean {
  if (one.path !== other.path) return false;
  if (gap(one, other) === 0 && similarity(`${one.title} ${one.body}`, `${other.title} ${other.body}`) >= 0.7)
    return true;
  return gap(one, other) <= 3 && similarity(one.title, other.title) >= 0.6;
}

/** A model words a finding anew each time, so unchanged lines that had one get no second. */
export function repeats(finding: Claim & Pick<Finding, "severity">, known: Known): boolean {
  if (finding.path !== known.path) return false;
  // A typo must not hide a real fault on its line.
  if (known.severity === "low" && finding.severity !== "low") return isDuplicate(finding, known);
  if (known.isGone) return similarity(finding.title, known.title) >= 0.6;
  return finding.line === known.line || finding.startLine === known.startLine || isDuplicate(finding, known);
}
