import { codeBlock } from "../../../../core/text.ts";

// Slack's markup, read as Markdown. People's own angle brackets arrive escaped, so each `<…>` is Slack's.

const REFERENCE = /<([^<>|]*)(?:\|([^<>]*))?>/g;
const REFERENCE_OR_ENTITY = new RegExp(`${REFERENCE.source}|&(?:amp|lt|gt);`, "g");
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
const FENCED = /```\n?([\s\S]+?)\n?```/;
const INLINE_CODE = /(`[^`]+`)/;
const QUOTE = /^(?:&gt;|>)/;
const QUOTE_TO_THE_END = /^(?:&gt;|>){3} ?/;
const STYLED = /(?<=^|[\s(_])([*~])(?=\S)([^*~]*[^\s*~])\1(?=$|[\s).,:;!?_])/g;
const BULLET = /^(\s*)[•◦▪]\uFE0E? /;

/** By `@U0ADA` or `#C0GENERAL`. */
export type Names = Map<string, string | undefined>;

/** The people and channels that a text points at, as keys of `Names`. */
export const referencesIn = (text: string): string[] => [
  ...new Set(Array.from(text.matchAll(/<([@#]\w+)\|?>/g), ([, target = ""]) => target)),
];

export const toMarkdown = (text: string, names: Names): string => convert(text, names, (prose) => prose);

/** Whether the writer's own words, outside code and quotes, mention this user. */
export function mentions(text: string, userId: string): boolean {
  return without(text, userId, new Map()) !== toMarkdown(text, new Map());
}

/** The Markdown, less those mentions. */
export function without(text: string, userId: string, names: Names): string {
  const mention = new RegExp(`<@${userId}(?:\\|[^<>]*)?>[,:]? ?`, "g");
  return convert(text, names, (prose) => prose.replace(mention, ""));
}

function convert(text: string, names: Names, editOwnWords: (prose: string) => string): string {
  const lines: string[] = [];
  let quoted: "no" | "line" | "rest" = "no";
  const add = (line: string) => lines.push(quoted === "no" ? line : `> ${line}`);

  for (const [index, piece] of text.split(FENCED).entries()) {
    if (index % 2 === 1) {
      for (const line of codeBlock(resolve(piece, names, true)).split("\n")) add(line);
      continue;
    }
    for (const line of piece ? piece.replace(/^\n|\n$/g, "").split("\n") : []) {
      const mark: string | undefined =
        quoted === "rest" ? "" : (line.match(QUOTE_TO_THE_END) ?? line.match(QUOTE))?.[0];
      // In Markdown, a quote swallows the line that follows it.
      if (quoted === "line" && mark === undefined && line) lines.push("");
      if (quoted !== "rest") quoted = mark === undefined ? "no" : QUOTE_TO_THE_END.test(line) ? "rest" : "line";
      const rest = mark ? line.slice(mark.length).replace(/^ /, "") : line;
      add(convertLine(rest, names, quoted === "no" ? editOwnWords : (prose) => prose));
    }
  }
  return lines.join("\n").trim();
}

function convertLine(line: string, names: Names, edit: (prose: string) => string): string {
  const pieces = line.replace(BULLET, "$1- ").split(INLINE_CODE);
  const convertPiece = (piece: string, index: number) =>
    index % 2 === 1 ? resolve(piece, names, true) : resolve(edit(piece).replace(STYLED, "$1$1$2$1$1"), names, false);
  return pieces.map(convertPiece).join("");
}

const decode = (text: string) => text.replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);

function resolve(text: string, names: Names, isCode: boolean): string {
  return text.replace(REFERENCE_OR_ENTITY, (entity, target?: string, given?: string) => {
    if (target === undefined) return decode(entity);
    const label = given && decode(given);
    if (/^[@#]/.test(target)) return target[0] + (names.get(target) || label || target.slice(1));
    if (target.startsWith("!")) return label || `@${target.slice(1)}`;
    const url = decode(target);
    // Slack makes a link of whatever looks like one, such as `setup.py`.
    if (!label || isCode || url.replace(/^(?:https?:\/\/|mailto:|tel:)/, "") === label || url === label)
      return label || url;
    return `[${label.replace(/[[\]\\]/g, "\\$&")}](${url.replaceAll("(", "%28").replaceAll(")", "%29")})`;
  });
}
