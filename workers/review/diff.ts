import { parsePatch } from "diff";
import type { ChangedFile } from "../../core/forge/repository.ts";

/** The first and last line of a hunk, on the new side. */
export type Span = [first: number, last: number];

const hunksOf = ({ patch }: ChangedFile) => (patch ? (parsePatch(patch)[0]?.hunks ?? []) : []);

export const spansOf = (file: ChangedFile): Span[] =>
  hunksOf(file).flatMap(({ newStart, newLines }): Span[] =>
    newLines > 0 ? [[newStart, newStart + newLines - 1]] : [],
  );

/** A diff in which each line of the new file bears its number, so that a model need not count. */
export function showFile(file: ChangedFile): string {
  const heading = `### ${file.path} (${file.previousPath ? `renamed from ${file.previousPath}` : file.status})`.replace(
    /[\r\n]/g,
    " ",
  );
  const hunks = hunksOf(file).map(({ newStart, lines }) => {
    let next = newStart;
    return lines.map((line) => `${/^[-\\]/.test(line) ? "" : next++}\t${line}`).join("\n");
  });
  return `${heading}\n${hunks.join("\n…\n") || "(No diff: binary, too large, or unchanged.)"}`;
}
