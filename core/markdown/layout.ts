import type { Nodes } from "mdast";

/** A node, and the stretch of its Layout's text that it covers. */
export type Span = {
  node: Nodes;
  start: number;
  end: number;
  children: Span[];
};

/** A tree's text laid end to end, with how good a place to cut each offset is. */
export type Layout = { root: Span; text: string; ranks: Uint8Array };

/** Worst first. */
const RANK = {
  letter: 0,
  held: 1,
  word: 2,
  sentence: 3,
  line: 4,
  stanza: 5,
  item: 6,
  block: 7,
  section: 8,
};

/** Where each match ends is a place to cut. */
const CUTS: [RegExp, number][] = [
  [/\s+|[、，；]/g, RANK.word],
  [/[.!?]\s+|[。！？]+/g, RANK.sentence],
  [/\n/g, RANK.line],
  [/\n\n+/g, RANK.stanza],
];

/** These are cut only when there is no other place. */
const HELD_TOGETHER = new Set(["heading", "tableRow", "link", "inlineCode", "emphasis", "strong", "delete"]);

/** Stands for a node that cannot be cut, such as an image. */
const ATOM = "\uFFFC";
/** Enough of the text after an offset to tell whether a grapheme ends there. */
const LOOK_AHEAD = 2;
const graphemes = new Intl.Segmenter();

export function layOut(tree: Nodes): Layout {
  let text = "";
  const place = (node: Nodes): Span => {
    const start = text.length;
    const children = "children" in node ? node.children.map(place) : [];
    if (children.length === 0) text += ("value" in node && node.type !== "html" && node.value) || ATOM;
    return { node, start, end: text.length, children };
  };
  const root = place(tree);
  const ranks = new Uint8Array(text.length + 1);
  for (const [pattern, rank] of CUTS) {
    for (const match of text.matchAll(pattern)) ranks[match.index + match[0].length] = rank;
  }
  rankStructure(root, ranks);
  return { root, text, ranks };
}

function rankStructure({ node, start, end, children }: Span, ranks: Uint8Array): void {
  children.forEach((child, index) => {
    rankStructure(child, ranks);
    const before = children[index - 1];
    if (before) ranks[child.start] = rankBetween(node, before.node, child.node) ?? ranks[child.start] ?? RANK.letter;
  });
  if (!HELD_TOGETHER.has(node.type)) return;
  for (let offset = start + 1; offset < end; offset++) if (ranks[offset]) ranks[offset] = RANK.held;
}

function rankBetween(parent: Nodes, before: Nodes, after: Nodes): number | undefined {
  const isHeader = parent.type === "table" && before === parent.children[0];
  if (isHeader || before.type === "heading") return RANK.held;
  if (before.type === "break") return RANK.line;
  if (parent.type === "root") return after.type === "heading" ? RANK.section : RANK.block;
  if (parent.type === "listItem" || parent.type === "tableRow") return RANK.stanza;
  return ["list", "table", "blockquote"].includes(parent.type) ? RANK.item : undefined;
}

/** The most natural place to end a part that starts at `from`, no later than `limit`; `from` when there is none. */
export function bestCut({ text, ranks }: Layout, from: number, limit: number): number {
  if (limit === text.length) return limit;
  // A better place is not worth a part that is mostly empty.
  const earliest = from + (limit - from) / 3;
  let best = limit;
  for (let offset = limit; offset > earliest; offset--) if ((ranks[offset] ?? 0) > (ranks[best] ?? 0)) best = offset;
  if ((ranks[best] ?? 0) >= RANK.line) return best;
  return from + (graphemes.segment(text.slice(from, best + LOOK_AHEAD)).containing(best - from)?.index ?? 0);
}
