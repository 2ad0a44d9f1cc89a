import { Parser } from "htmlparser2";
import { isListed } from "../../core/links/sites.ts";
import { referenceParse } from "../core/markdown/documents.ts";

// Each of these finds what a service would make live, with none of Heddle's own code.

const READ = ["https://read.test/a", "mailto:ada@read.test"];

export const isAllowed = (url) => READ.includes(url.href) || isListed(url, { own: [], shared: ["github.com"] });

/** As a browser on the forge would take it. */
export function leadsOut(address) {
  const url = URL.parse(address, "https://github.com/acme/api/issues/1");
  return url !== null && !READ.includes(url.href.replace(/^http:/, "https:")) && url.host !== "github.com";
}

function inHtml(html) {
  const found = [];
  const onopentag = (name, { href, src, srcset, poster }) =>
    found.push(...(href ? [href] : []), ...[src, srcset, poster].flatMap((each) => (each ? `picture:${name}` : [])));
  new Parser({ onopentag }).end(html);
  return found;
}

export function onGitHub(markdown) {
  const walk = (node) => [node, ...(node.children ?? []).flatMap(walk)];
  const nodes = walk(referenceParse(markdown));
  return [
    ...nodes.flatMap(({ type, url }) => (type.startsWith("image") ? "picture:markdown" : (url ?? []))),
    ...inHtml(nodes.map(({ type, value }) => (type === "html" ? value : "")).join("\n")),
  ];
}

const GUESSED =
  /(?<![\w.@-])(?:[a-z]+:\/\/|[\w.+-]+@)?(?:[a-z\d-]+\.)+(?:test|com)(?![a-z\d_-])(?:[/?#][^\s<>"`|\]\0]*)?/gi;

/** A chat's own search of the words that it is sent. */
export const inWords = (text) =>
  (text.match(GUESSED) ?? [])
    .map((found) => found.replace(/[?!.,:*_~')]+$/, ""))
    .map((found) =>
      found.includes("://") ? found : /^[^/]*@/.test(found) ? `mailto:${found.split(/[/?#]/)[0]}` : `https://${found}`,
    );

export function onTelegram({ html, plain }) {
  let [words, depth] = ["", 0];
  const isShield = (name) => ["a", "code", "pre"].includes(name);
  new Parser({
    onopentag: (name) => isShield(name) && (depth++, (words += "\0")),
    onclosetag: (name) => isShield(name) && depth--,
    ontext: (text) => depth === 0 && (words += text),
  }).end(html);
  return [...inHtml(html), ...inWords(words), ...inWords(plain)];
}

export function onSlack({ styled, unstyled }) {
  const walk = ({ type, url, text, style, elements = [] }) => {
    if (type === "rich_text_preformatted" || (style?.code && !url)) return [];
    return url ?? (type === "text" ? inWords(text) : elements.flatMap(walk));
  };
  const fallback = styled.text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
  return [...[...styled.blocks, ...unstyled.blocks].flatMap(walk), ...inWords(fallback)];
}

/** Outside code, Discord links whatever begins with a scheme, and nothing else. */
export function onDiscord(content) {
  const words = content.replace(/\\([^])|```[^]+?```|``[^]+?``|`[^`]+`/g, (_, escaped = " ") => escaped);
  return (words.match(/https?:\/\/[^\s<>]+/gi) ?? []).flatMap(inWords);
}
