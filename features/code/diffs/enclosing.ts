import type { Span } from "./diff.ts";

const MAX_LINES_EACH_WAY = 40;
/** git's three lines of context, which may belong to a neighbour. */
const CONTEXT = 3;
const CONTROL =
  /^\s*(?:[})\]{]|(?:if|else|elif|for|while|do|switch|case|match|try|catch|except|finally|with|return)\b)/;

const CLOSER = /^\s*(?:[})\]]|end\b)/;

const indentOf = (line = "") => (line.trim() ? line.search(/\S/) : Number.POSITIVE_INFINITY);

/** A hunk widened to the definition that it lies in. Indentation tells that in most languages, with no parser. */
export function enclosing(source: string[], [first, last]: Span): Span {
  if (source.length < last) return [first, last];
  const inner = source.slice(first - 1 + CONTEXT, Math.max(0, last - CONTEXT));
  let depth = (inner.length > 0 ? inner : source.slice(first - 1, last)).reduce(
    (least, line) => Math.min(least, indentOf(line)),
    Number.POSITIVE_INFINITY,
  );
  for (let top = Math.min(first + CONTEXT - 1, last); top >= Math.max(1, first - MAX_LINES_EACH_WAY); top--) {
    const line = source[top - 1] ?? "";
    if (indentOf(line) >= depth) continue;
    // What closes a list of parameters, or opens a body on a line of its own, stands level with its definition.
    depth = indentOf(line) + (/^\s*[){]/.test(line) ? 1 : 0);
    if (CONTROL.test(line)) continue;
    const end = Math.max(top, last - CONTEXT);
    const below = source.slice(end, last + MAX_LINES_EACH_WAY);
    const length = below.findIndex((each) => indentOf(each) <= depth);
    const bottom = end + (length < 0 ? below.length : length + Number(CLOSER.test(below[length] ?? "")));
    return [Math.min(first, top), Math.max(last, bottom)];
  }
  return [first, last];
}
