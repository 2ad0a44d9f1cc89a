import { parsePatch } from "diff";
import type { ChangedFile } from "../../../core/forge/repository.ts";
import { hashOf } from "../../../core/hash.ts";
import { clip } from "../../../core/text.ts";
import { enclosing } from "./enclosing.ts";
import { isAsset } from "./skip.ts";

/** The first and last line on the new side. */
export type Span = [first: number, last: number];

type Hunk = { span: Span; lines: string[] };

const MAX_LINE_LENGTH = 2000;
const MAX_LINES_SHOWN_WHOLE = 80;

/** An added line is shown whole, or its author could put anything past the cut. */
const wrap = (line: string): string[] => line.match(new RegExp(`.{1,${MAX_LINE_LENGTH}}`, "gsu")) ?? [];

function hunksOf({ patch }: ChangedFile): Hunk[] {
  return (patch ? (parsePatch(patch)[0]?.hunks ?? []) : []).map(({ newStart, newLines, lines }) => ({
    span: [newStart, newStart + newLines - 1],
    lines: lines.map((line) => line.replace(/\r$/, "")),
  }));
}

export const spansOf = (file: ChangedFile): Span[] => hunksOf(file).map(({ span }) => span);

/** Each run of changed lines, on the new side. Where lines were only removed, it is the two around them. */
function sitesOf({ span, lines }: Hunk): Span[] {
  let next = span[0];
  const signs = lines.map((line) => line.charAt(0) || " ").join("");
  return Array.from(signs.matchAll(/( *)([-+\\]+)/g), ([, same = "", run = ""]): Span => {
    const first = next + same.length;
    next = first + run.replace(/[^+]/g, "").length;
    return next > first ? [first, next - 1] : [first - 1, first];
  });
}

/** A file before and after, with the numbers of the lines that each alone has. */
export type Sides = { before: string[]; after: string[]; removed: Set<number>; added: Set<number>; sites: Span[] };

/** The old file comes of undoing the patch, since a base may have moved on. An edited one needs its `source`. */
export function sidesOf(file: ChangedFile, source: string[] = []): Sides {
  const sides: Sides = { before: [], after: [], removed: new Set(), added: new Set(), sites: [] };
  if (source.length === 0 && file.status !== "added" && file.status !== "removed") return sides;
  const { before, after, removed, added } = sides;
  function keep(line: string): void {
    before.push(line);
    after.push(line);
  }
  const hunks = hunksOf(file);
  for (const { span, lines } of hunks) {
    source.slice(after.length, span[0] - 1).forEach(keep);
    for (const line of lines) {
      if (line.startsWith("-")) removed.add(before.push(line.slice(1)));
      else if (line.startsWith("+")) added.add(after.push(line.slice(1)));
      else if (!line.startsWith("\\")) keep(line.slice(1));
    }
  }
  source.slice(after.length).forEach(keep);
  return { ...sides, sites: hunks.flatMap(sitesOf) };
}

function spanAround(hunk: Hunk, source: string[], reach: Span[]): Span {
  const sites = sitesOf(hunk);
  const spans = reach.filter(([first, last]) => sites.some((site) => first <= site[0] && site[1] <= last));
  if (spans.length === 0) return enclosing(source, hunk.span);
  const ends = [...hunk.span, ...spans.flat()];
  return [Math.min(...ends), Math.max(...ends)];
}

const digest = (...parts: unknown[]) => hashOf(parts).slice(0, 16);

/** An edit is a run of changed lines. Its digest holds no line number, so a rebase leaves it as it was. */
function editsOf(path: string, { lines }: Hunk): string[] {
  const signs = lines.map((line) => line.charAt(0) || " ").join("");
  return Array.from(signs.matchAll(/[-+\\]+/g), ({ 0: run, index }) =>
    digest(path, lines.slice(Math.max(0, index - 1), index + run.length + 1)),
  );
}

/** The digest of all that happened to a file, and then those of its edits. */
export function digestsOf(file: ChangedFile): [whole: string, ...edits: string[]] {
  const edits = hunksOf(file).flatMap((hunk) => editsOf(file.path, hunk));
  return [digest(file.path, file.previousPath, edits), ...edits];
}

function headingOf({ path, previousPath, status }: ChangedFile): string {
  return `### ${path} (${previousPath ? `renamed from ${previousPath}` : status})`.replace(/[\r\n]/g, " ");
}

/** A diff in which each line of the new file bears its number, so that a model need not count. */
export const showFile = (file: ChangedFile): string => showInContext(file, {});

export type View = {
  /** The new file, from which each hunk gets its enclosing code. A short one is shown whole. */
  source?: string[];
  /** Stretches of it to show, where syntax has told of them. For any other edit, indentation does. */
  reach?: Span[];
  /** Outermost first. A hunk that starts within one says so. */
  definitions?: { name: string; span: Span }[];
  /** Edits that have been reviewed. Hunks with no others are left out. */
  covered?: ReadonlySet<string>;
  /** A merge hangs on the review, so no name has an added line cut. */
  isGate?: boolean;
};

export function showInContext(file: ChangedFile, view: View): string {
  const { source = [], reach = [], definitions = [], covered, isGate } = view;
  const isWhole = isGate || !isAsset(file.path);
  const hunks = hunksOf(file);
  const isShort = source.length > 0 && source.length <= MAX_LINES_SHOWN_WHOLE;
  const wanted = hunks.filter((hunk) => !covered || editsOf(file.path, hunk).some((edit) => !covered.has(edit)));
  const rows: string[] = [];
  let shownTo = 0;
  for (const [index, hunk] of hunks.entries()) {
    if (wanted.length > 0 && !wanted.includes(hunk)) continue;
    const [first, last] = hunk.span;
    const [top, bottom] = isShort ? [1, source.length] : spanAround(hunk, source, reach);
    const from = Math.max(top, shownTo + 1, (hunks[index - 1]?.span[1] ?? 0) + 1);
    const to = Math.min(bottom, (hunks[index + 1]?.span[0] ?? Number.POSITIVE_INFINITY) - 1);
    const unchanged = (start: number, end: number) =>
      source.slice(start - 1, Math.max(0, end)).map((line) => ` ${line}`);
    let next = Math.min(from, first);
    const start = sitesOf(hunk)[0]?.[0] ?? first;
    const within = definitions.findLast(({ span }) => span[0] < next && start <= span[1]);
    if (next > shownTo + 1 && (within || rows.length > 0))
      rows.push(within ? `… in ${within.name}, lines ${within.span.join("-")}` : "…");
    for (const line of [...unchanged(from, first - 1), ...hunk.lines, ...unchanged(last + 1, to)]) {
      const [text, ...rest] = line.startsWith("+") && isWhole ? wrap(line) : [clip(line, MAX_LINE_LENGTH)];
      rows.push(`${/^[-\\]/.test(line) ? "" : next++}\t${text}`, ...rest.map((piece) => `\t↳${piece}`));
    }
    shownTo = next - 1;
  }
  return `${headingOf(file)}\n${rows.join("\n") || "(No diff: binary, too large, or unchanged.)"}`;
}
