import { type Code, certainCode } from "../markdown/code.ts";
import { unescaped } from "../markdown/tokenise.ts";
import { codeBlock } from "../text.ts";
import { type Found, findAddresses, replaceAddresses, setApart, toUrl } from "./addresses.ts";

export type IsAllowed = (url: URL) => boolean;

/** A change can alter what is code, so the text is gone over until nothing changes. */
const MAX_ROUNDS = 5;
const ZERO_WIDTH_SPACE = "\u200B";
/** These stand for code and for a link that stays, while the words around them are changed. */
const [CODE, LINK] = ["\0", "\x01"];
/** Those two, and what only some parsers take for a space. */
const CONTROLS = new RegExp(`[${CODE}${LINK}\v\f]`, "g");
const OTHER_CONTROLS = new RegExp(`[^\\P{Cc}${CODE}${LINK}]`, "gu");

const LINKED: Found["kind"][] = ["url", "email", "domain"];

const TARGET = String.raw`\(((?:[^\s()<>]|\([^\s()<>]*\)){1,2048}|<[^<>\n]{1,2048}>)( "[^"\n\\[\]|\x60<>]{0,300}")?\)`;
/** Nothing in it can open a tag with an address, end a table's cell or begin code. */
const LABEL = String.raw`(?:[^[\]\n\\|\x60<]|\\[^\n|\x60\0]|<(?= |[\w, ]{1,40}>)){0,500}`;
const INLINE_LINK = new RegExp(String.raw`(!?)(?<![\\\]])\[(?!\^)(${LABEL})\]${TARGET}`, "g");
const AFTER_LABEL = new RegExp(String.raw`\](?:${TARGET}|\()`, "g");
const AUTOLINK = /(?<!\\)<((?:https?:\/\/|mailto:|[\w.+-]{1,64}@)[^\s<>|`]{1,2048})>/gi;
const DEFINED = /\]:(?=[ \t]*(?:\n[ \t>]*)?([^ \t\n]{1,2050}))/g;
/** Models write these two for links as well. */
const ANCHOR =
  /<a href="([^\s"<>()]{1,2048})">([^<>[\]\n]{1,500})<\/a>|<(https?:[^\s|<>()]{1,2048})\|([^<>[\]\n]{1,500})>/gi;
/** With no attribute's value, a tag has nowhere to keep an address. */
const OPEN_TAG = new RegExp(`<(?=[a-z])(?![^<>=\\n${LINK}]{1,200}>)`, "gi");
const ANY_AUTOLINK = /<(?=[a-z][a-z\d+.-]{1,31}:|[^\s<>@]{1,2048}@)/gi;
const FORMULA_WORD =
  /\\(?=href|url|includegraphics|style|class|cssId|unicode|mmlToken|require|[gex]?def|let|newcommand)/g;
/** GitHub draws a block in these languages. */
export const DRAWN = /^(?:mermaid|math|geojson|topojson|stl)$/i;
const OPENER = /(`{3}|~{3})([ \t]*)([^\s`~]+)/g;
/** How a diagram, a map or a formula names an address, or could hide one. */
const REACHES_OUT = /\/\/|https?:|www\.|\bclick\b|href|src|url\s*\(|%%\{|@\{|---\s*\n\s*\w+:|[#&]\w+;|\\[ux\d/]/i;

const isWeb = (address: string, isAllowed: IsAllowed) => {
  const url = toUrl(address);
  return url !== undefined && isAllowed(url);
};

/** A path leads into the forge or the console, whichever shows it. If its link is none after all, it is read as words. */
const isPath = (target: string) =>
  !/^[^/]*:|\/\/|[\\&?<`|]/.test(target) &&
  !findAddresses(target).some(({ kind, start }) => LINKED.includes(kind) && (start === 0 || kind !== "domain"));

function mayTarget(written: string, isAllowed: IsAllowed): boolean {
  const target = written.replace(/^<(.*)>$/, "$1");
  if (/^(?:https?:\/\/|mailto:)/i.test(target)) return !/[`|]/.test(target) && isWeb(unescaped(target), isAllowed);
  return isPath(target);
}

const broken = (address: string) => address.replace(/:(?=\/\/)|(?<=mailto|xmpp):|\.(?=[^\s\]])/gi, "[$&]");

/** Terminals link to an address in code too. One on the reader's own machine leads nowhere else. */
const asCode = (address: string) =>
  `\`${/^https?:\/\/(?:localhost|127\.0\.0\.1)(?::\d+)?(?:\/[^:]*)?$/.test(address) ? address : address.replaceAll("://", "[:]//")}\``;

function inertAddresses(text: string, kinds: Found["kind"][], isAllowed: IsAllowed, mayBeCode: boolean): string {
  return replaceAddresses(text, ({ kind, start, ends }) => {
    if (!kinds.includes(kind)) return;
    const live = ends.find((end) => isWeb(text.slice(start, end), isAllowed));
    if (live) return kind === "email" ? undefined : setApart(text, start, live);
    const end =
      ends[1] && /[\p{Cc}`|<>"[\]\u3000-\u303f\uff00-\uff65]/u.test(text.slice(start, ends[0])) ? ends[1] : ends[0];
    const address = text.slice(start, end);
    const touchesCode = /[\p{Cc}`\\$]/u.test(text.slice(Math.max(start - 1, 0), end + 1).replaceAll("\n", ""));
    return [mayBeCode && !touchesCode ? asCode(address) : broken(address), end];
  });
}

function inertWords(prose: string, isAllowed: IsAllowed, mayBeCode: boolean): string {
  const inert = (text: string, allowed = isAllowed) => inertAddresses(text, LINKED, allowed, mayBeCode);
  // An address is judged as its reader will see it, however it is spelt.
  const spelt = prose.replace(/(?<![^ \t\n])[^ \t\n&\\]*[&\\][^ \t\n]*/g, (word) => {
    const seen = unescaped(word.replace(/&(?=lt;)/g, "&amp;")).replace(OTHER_CONTROLS, " ");
    // What was escaped so as to be no link stays none.
    return seen !== word && inert(seen, () => false) !== seen ? seen.replaceAll("](", "]\\(") : word;
  });
  return inert(spelt);
}

function inertMarkup(prose: string, isAllowed: IsAllowed): string {
  const lastValue = Math.max(prose.lastIndexOf("="), prose.lastIndexOf(LINK));
  return prose
    .replace(OPEN_TAG, (sign, at: number) => (at > lastValue ? sign : "&lt;"))
    .replace(AFTER_LABEL, (all, target?: string) =>
      target && mayTarget(target, isAllowed) ? all : `]\\${all.slice(1)}`,
    )
    .replace(DEFINED, (all, target: string) => (mayTarget(target, isAllowed) ? all : "]\\:"))
    .replace(ANY_AUTOLINK, "&lt;")
    .replace(/!(?=\[)/g, `!${ZERO_WIDTH_SPACE}`);
}

const restored = (text: string, sign: string, kept: string[]) =>
  text
    .split(sign)
    .map((piece, index) => piece + (kept[index] ?? ""))
    .join("");

function inertProse(prose: string, isAllowed: IsAllowed, mayBeCode: boolean): string {
  const links: string[] = [];
  const keep = (link: string) => (links.push(link) ? LINK : "");
  const words = (text: string) => inertWords(text, isAllowed, mayBeCode);
  const rest = prose
    .replace(ANCHOR, (_, ...[href, label, url, text]: string[]) => `[${label ?? text}](${href ?? url})`)
    .replace(OPENER, (all, fence: string, gap: string, language: string) =>
      DRAWN.test(unescaped(language)) ? `${fence}${gap}text` : all,
    )
    .replace(new RegExp(`${INLINE_LINK.source}|${AUTOLINK.source}`, "gi"), (all, ...groups: (string | undefined)[]) => {
      const [isPicture, label = "", target, title = "", bare = ""] = groups;
      if (!target) return isWeb(bare, isAllowed) ? keep(all) : bare;
      if (mayTarget(target, isAllowed))
        return keep(`[${words(label) || (isPicture ? "picture" : "")}](${target}${title})`);
      const address = target.replace(/^<(.*)>$/, "$1");
      return label && (label !== address || label.includes(CODE)) ? `${label} (${address}${title})` : address + title;
    });
  const inert = inertMarkup(words(rest), isAllowed).replaceAll(`!${LINK}`, `!${ZERO_WIDTH_SPACE}${LINK}`);
  const whole = restored(inert, LINK, links);
  return prose.includes("$") ? whole.replace(FORMULA_WORD, `\\${ZERO_WIDTH_SPACE}`) : whole;
}

/** A block that would be drawn, and may link or load, leaves its first line to be changed. */
function keptOf(markdown: string, code: Code): Code[] {
  const text = markdown.slice(code.start, code.end);
  const mayLoad =
    DRAWN.test(unescaped(code.language ?? "")) && (REACHES_OUT.test(text) || text.search(FORMULA_WORD) >= 0);
  if (!mayLoad) return [code];
  return text.includes("\n") ? [{ ...code, start: code.start + text.indexOf("\n") + 1 }] : [];
}

function inertOutsideCode(markdown: string, isAllowed: IsAllowed, mayBeCode: boolean): string {
  const kept: string[] = [];
  let [prose, at] = ["", 0];
  for (const { start, end } of certainCode(markdown).flatMap((code) => keptOf(markdown, code))) {
    prose += markdown.slice(at, start) + CODE;
    kept.push(markdown.slice(start, end));
    at = end;
  }
  return restored(inertProse(prose + markdown.slice(at), isAllowed, mayBeCode), CODE, kept);
}

const tidied = (markdown: string) => markdown.replace(/\r\n?/g, "\n").replace(CONTROLS, "\uFFFD");

/**
 * The same Markdown, in which only allowed addresses are links and no picture loads. Any other address can still be
 * read. Code stays as it is. What only a chat would link to, such as a bare host's name, is left to `loose.ts`.
 */
export function inertMarkdown(markdown: string, isAllowed: IsAllowed): string {
  let text = tidied(markdown);
  const unchanged = markdown.replaceAll("\r\n", "\n") === text ? markdown : text;
  if (inertProse(text, isAllowed, true) === text) return unchanged;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const next = inertOutsideCode(text, isAllowed, round === 0);
    if (next === text) return round === 0 ? unchanged : text;
    text = next;
  }
  return allInert(markdown);
}

/** For what is not Markdown: a title, a commit's message, a terminal's line. */
export const inertText = (text: string, isAllowed: IsAllowed): string =>
  inertAddresses(text, ["url", "email"], isAllowed, false);

/** Asks about each address that stands as a link. */
export const askOfLinks = (markdown: string, isAllowed: IsAllowed): void =>
  void inertOutsideCode(tidied(markdown), isAllowed, false);

/** The last resort: as it was written, with no link in it however it is cut. */
export const allInert = (markdown: string): string => codeBlock(markdown.replace(/:(?=\/\/)|(?<=www)\.|@/gi, "[$&]"));
