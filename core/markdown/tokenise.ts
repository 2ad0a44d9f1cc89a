import MarkdownIt, { type Env, type StateBlock, type Token } from "markdown-it";

/** Deeper structure is kept as text, so that code which walks the tree may recurse. */
export const MAX_DEPTH = 24;
/** So is whatever follows this many lines, tokens of blocks or signs within them, so that no text takes long. */
const MAX_LINES = 10_000;
const MAX_TOKENS = 30_000;
const MAX_SIGNS = 20_000;
const SIGNS = /[\n*_~`[<&\\]|:\/\//g;

// mdast's own parser takes quadratic time and overflows the stack on text that anyone can post. This one does neither.
const tokeniser = new MarkdownIt({ html: true, linkify: true, maxNesting: MAX_DEPTH + 6 });
tokeniser.linkify.set({ fuzzyEmail: false });
tokeniser.normalizeLink = (url) => url;
tokeniser.normalizeLinkText = (text) => text;

const paragraphRule = tokeniser.block.ruler.getRules("").at(-1);
tokeniser.block.ruler.before("table", "kept_as_text", (state, line, endLine, silent) =>
  Boolean(staysText(state, line) && paragraphRule?.(state, line, endLine, silent)),
);

function staysText({ src, level, bMarks, tShift }: StateBlock, line: number): boolean {
  // A footnote of one word would be taken for a link's definition, and vanish.
  const isFootnote = src.startsWith("[^", (bMarks[line] ?? 0) + (tShift[line] ?? 0));
  return isFootnote || level >= MAX_DEPTH;
}

// A table asks those rules that can end a quote whether it ends.
tokeniser.block.ruler.before("kept_as_text", "too_many", restAsText, { alt: ["blockquote"] });

function restAsText(state: StateBlock, line: number, endLine: number, silent: boolean): boolean {
  if (line < MAX_LINES && state.tokens.length < MAX_TOKENS) return false;
  if (silent) return true;
  const content = state.getLines(line, endLine, state.blkIndent, false).trim();
  // No line of it is known to be code, nor to be anything else.
  Object.assign(state.push("paragraph_open", "p", 1), { map: [line, endLine], meta: { isRest: true } });
  Object.assign(state.push("inline", "", 0), { content, children: [] });
  state.push("paragraph_close", "p", -1);
  state.line = endLine;
  return true;
}

tokeniser.core.ruler.before("inline", "too_many", ({ tokens }) => {
  let room = MAX_SIGNS;
  for (const token of tokens) {
    if (token.type !== "inline") continue;
    if (room >= 0) room -= token.content.match(SIGNS)?.length ?? 0;
    if (room < 0) token.type = "text";
  }
});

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
