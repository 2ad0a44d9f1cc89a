import type { Attached, Message, Piece } from "./payloads.ts";

// An app's alert often has all its words in blocks or attachments. They are read here as Slack's own markup.

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const linked = (url: string | undefined, label = "") => (url ? `<${url}${label && `|${label}`}>` : label);
const lines = (all: (string | undefined)[]) => all.filter(Boolean).join("\n");
const letters = (text: string) => text.replace(/<[^<>|]*\||[^\p{L}\p{N}]/gu, "");

function wordsIn(piece?: string | Piece): string {
  if (typeof piece !== "object") return piece ?? "";
  const { type = "", text, url, user_id, channel_id, name, elements } = piece;
  if (user_id || channel_id) return user_id ? `<@${user_id}>` : `<#${channel_id}>`;
  if (type === "emoji") return `:${name}:`;
  if (type === "mrkdwn") return wordsIn(text);
  // A button that leads nowhere says nothing to a reader.
  if (type === "button" && !url) return "";
  if (url || typeof text === "string") return linked(url, typeof text === "string" ? escaped(text) : wordsIn(text));
  if (/^rich_text_(?:section|quote|preformatted)$/.test(type)) return elements.map(wordsIn).join("");
  const { title, subtitle, body, description, alt_text, fields, accessory } = piece;
  const inner = [title, subtitle, text, body, description, ...fields, ...elements, accessory];
  return lines([...inner.map(wordsIn), alt_text && `(A picture: ${escaped(alt_text)})`]);
}

/** Slack makes rich text of a plain message's `text`, and a `text` of the blocks of a message that has none. */
function withBlocks(text: string, blocks: Piece[]): string {
  const known = letters(text);
  return lines([text, ...blocks.map(wordsIn).filter((words) => !text || !known.includes(letters(words)))]);
}

function attachedWords(attached: Attached): string {
  const { pretext, author_name, title, title_link, text, fields, blocks, footer, fallback } = attached;
  const pairs = fields.map(({ title: name, value }) => [name, value].filter((each) => each || each === 0).join(": "));
  const body = lines([title && linked(title_link, title), text, ...pairs, ...blocks.map(wordsIn)]);
  return lines([pretext, author_name, body || fallback, footer]);
}

/** Of a person's message, the attachments are only previews of its links. */
export function wordsOf({ text, bot_id, blocks, attachments }: Message): string {
  if (!bot_id) return text || withBlocks("", blocks);
  const attached = attachments.filter(({ is_msg_unfurl }) => !is_msg_unfurl).map(attachedWords);
  return lines([...new Set([withBlocks(text, blocks), ...attached])]);
}

export function forwardedIn({ attachments }: Message): string {
  const forwarded = attachments.flatMap(({ is_msg_unfurl, author_name = "Someone", text = "", ...rest }) => {
    const blocks = [...rest.blocks, ...rest.message_blocks.flatMap(({ message }) => message.blocks)];
    const words = is_msg_unfurl && (withBlocks(text, blocks) || rest.fallback);
    return words ? `${author_name}: ${words}` : [];
  });
  return forwarded.join("\n\n");
}
