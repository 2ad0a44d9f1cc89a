/** Short enough for a prompt to hold ten, and for most embedding models to read whole. */
export const PASSAGE_LENGTH = 1200;
const MAX_SOURCE_LENGTH = 500_000;

const BREAKS = ["\n\n", "\n", ". ", "。", " "];

/** Cuts a text at the best break in the second half of each stretch. */
export function splitPassages(whole: string): { start: number; text: string }[] {
  const passages = [];
  for (let start = 0; start < Math.min(whole.length, MAX_SOURCE_LENGTH); ) {
    const stretch = whole.slice(start, start + PASSAGE_LENGTH);
    const text = start + stretch.length < whole.length ? toLastBreak(stretch) : stretch;
    if (text.trim()) passages.push({ start, text });
    start += text.length;
  }
  return passages;
}

function toLastBreak(stretch: string): string {
  const mark = BREAKS.find((each) => stretch.includes(each, PASSAGE_LENGTH / 2));
  return mark ? stretch.slice(0, stretch.lastIndexOf(mark) + mark.length) : stretch.replace(/[\ud800-\udbff]$/, "");
}
