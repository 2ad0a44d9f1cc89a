/** Thrown by the fake's methods, and answered as Telegram answers. */
export class Refusal extends Error {
  constructor(
    readonly code: number,
    description: string,
    readonly parameters?: object,
  ) {
    super(description);
  }
}

export const bad = (cause: string, parameters?: object) => new Refusal(400, `Bad Request: ${cause}`, parameters);

const TYPES = {
  b: "bold",
  strong: "bold",
  i: "italic",
  em: "italic",
  u: "underline",
  s: "strikethrough",
  a: "text_link",
  code: "code",
  pre: "pre",
  blockquote: "blockquote",
  "tg-spoiler": "spoiler",
};
const NAMED = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"' };
const decode = (html: string) => html.replace(/&(?:lt|gt|amp|quot);/g, (name) => NAMED[name]);

function parseHtml(html: string) {
  const [open, entities] = [[], []];
  let text = "";
  for (const piece of html.split(/(<[^<>]*>?)/)) {
    if (!piece.startsWith("<")) {
      text += decode(piece);
      continue;
    }
    const [, closes, tag, attribute, value] = piece.match(/^<(\/?)([a-z-]+)(?: (href|class)="([^"]*)")?>$/) ?? [];
    if (!Object.hasOwn(TYPES, tag)) throw bad(`can't parse entities: Unsupported start tag "${piece.slice(1, 20)}"`);
    if (closes) {
      const last = open.pop();
      if (last?.tag !== tag) throw bad(`can't parse entities: Unmatched end tag, found "</${tag}>"`);
      last.entity.length = text.length - last.entity.offset;
      continue;
    }
    const entity = { type: TYPES[tag], offset: text.length, ...(attribute === "href" && { url: decode(value) }) };
    if (tag === "code" && open.at(-1)?.tag === "pre") open.at(-1).entity.language = value?.replace("language-", "");
    else entities.push(entity);
    open.push({ tag, entity });
  }
  if (open.length > 0)
    throw bad(`can't parse entities: Can't find end tag corresponding to start tag "${open[0].tag}"`);
  return { text, entities };
}

/** What a chat would show. Like Telegram, it drops every entity after the hundredth without a word. */
export function readText({ text: source = "", parse_mode }: { text?: string; parse_mode?: string }) {
  if (!source.isWellFormed()) throw bad("text must be encoded in UTF-8");
  if (Buffer.byteLength(source) > 32 * 1024) throw bad("text is too long");
  const { text, entities } = parse_mode === "HTML" ? parseHtml(source) : { text: source, entities: [] };
  if (!text.trim()) throw bad("message text is empty");
  if (text.length > 4096) throw bad("message is too long");
  if (entities.map(({ url }) => url).join("").length > 9500) throw bad("ENTITIES_TOO_LONG");
  return { text, entities: entities.slice(0, 100) };
}

/** The mentions and the leading command that Telegram finds in what someone types. */
export const findEntities = (text: string) =>
  [...text.matchAll(/^\/\w+(?:@\w+)?(?![\w/])|(?<!\w)@\w{4,32}/g)].map(({ 0: found, index }) => ({
    type: found.startsWith("/") ? "bot_command" : "mention",
    offset: index,
    length: found.length,
  }));
