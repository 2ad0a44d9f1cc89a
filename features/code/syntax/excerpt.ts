import { clip } from "../../../core/text.ts";
import type { Span } from "../diffs/diff.ts";
import { type Definition, definitionsAround, endOfArguments, type Parsed, type Use } from "./parse.ts";

const MAX_LINE_LENGTH = 240;
const MAX_LINES_OF_CALL = 8;

/** Lines of a file, under a heading that says where they are. */
export type Excerpt = { file: Parsed; span: Span; heading: string };

/** One that is longer than `most` lines is cut, and its heading says so. */
export function definitionExcerpt(file: Parsed, { span: [first, last] }: Definition, most: number): Excerpt {
  const isCut = last - first >= most;
  const heading = `${file.path}${isCut ? `, the start of lines ${first}-${last}` : ""}`;
  return { file, span: [first, isCut ? first + most - 1 : last], heading };
}

/** The call with its arguments, and `after` more lines for what is done with the result. */
export function useExcerpt(file: Parsed, { line }: Use, after: number): Excerpt {
  const within = definitionsAround(file, [line, line]).at(-1);
  const last = Math.min(
    endOfArguments(file.lines, line, MAX_LINES_OF_CALL) + after,
    within?.span[1] ?? file.lines.length,
  );
  return { file, span: [line, last], heading: `${file.path}${within ? `, in ${within.name}` : ""}` };
}

/** Numbered lines, without the blank ones and the indentation that they share. */
export function showExcerpt({ file, span: [first, last], heading }: Excerpt): string {
  const rows = file.lines
    .slice(first - 1, last)
    .flatMap((text, index) => (text.trim() ? { text: text.trimEnd(), line: first + index } : []));
  const indent = Math.min(...rows.map(({ text }) => text.search(/\S/)));
  return [heading, ...rows.map(({ text, line }) => `${line}\t${clip(text.slice(indent), MAX_LINE_LENGTH)}`)].join("\n");
}
