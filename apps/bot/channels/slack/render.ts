import { createRenderer } from "../../../../core/channels/renderer.ts";
import type { Button } from "../../../../core/effects/effect.ts";
import { linksOf, onlyLinking, withLooseAsCode } from "../../../../core/links/loose.ts";
import { splitChecked } from "../../../../core/links/pieces.ts";
import { parseMarkdown } from "../../../../core/markdown/parse.ts";
import { oneLine } from "../../../../core/text.ts";
import { type Element, literal, toPlainText, toRichText } from "./rich-text.ts";

/** `chat.update` refuses a `text` over about 4,000, and any first part may come to be edited. */
const MAX_TEXT_BYTES = 3900;
/** Blocks are refused at about 13,000 in all, and buttons need their share. */
const MAX_BLOCK_BYTES = 10_000;
/** Longer Markdown is cut without first being rendered whole. */
const MAX_SOURCE_LENGTH = 20_000;
const MAX_LABEL_LENGTH = 75;
const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

type Body = { text: string; blocks: object[] };

/** One message. `unstyled` has the same words, in case Slack will not take its formatting. */
export type Part = { styled: Body; unstyled: Body };

function render(markdown: string) {
  const tree = parseMarkdown(markdown.toWellFormed());
  const elements = toRichText(withLooseAsCode(tree));
  const plain = onlyLinking(toPlainText(elements), linksOf(tree));
  return { elements, plain, text: plain.replace(/[&<>]/g, (sign) => ESCAPES[sign] ?? sign) };
}

function fits(markdown: string): boolean {
  if (markdown.length > MAX_SOURCE_LENGTH) return false;
  const { elements, text } = render(markdown);
  return Buffer.byteLength(text) <= MAX_TEXT_BYTES && Buffer.byteLength(JSON.stringify(elements)) <= MAX_BLOCK_BYTES;
}

export const renderer = createRenderer(function* (markdown) {
  const parts = [];
  for (const part of yield* splitChecked(markdown, fits)) {
    parts.push(render(part));
    yield;
  }
  return parts.filter(({ plain }) => plain.trim());
});

export function renderParts(markdown: string, buttons: Button[] = [], userId?: string): Part[] {
  const parts = renderer.partsOf(markdown);
  return parts.map(({ elements, plain, text }, index) => {
    const actions =
      index === parts.length - 1 && buttons.length > 0 ? [{ type: "actions", elements: buttons.map(button) }] : [];
    const to = index === 0 && userId;
    const body = (content: Element[]) => ({
      text: to ? `<@${to}> ${text}` : text,
      blocks: [{ type: "rich_text", elements: to ? mentioning(to, content) : content }, ...actions],
    });
    return { styled: body(elements), unstyled: body([{ type: "rich_text_section", elements: literal(plain) }]) };
  });
}

function mentioning(userId: string, [first, ...rest]: Element[]): unknown[] {
  const mention = [{ type: "user", user_id: userId }, ...literal(" ")];
  return first?.type === "rich_text_section"
    ? [{ ...first, elements: [...mention, ...first.elements] }, ...rest]
    : [{ type: "rich_text_section", elements: mention }, first, ...rest];
}

function button({ label, command, style, url }: Button, index: number) {
  const text = { type: "plain_text", text: oneLine(label, MAX_LABEL_LENGTH) };
  return { type: "button", action_id: `button-${index}`, text, value: command, style, url };
}
