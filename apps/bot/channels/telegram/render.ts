import { createRenderer } from "../../../../core/channels/renderer.ts";
import { type Recipient } from "../../../../core/effects/effect.ts";
import { joined, linksOf, onlyLinking, withLooseAsCode } from "../../../../core/links/loose.ts";
import { splitChecked } from "../../../../core/links/pieces.ts";
import { parseMarkdown } from "../../../../core/markdown/parse.ts";
import { unescaped } from "../../../../core/markdown/tokenise.ts";
import { PLAIN, verbatim, write } from "./markup.ts";
import { userIdOf } from "./threads.ts";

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
  const links = linksOf(tree);
  const html = write(withLooseAsCode(tree), { ...style, isHtml: true });
  return { html: onlyLinkingInHtml(html, links), plain: onlyLinking(write(tree, style), links) };
}

/** Telegram looks for addresses in the words that are left without the tags, but not in code or a link's label. */
function onlyLinkingInHtml(html: string, links: ReadonlySet<string>): string {
  return html.replace(/<(a|pre|code)\b.*?<\/\1>|(?:[^ \t\n<]|<(?!a |pre|code))+/gs, (word, tag?: string) => {
    if (tag) return word;
    const seen = unescaped(word.replace(/<[^>]*>/g, "").replaceAll("\\", "\\\\"));
    const safe = onlyLinking(seen, links);
    if (safe === seen) return word;
    return word.includes("<") ? joined(word) : verbatim(safe, { ...PLAIN, isHtml: true });
  });
}

/** The plain text spells out each link's address, so it is never shorter than what the HTML shows. */
function fits(markdown: string): boolean {
  if (markdown.length > MAX_SOURCE_BYTES) return false;
  const { html, plain } = render(markdown);
  const entities = html.split("</").length - 1;
  return plain.length <= MAX_LENGTH && entities <= MAX_ENTITIES && Buffer.byteLength(html) <= MAX_SOURCE_BYTES;
}

export const renderer = createRenderer(function* (markdown) {
  const parts: Part[] = [];
  for (const part of yield* splitChecked(markdown, fits)) {
    parts.push(render(part));
    yield;
  }
  return parts.filter(({ plain }) => plain.trim());
});

export const renderParts = renderer.partsOf;

export function mentioning({ id, name }: Recipient, { html, plain }: Part): Part {
  const shown = verbatim(name, { ...PLAIN, isHtml: true });
  return {
    html: `<a href="tg://user?id=${userIdOf(id)}">${shown}</a> ${html}`,
    plain: `${onlyLinking(name, new Set())} ${plain}`,
  };
}
