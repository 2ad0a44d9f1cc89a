type Line = { text: string; under: string };

/** An indented line belongs to the last that is not, which for some linters is its file's name. */
function linesIn(output: string): Line[] {
  let heading = "";
  return output.split("\n").flatMap((text) => {
    if (!text.trim()) return [];
    if (/^\S/.test(text)) heading = text;
    return { text, under: heading === text ? "" : heading };
  });
}

const exactly = ({ text, under }: Line) => `${under}\n${text}`;

/** A fault that has only moved has other numbers, and with them other padding. */
const loosely = (line: Line) =>
  exactly(line)
    .replace(/\b\d+(?:\.\d+)?(?:m?s)?\b/g, "0")
    .replace(/[ \t]+/g, " ");

/** Those of `lines` that are left once each of `others` has struck out one that is like it. */
function without(lines: Line[], others: Line[], keyOf: (line: Line) => string): Line[] {
  const left = new Map<string, number>();
  for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return lines.filter((line) => {
    const count = left.get(keyOf(line)) ?? 0;
    left.set(keyOf(line), count - 1);
    return count <= 0;
  });
}

/** The lines that a tool prints for a change and not for its base, each under its heading. */
export function newlyReported(before: string, after: string): string[] {
  const [old, now] = [linesIn(before), linesIn(after)];
  const fresh = new Set(without(without(now, old, exactly), without(old, now, exactly), loosely));
  const headings = new Set([...fresh].map(({ under }) => under));
  return now.filter((line) => fresh.has(line) || (!line.under && headings.has(line.text))).map(({ text }) => text);
}
