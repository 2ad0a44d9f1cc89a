import type { Nodes } from "mdast";
import { parseMarkdown } from "../../../../core/markdown/parse.ts";

const TAG = "\uE000";
const TAGS = /\uE000(\d+)\uE000/g;
/** A name is no part of an address, of a longer login or of a team's name. */
const BEFORE_NAME = /(?<![a-z\d/`@]|[a-z\d]_)/;
const AFTER_NAME = /(?![a-z\d/-]|[._]+[a-z\d])[,:]? ?/;
/** HTML within which a name addresses nobody. */
const SHIELD = /<(\/?)(?:a|blockquote|code|kbd|pre|tt)\b/gi;
/** The at sign of `@org/team`, however it or the rest is escaped. */
const TEAM_SIGN = /(?<![a-z\d])(?:@|&#0*64;|&#x0*40;|&commat;)(?=[\w-]*[/\\&])/gi;
const ZERO_WIDTH_SPACE = "\u200B";

/** What is asked of Heddle, without its name; undefined when it is not addressed. */
export function askIn(markdown: string, slug: string): string | undefined {
  const name = `@${slug.replace(/[^\w-]/g, "\\$&")}(?:\\[bot\\])?`;
  const forms = [`\\*\\*${name}\\*\\*`, `\\*${name}\\*`, `_${name}_`, name].join("|");
  const mention = new RegExp(`${BEFORE_NAME.source}(?:${forms})${AFTER_NAME.source}`, "gi");
  const rest = replaceWithin(markdown, mention, ownWords, () => "");
  return rest === markdown ? undefined : rest.trim();
}

export const withoutTeamPings = (markdown: string): string =>
  replaceWithin(markdown, TEAM_SIGN, pingingWords, (sign) => sign + ZERO_WIDTH_SPACE);

/** The tree has no positions, so each match is given a numbered tag, to be looked for in the parsed text. */
function replaceWithin(
  markdown: string,
  pattern: RegExp,
  select: (tree: Nodes) => string,
  replace: (match: string) => string,
): string {
  if (markdown.search(pattern) < 0) return markdown;
  const tag = (match: string, offset: number) => match.replace(/ ?$/, `${TAG}${offset}${TAG}$&`);
  const tree = parseMarkdown(markdown.replaceAll(TAG, "?").replace(pattern, tag));
  const offsets = new Set(Array.from(select(tree).matchAll(TAGS), ([, offset]) => Number(offset)));
  return markdown.replace(pattern, (match, offset: number) => (offsets.has(offset) ? replace(match) : match));
}

function* leaves(node: Nodes, skipped: Nodes["type"][]): Generator<Nodes> {
  if (skipped.includes(node.type)) return;
  if (!("children" in node)) yield node;
  else for (const child of node.children) yield* leaves(child, skipped);
}

function ownWords(tree: Nodes): string {
  let words = "";
  let shields = 0;
  for (const node of leaves(tree, ["blockquote", "link"])) {
    if (node.type === "text" && shields === 0) words += node.value;
    if (node.type !== "html" || node.value.startsWith("<!--")) continue;
    for (const [, closing] of node.value.matchAll(SHIELD)) shields = Math.max(0, shields + (closing ? -1 : 1));
  }
  return words;
}

const pingingWords = (tree: Nodes): string =>
  Array.from(leaves(tree, ["link"]), (node) => (node.type === "text" || node.type === "html" ? node.value : "")).join(
    "",
  );
