import { estimateTokens } from "../../../core/models/tokens.ts";
import { definitionsAround } from "../syntax/parse.ts";
import type { Study } from "../syntax/study.ts";
import type { Span } from "./diff.ts";

const MAX_LINES_OF_DEFINITION = 250;
/** Each side of an edit, in a definition that there is no room for. */
const LEAST_LINES = 12;

/** For each file, the stretches to show around its edits: whole functions, shortest first, while there is room. */
export function widen(studies: Study[], roomTokens: number): Map<Study, Span[]> {
  const files = studies.map((study) => {
    const spans: Span[] = [];
    const wanted = new Set<Span>();
    for (const site of study.file.status === "added" ? [] : study.sites) {
      const around = definitionsAround(study.after, site).filter(({ kind }) => kind !== "class");
      const [first, last] = around[0]?.span ?? [];
      if (first && last) spans.push([Math.max(first, site[0] - LEAST_LINES), Math.min(last, site[1] + LEAST_LINES)]);
      for (const { span } of around) wanted.add(span);
    }
    return { study, spans, wanted };
  });
  const lengthOf = ([first, last]: Span) => last - first + 1;
  const shortestFirst = files
    .flatMap((file) => Array.from(file.wanted, (span) => ({ ...file, span })))
    .filter(({ span }) => lengthOf(span) <= MAX_LINES_OF_DEFINITION)
    .sort((one, other) => lengthOf(one.span) - lengthOf(other.span));
  let room = roomTokens;
  for (const { study, spans, span } of shortestFirst) {
    const isNew = (line: number) => !spans.some(([first, last]) => first <= line && line <= last);
    const lines = study.after.lines.slice(span[0] - 1, span[1]).filter((_, index) => isNew(span[0] + index));
    const tokens = estimateTokens(lines.map((line) => `${span[1]}\t ${line}\n`).join(""));
    if (tokens > room) continue;
    room -= tokens;
    spans.push(span);
  }
  return new Map(files.map(({ study, spans }) => [study, spans]));
}
