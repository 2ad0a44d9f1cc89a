import MarkdownIt, { type Env, type StateBlock, type Token } from "markdown-it";

/** Deeper structure is kept as text, so that code which walks the tree may recurse. */
export const MAX_DEPTH = 24;
/** Allowed beyond one token a character. Tables pass it when their short rows are filled out with empty cells. */
const SPARE_TOKENS = 50_000;

// mdast's own parser takes quadratic time and overflows the stack on text that anyone can post. This one does neither.
const tokeniser = new MarkdownIt({ html: true, linkify: true });
tokeniser.linkify.set({ fuzzyEmail: false });
tokeniser.normalizeLink = (url) => url;
tokeniser.normalizeLinkText = (text) => text;

const paragraphRule = tokeniser.block.ruler.getRules("").at(-1);
tokeniser.block.ruler.before("table", "kept_as_text", (state, line, endLine, silent) =>
  Boolean(staysText(state, line) && paragraphRule?.(state, line, endLine, silent)),
);

function staysText({ src, level, tokens, bMarks, tShift }: StateBlock, line: number): boolean {
  // A footnote of one word would be taken for a link's definition, and vanish.
  const isFootnote = src.startsWith("[^", (bMarks[line] ?? 0) + (tShift[line] ?? 0));
  return isFootnote || level >= MAX_DEPTH || tokens.length > src.length + SPARE_TOKENS;
}

/** One flat stream of block and inline tokens. */
export const tokenise = (text: string): Token[] =>
  tokeniser.parse(text, {}).flatMap((token) => (token.type === "inline" ? (token.children ?? []) : token));

/** The blocks alone, with their lines, and the labels that the text defines. */
export function tokeniseBlocks(text: string): { tokens: Token[]; labels: string[] } {
  const [tokens, env]: [Token[], Env] = [[], {}];
  tokeniser.block.parse(text, tokeniser, env, tokens);
  return { tokens, labels: Object.keys(env.references ?? {}) };
}

/** Undoes Markdown's escapes and entities. */
export const unescaped = (text: string): string => tokeniser.utils.unescapeAll(text);
