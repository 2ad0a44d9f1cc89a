import type { ChangedFile } from "../../core/forge/repository.ts";
import { clip } from "../../core/text.ts";
import { type Span, showFile } from "../code/index.ts";

const MAX_LINES_SHOWN_WHOLE = 80;
const MAX_LINE_LENGTH = 2000;

/** A diff's rows, by the new line that each is or comes before. */
function rowsByLine(file: ChangedFile): Map<number, string[]> {
  const byLine = new Map<number, string[]>();
  let waiting: string[] = [];
  let last = 0;
  for (const row of showFile(file).split("\n").slice(1)) {
    const number = /^\d+(?=\t)/.exec(row)?.[0];
    if (number) {
      last = Number(number);
      byLine.set(last, [...waiting, row]);
      waiting = [];
    } else if (row.startsWith("\t↳")) byLine.get(last)?.push(row);
    else if (row.startsWith("\t")) waiting.push(row);
  }
  return byLine.set(last, [...(byLine.get(last) ?? []), ...waiting]);
}

/** These lines of a file, each once however the spans overlap, with what the change removed among them. */
export function showExcerpts(path: string, file: ChangedFile | undefined, source: string[], spans: Span[]): string {
  if (file && source.length === 0) return showFile(file);
  const edits = file && rowsByLine(file);
  const isShown = (line: number) =>
    source.length <= MAX_LINES_SHOWN_WHOLE || spans.some(([first, last]) => first <= line && line <= last);
  const rows = source.flatMap((text, index) => {
    const line = index + 1;
    if (!isShown(line)) return line > 1 && isShown(line - 1) ? "…" : [];
    return edits?.get(line) ?? `${line}\t ${clip(text, MAX_LINE_LENGTH)}`;
  });
  const state = file?.status ?? (source.length > 0 ? "not changed" : "no such file");
  return `### ${path} (${file?.previousPath ? `renamed from ${file.previousPath}` : state})\n${rows.join("\n")}`;
}
