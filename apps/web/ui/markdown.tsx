import MarkdownIt, { type Token } from "markdown-it";
import { createElement, Fragment, type ReactNode } from "react";
import { Code } from "./code.tsx";
import { WithLinks } from "./id-link.tsx";
import { OutLink } from "./link.tsx";

/** Text with more structure than this is shown as it was written, since anyone can post it. */
const MAX_DEPTH = 24;
const MAX_TOKENS = 10_000;
const SIGNS = /[\n*_~`[<&\\]|:\/\//g;

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true, maxNesting: MAX_DEPTH + 6 });
parser.normalizeLink = (url) => url;
parser.normalizeLinkText = (text) => text;
// A table's short rows are filled out with cells, so a small text can make millions. It asks this rule whether it ends.
parser.block.ruler.before(
  "table",
  "too_many",
  (state, _, endLine, silent) => {
    if (state.tokens.length <= MAX_TOKENS) return false;
    if (!silent) state.line = endLine;
    return true;
  },
  { alt: ["blockquote"] },
);

/** `live` has the addresses that may be links, as `https:` or `mailto:` URLs. */
type Props = { live: string[]; children: string };

type Within = { live: Set<string>; isInLink?: boolean };

/** For the words of people and models. HTML stays text, and an image becomes a link, so nothing is fetched. */
export function Markdown({ live, children: text }: Props) {
  if ((text.match(SIGNS)?.length ?? 0) > MAX_TOKENS) return <Code>{text}</Code>;
  const blocks = parser.parse(text, {});
  const tokens = blocks.flatMap((token) => (token.type === "inline" ? (token.children ?? []) : token));
  if (Math.max(blocks.length, tokens.length) > MAX_TOKENS || tokens.some(({ level }) => level > MAX_DEPTH))
    return <Code>{text}</Code>;
  return createElement("div", { className: "markdown" }, ...nodesOf(tokens.values(), { live: new Set(live) }));
}

/** Takes tokens up to the one that closes their parent. */
function nodesOf(tokens: IterableIterator<Token>, within: Within): ReactNode[] {
  const nodes: ReactNode[] = [];
  for (const token of tokens) {
    if (token.nesting < 0) break;
    const inner = token.tag === "a" ? { ...within, isInLink: true } : within;
    nodes.push(token.nesting > 0 ? wrap(token, nodesOf(tokens, inner), within) : leaf(token, within));
  }
  return nodes;
}

const attribute = (token: Token, name: string) => token.attrGet(name)?.toString();

function link(href = "", label: ReactNode, { live, isInLink }: Within, isSpeltOut = false): ReactNode {
  const isLive = live.has(URL.parse(href.replace(/^http:/i, "https:"))?.href ?? "");
  if (isLive && !isInLink) return <OutLink href={href}>{label}</OutLink>;
  return isSpeltOut || isInLink ? (
    label
  ) : (
    <>
      {label} (<code>{href}</code>)
    </>
  );
}

function wrap(token: Token, nodes: ReactNode[], within: Within): ReactNode {
  const inside = createElement(Fragment, null, ...nodes);
  if (token.hidden) return inside;
  if (token.tag === "a") return link(attribute(token, "href"), inside, within, token.info === "auto");
  if (token.tag === "ol") return <ol start={Number(attribute(token, "start") ?? 1)}>{inside}</ol>;
  // Someone's headings are no part of the page's outline.
  if (token.type === "heading_open") return createElement("p", null, <strong>{inside}</strong>);
  return createElement(token.tag, null, inside);
}

function leaf(token: Token, within: Within): ReactNode {
  const { type, tag, content } = token;
  const words = within.isInLink ? content : <WithLinks>{content}</WithLinks>;
  if (type === "image") return link(attribute(token, "src"), `[image${content && `: ${content}`}]`, within);
  if (type === "code_inline") return <code>{words}</code>;
  if (tag === "code") return <Code>{content}</Code>;
  return tag === "br" || tag === "hr" ? createElement(tag) : words;
}
