import { z } from "zod";
import type { Match } from "../../core/forge/repository.ts";
import { clip, fitting, linesOf } from "../../core/text.ts";
import { toolsFor } from "../../workers/agent/tool.ts";
import { number, repo } from "../../workers/tools/context.ts";
import { pageLength, type Reader } from "../../workers/tools/page.ts";
import { linkTo, type Open, ref } from "./open.ts";

const MAX_MATCHES = 50;
const MAX_CONTEXT = 20;
const MAX_LINE_LENGTH = 240;

const row = (line: number, text: string) => `${line}\t${clip(text.trimEnd(), MAX_LINE_LENGTH)}`;

/** What each match adds to those before it. `sources` has the files whose lines are wanted around them. */
function passagesOf(
  matches: Match[],
  sources: Map<string, string>,
  around: number,
  headingOf: (match: Match) => string,
) {
  let [lines, shownTo]: [string[], number] = [[], 0];
  return matches.map((match, index) => {
    const rows: string[] = [];
    if (match.path !== matches[index - 1]?.path) {
      [lines, shownTo] = [linesOf(sources.get(match.path) ?? ""), 0];
      rows.push(headingOf(match));
    }
    if (!sources.has(match.path)) return [...rows, row(match.line, match.text)];
    const first = Math.max(match.line - around, shownTo + 1);
    if (shownTo > 0 && first > shownTo + 1) rows.push("…");
    shownTo = match.line + around;
    return [...rows, ...lines.slice(first - 1, shownTo).map((text, at) => row(first + at, text))];
  });
}

export const searchCode = <Context extends Reader>(open: Open<Context>) =>
  toolsFor<Context>()({
    name: "search_code",
    doing: "Searching the code",
    description:
      "Finds the lines that match a Perl-style regular expression, with a permalink to each file's first match (change its #L to cite another).",
    args: z.object({
      pattern: z.string().min(1),
      path: z.string().optional().describe("A file, folder or glob, such as src/**/*.{ts,tsx}."),
      exclude: z.string().optional().describe("The same, to leave out."),
      context: z.coerce.number<number>().int().min(0).optional().describe("Lines to show each side."),
      ignore_case: z.boolean().optional(),
      from: number.optional().describe("The match to start at."),
      repo,
      ref,
    }),
    async run({ pattern, path, exclude, context: around = 0, ignore_case: ignoreCase, from = 1, ...where }, context) {
      const { repository, sha, note } = await open(context, where);
      const found = await repository.search(sha, { pattern, path, exclude, ignoreCase, limit: from + MAX_MATCHES });
      if (found.length === 0) {
        const caveat = /\P{ASCII}/u.test(pattern) ? " In a file that is not UTF-8, only ASCII can match." : "";
        return `Nothing matches at ${sha.slice(0, 7)}. Binary and UTF-16 files are not searched.${caveat}`;
      }
      if (found.length < from) return `The matches end at ${found.length}.`;

      const matches = found.slice(from - 1, from - 1 + MAX_MATCHES);
      const paths = [...new Set(matches.map((match) => match.path))];
      const sources = around > 0 ? await repository.readAll(sha, paths) : new Map<string, string>();
      const passages = passagesOf(matches, sources, Math.min(around, MAX_CONTEXT), ({ path, line }) =>
        [path, linkTo(repository, sha, path, line)].filter(Boolean).join(" "),
      ).map((rows) => rows.join("\n"));
      const shown = passages.slice(0, Math.max(1, fitting(passages, pageLength(context)).length));
      const next = from + shown.length;
      const more = next <= found.length && `(More match. Narrow it down, or call again with from=${next}.)`;
      const text = [...shown, more].filter(Boolean).join("\n");
      note?.(text);
      return text;
    },
  });
