import { RE2JS } from "re2js";
import { type Pausable, withPauses } from "../../core/pausable.ts";
import { counted } from "../../core/text.ts";
import { ToolError } from "../../workers/agent/tool.ts";

// Picks from a long log what fits in `room` characters. Lines are counted from 0 here, and shown from 1.

const MAX_LINE_LENGTH = 400;
const END_LINES = 20;
const MAX_SIGNS_OF_A_KIND = 40;

/** Signs of a failure, the surest first, with how many lines before and after tell of it. */
const SIGNS = [
  // The runner's own word, which follows whatever the failed step said last.
  { pattern: /^##\[error\]/, before: 15, after: 2 },
  {
    pattern:
      /\bFAIL(?:ED|URE)?\b|^\s{0,20}(?:not ok\b|[✕✗✖×●] |\d+\) )|\bpanic(?::|ked at)|^Traceback |\berror(?:\[\w+\]| [A-Z]+\d+):|:\d+: (?:fatal )?error\b|AssertionError|Segmentation fault|out of memory/,
    before: 3,
    after: 15,
  },
  { pattern: /(?:error|exception|fatal)(?::|\])|\bERR!|timed out|\bECONN[A-Z]/i, before: 2, after: 6 },
];

/** The lines that are to be shown. */
class Excerpt {
  readonly #shown = new Map<number, string>();

  constructor(
    private readonly lines: string[],
    private room: number,
  ) {}

  /** Adds as much of the passage as fits, working outwards from `at`, and says whether all did. */
  add(at: number, before: number, after: number, column = 0): boolean {
    if (!this.#take(at, column)) return false;
    for (let step = 1; step <= Math.max(before, after); step++)
      if ((step <= after && !this.#take(at + step)) || (step <= before && !this.#take(at - step))) return false;
    return true;
  }

  /** A long line is cut to what stands around `column`. */
  #take(index: number, column = 0): boolean {
    const line = this.lines[index];
    const start = line && line.length > MAX_LINE_LENGTH ? Math.max(0, column - MAX_LINE_LENGTH / 4) : 0;
    if (line === undefined || (this.#shown.has(index) && start === 0)) return true;
    const end = start + MAX_LINE_LENGTH;
    const shown = `${index + 1}\t${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
    this.room -= shown.length + 1;
    if (this.room >= 0) this.#shown.set(index, shown);
    return this.room >= 0;
  }

  toString(): string {
    return [...this.#shown]
      .sort(([a], [b]) => a - b)
      .map(([index, line], row) => (row > 0 && !this.#shown.has(index - 1) ? `…\n${line}` : line))
      .join("\n");
  }
}

function* matching(lines: string[], fits: (line: string) => boolean): Pausable<number[]> {
  const found = [];
  for (const [index, line] of lines.entries()) {
    if (fits(line)) found.push(index);
    if (index % 50 === 0) yield;
  }
  return found;
}

/** The log's end and the passages that look like failures, of which one that repeats is shown once. */
export async function failingParts(lines: string[], room: number): Promise<string> {
  const excerpt = new Excerpt(lines, room);
  const seen = new Set<string>();
  const passages = [];
  for (const { pattern, before, after } of SIGNS) {
    const found = await withPauses(matching(lines, (line) => pattern.test(line)));
    const fresh = found.filter((at) => {
      const gist = lines[at]?.replace(/\d+/g, "0") ?? "";
      return !seen.has(gist) && seen.add(gist);
    });
    // The first is often the cause, and the last what ended the job.
    const half = MAX_SIGNS_OF_A_KIND / 2;
    const kept = fresh.length > MAX_SIGNS_OF_A_KIND ? [...fresh.slice(0, half), ...fresh.slice(-half)] : fresh;
    passages.push(kept.map((at) => ({ at, before, after, column: lines[at]?.search(pattern) })));
  }
  // Each sign of a kind gets its line before any gets its surroundings.
  for (const ofKind of passages) {
    for (const { at, column } of ofKind) excerpt.add(at, 0, 0, column);
    for (const { at, before, after } of ofKind) excerpt.add(at, before, after);
  }
  excerpt.add(lines.length - 1, seen.size > 0 ? END_LINES : lines.length, 0);
  const what =
    seen.size > 0 ? "Here are parts that look like failures" : "None looks like a failure, so here is the end";
  return `The log has ${counted(lines.length, "line")}. ${what}. Search the rest with \`pattern\`, or read on with \`from\`.\n${excerpt.toString()}`;
}

type Search = { pattern: string; context: number; from?: number };

export async function searchLog(
  lines: string[],
  room: number,
  { pattern, context, from = 1 }: Search,
): Promise<string> {
  const expression = compile(pattern);
  const all = await withPauses(matching(lines, (line) => expression.test(line)));
  const excerpt = new Excerpt(lines, room);
  const found = all.filter((at) => at + 1 >= from);
  const full = found.findIndex((at) => {
    const match = expression.matcher(lines[at] ?? "");
    return !excerpt.add(at, context, context, match.find() ? match.start() : 0);
  });
  // The first is shown whatever its surroundings take, so that paging moves on.
  const next = full < 0 ? undefined : found[Math.max(full, 1)];
  const more = next === undefined ? "" : `\n(Call again with from=${next + 1} for more.)`;
  return `Matches: ${all.length} of ${counted(lines.length, "line")}.\n${excerpt.toString()}${more}`;
}

/** RE2 takes linear time, whatever the pattern. */
function compile(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE);
  } catch (error) {
    throw new ToolError(`${(error as Error).message}. Escape signs such as ( and [, and use no look-around.`);
  }
}
