import type { Token } from "markdown-it";
import { MAX_DEPTH, tokeniseBlocks } from "./tokenise.ts";

// Parsers of Markdown disagree in corners, and what is code to one can be a link to another. So this finds only the
// code that is code to all of them, and takes the rest for prose.

/** `language` is given for a fenced block. */
export type Code = { start: number; end: number; language?: string };

const CONTAINERS = /^(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t])*/;
const FENCE = /^(?:`{3,}[^`]*$|~{3})/;
const DEFINITION = /^[^\]]*\]:/;
const TABLE_RULE = /^[ \t>|:]*-[ \t|:-]*$/;
const COMMON_TAG =
  /^<(?:!--|https?:|\/?(?:details|summary|div|p|br|sub|sup|b|i|kbd|table|thead|tbody|tr|td|th|ul|li)\b)/;
/** What may hold a backtick that opens no code: an escape, a link's target, a tag, a bare address. */
const MARK = /\\.|`+|\]\(|<(?![ \t<=])|:\/\/|www\./gi;
const WHOLE =
  /\]\([^`()<"'\\]*(?:"[^`"\\]*")?\)|<!--[^`>]*-->|<(?![!?])[^`<>"']*>|(?::\/\/|www\.)[^`\t ]*(?=[\t ]|$)/iy;
/** GitHub looks for the end of no longer run. */
const MAX_TICKS = 20;

/** The text must end its lines with `\n` alone. */
export function certainCode(markdown: string): Code[] {
  const lines = markdown.split("\n");
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) ?? 0) + line.length + 1);
  const { tokens, labels } = tokeniseBlocks(markdown);
  if (labels.some((label) => label.includes("`")) || /\[\^[^\s\]]{0,99}`/.test(markdown)) return [];
  const blocks = blocksByLine(tokens);

  const found: Code[] = [];
  const isBlank = (at: number) => /^[ \t>]*$/.test(lines[at] ?? "");
  let [isSure, isTable, isDefining, hasFootnote] = [true, false, false, false];
  for (let at = 0; at < lines.length; at++) {
    const [line = "", block, start = 0] = [lines[at], blocks[at], starts[at]];
    const lead = line.match(CONTAINERS)?.[0] ?? "";
    const words = line.slice(lead.length);
    if (block?.meta?.isRest) break;
    if (isBlank(at)) {
      [isSure, isTable, isDefining] = [true, false, false];
      if (block?.type !== "code_block") continue;
    }
    // A definition is part of a paragraph to some, and a footnote holds the indented lines that follow it.
    if ((isDefining && (lead || !DEFINITION.test(words))) || (hasFootnote && lead) || (block?.level ?? 0) >= MAX_DEPTH)
      break;
    if (block?.type === "fence" || block?.type === "code_block") {
      if (block.type === "code_block" && !isBlank(at - 1) && blocks[at - 1]?.type !== "fence") break;
      at = (block.map?.[1] ?? 0) - 1;
      found.push({ start, end: (starts[at + 1] ?? 0) - 1, language: block.info.trim().split(/\s/)[0] });
      [isSure, isTable] = [true, false];
      continue;
    }
    const isRow = block?.type === "table_open";
    if (FENCE.test(words) || (isRow && /\S|\t| {4}/.test(lead.replaceAll(">", "")))) break;
    if (words.startsWith("<") && (isRow || !COMMON_TAG.test(words))) break;
    hasFootnote ||= words.startsWith("[^") && DEFINITION.test(words);
    isDefining = !block || (hasFootnote && words.startsWith("[^"));
    isTable ||= isRow || TABLE_RULE.test(lines[at + 1] ?? "");
    isSure &&= !isDefining && block?.type !== "html_block" && addSpans(line, start, isTable, found);
  }
  return found;
}

/** The block that each line is in. A link's definition is in none. */
function blocksByLine(tokens: Token[]): (Token | undefined)[] {
  const blocks: Token[] = [];
  for (const token of tokens) {
    if (!token.map || !/^(?:fence|code_block|html_block|hr|(?:table|paragraph|heading)_open)$/.test(token.type))
      continue;
    for (let at = token.map[0]; at < token.map[1]; at++) blocks[at] = token;
  }
  return blocks;
}

/** Says whether the line leaves nothing open, so that the next one's backticks pair as they seem to. */
function addSpans(line: string, offset: number, isTable: boolean, found: Code[]): boolean {
  const marks = new RegExp(MARK);
  for (let mark; (mark = marks.exec(line)); ) {
    const [sign] = mark;
    if (sign.startsWith("\\")) continue;
    if (!sign.startsWith("`")) {
      WHOLE.lastIndex = mark.index;
      if (!WHOLE.test(line)) return false;
      marks.lastIndex = WHOLE.lastIndex;
      continue;
    }
    const ticks = /`+/g;
    ticks.lastIndex = marks.lastIndex;
    let closing = ticks.exec(line);
    while (closing && closing[0] !== sign) closing = ticks.exec(line);
    if (!closing || sign.length > MAX_TICKS) return false;
    if (isTable && /(?<!\\)\||\\\\\|/.test(line.slice(mark.index, closing.index))) return false;
    marks.lastIndex = ticks.lastIndex;
    // Between dollars it is a formula.
    if (line[mark.index - 1] !== "$") found.push({ start: offset + mark.index, end: offset + ticks.lastIndex });
  }
  return true;
}
