import { LRUCache } from "lru-cache";
import { parseMarkdown } from "../../../../core/markdown/parse.ts";
import { splitMarkdown } from "../../../../core/markdown/split.ts";
import { PLAIN, write } from "./markup.ts";

/** One message, and what is sent in its place if Telegram refuses the markup. */
export type Part = { html: string; plain: string };

const MAX_LENGTH = 4096;
const MAX_SOURCE_BYTES = 32 * 1024;
/** Telegram drops the formatting, and so the links, past this many. */
const MAX_ENTITIES = 100;
/** A message that names more people notifies none of them. */
const MAX_NAMES = 5;

function render(markdown: string): Part {
  const tree = parseMarkdown(markdown.toWellFormed());
  const names = new Set(write(tree, PLAIN).match(/(?<!\w)@\w{4,}/g));
  const style = { ...PLAIN, isHushed: names.size > MAX_NAMES };
  return { html: write(tree, { ...style, isHtml: true }), plain: write(tree, style) };
}

/** The plain text spells out each link's address, so it is never shorter than what the HTML shows. */
function fits(markdown: string): boolean {
  if (markdown.length > MAX_SOURCE_BYTES) return false;
  const { html, plain } = render(markdown);
  const entities = html.split("</").length - 1;
  return plain.length <= MAX_LENGTH && entities <= MAX_ENTITIES && Buffer.byteLength(html) <= MAX_SOURCE_BYTES;
}

/** An Effect is planned anew for each of its parts, and splitting a long text takes time. */
const latest = new LRUCache<string, Part[]>({
  max: 32,
  memoMethod: (markdown) =>
    splitMarkdown(markdown, fits)
      .map(render)
      .filter(({ plain }) => plain.trim()),
});

export const renderParts = (markdown: string): Part[] => latest.memo(markdown);
