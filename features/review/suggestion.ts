import { hasUnreadBytes, linesOf } from "../../core/text.ts";
import type { Span } from "../code/index.ts";

const indentOf = (line = "") => /^\s*/.exec(line)?.[0] ?? "";

/** How many more brackets of each kind are opened than closed. */
function balance(lines: string[]): string {
  const text = lines.join("\n").replace(/"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g, "");
  const count = (sign = "") => text.split(sign).length;
  return ["()", "[]", "{}"].map(([open, close]) => count(open) - count(close)).join();
}

export const unfenced = (code: string): string => /^\s*(`{3,})\w*\r?\n(.*?)\r?\n\1\s*$/s.exec(code)?.[2] ?? code;

/** The code as it should replace these lines, or nothing where applying it would leave the file askew. */
export function fitSuggestion(code: string, source: string[], [first, last]: Span): string | undefined {
  const old = source.slice(first - 1, last);
  if (old.length !== last - first + 1) return;
  // A Forge would write it as UTF-8, into a file that is not.
  if (source.some(hasUnreadBytes) || hasUnreadBytes(code)) return;
  const given = linesOf(code);
  const indent = indentOf(old[0]);
  // Models often drop the indentation of every line. Where only the first lacks it, there is no telling.
  const isFlush = indent !== "" && indentOf(given[0]) === "";
  const rest = given.slice(1).filter((line) => line.trim());
  if (isFlush && rest.length > 0 && rest.every((line) => indentOf(line) !== "")) return;
  const lines = isFlush ? given.map((line) => line && indent + line) : given;

  const spills = (neighbour?: string, edge?: string, oldEdge?: string) =>
    Boolean(neighbour?.trim()) && edge === neighbour && oldEdge !== neighbour;
  const isClean =
    lines.join("\n") !== old.join("\n") &&
    indentOf(lines[0]) === indent &&
    balance(lines) === balance(old) &&
    !spills(source[first - 2], lines[0], old[0]) &&
    !spills(source[last], lines.at(-1), old.at(-1));
  return isClean ? lines.join("\n") : undefined;
}
