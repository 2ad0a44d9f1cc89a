const isText = (text, most) => typeof text === "string" && text.length > 0 && text.length <= most;
const each = (elements, isValid) => Array.isArray(elements) && elements.length > 0 && elements.every(isValid);

const isInline = ({ type, text, url, user_id }) =>
  type === "user"
    ? /^[UW][A-Z\d]+$/.test(user_id)
    : type === "link"
      ? URL.canParse(url) && isText(url, 3000) && text !== ""
      : type === "text" && isText(text, Infinity);

function isRich({ type, elements, style, indent = 0 }) {
  if (type !== "rich_text_list")
    return /^rich_text_(section|quote|preformatted)$/.test(type) && each(elements, isInline);
  const isItem = (item) => item.type === "rich_text_section" && isRich(item);
  return ["bullet", "ordered"].includes(style) && indent <= 8 && each(elements, isItem);
}

function isBlock({ type, elements }) {
  if (type === "rich_text") return each(elements, isRich);
  if (type !== "actions" || elements.length > 25) return false;
  const areDistinct = new Set(elements.map(({ action_id }) => action_id)).size === elements.length;
  return areDistinct && each(elements, ({ text, value }) => isText(text.text, 75) && isText(value, 2000));
}

/** Why Slack would refuse this content. Only the blocks that Heddle uses are known. */
export function contentFault({ text = "", blocks = [] }, maxTextBytes = 40_000) {
  if (!text && blocks.length === 0) return "no_text";
  if (Buffer.byteLength(text) > maxTextBytes) return "msg_too_long";
  if (JSON.stringify(blocks).length > 13_000) return "msg_blocks_too_long";
  return blocks.length <= 50 && blocks.every(isBlock) ? undefined : "invalid_blocks";
}

function read({ type, text, url, user_id, elements }) {
  if (type === "user") return `<@${user_id}>`;
  if (!elements) return text ?? url;
  return elements.map(read).join(type === "rich_text" || type === "rich_text_list" ? "\n" : "");
}

/** A message's words as a reader sees them, without styles, bullets or buttons. */
export function shown({ text, blocks = [] }) {
  const rich = blocks.filter(({ type }) => type === "rich_text");
  return blocks.length > 0 ? rich.map(read).join("\n") : text;
}

export const buttonsOf = ({ blocks = [] }) => blocks.find(({ type }) => type === "actions")?.elements ?? [];
