import type { Nodes, Root } from "mdast";
import type { Pausable } from "../pausable.ts";
import { bestCut, type Layout, layOut } from "./layout.ts";
import { parseMarkdown } from "./parse.ts";
import { childAt, sliceTree } from "./slice.ts";
import { writeMarkdown } from "./write.ts";

type Fits = (part: string) => boolean;

const FIRST_GUESS = 2048;
/** A part may end this much short of the most that fits, which saves calls of `fits`. */
const SLACK = 1 / 16;
/** Past this, what every part repeats (a header, an address) is crowding out the text. */
const MAX_GROWTH = 8;
const HALF_A_PAIR = /\p{Surrogate}$/u;

/**
 * Parts that each fit and are valid alone, the same ones each time. Text that fits is returned untouched.
 * A block whose markup leaves no room for its words, such as a table with a huge header, goes on as plain text.
 */
export function* splitMarkdown(markdown: string, fits: Fits): Pausable<string[]> {
  if (fits(markdown)) return [markdown];
  const tree = parseMarkdown(markdown);
  yield;
  const layout = layOut(tree);
  const parts: string[] = [];
  let room = markdown.length * MAX_GROWTH;

  for (let from = 0, size = FIRST_GUESS; from < layout.text.length; ) {
    let to = room > 0 ? yield* nextCut(layout, from, size, fits) : from;
    if (to > from) {
      const part = write(layout, from, to);
      parts.push(part);
      room -= part.length;
      size = to - from;
    } else {
      to = layout.root.children[childAt(layout.root, from)]?.end ?? layout.text.length;
      const plain = yield* splitPlain(wordsOf(sliceTree(layout.root, from, to)), fits);
      for (const part of plain) parts.push(part);
      room = Math.max(room, markdown.length);
    }
    from = to;
  }
  return parts.filter(Boolean);
}

function* splitPlain(value: string, fits: Fits): Pausable<string[]> {
  const tree: Root = {
    type: "root",
    children: [{ type: "paragraph", children: [{ type: "text", value }] }],
  };
  const layout = layOut(tree);
  const parts: string[] = [];
  for (let from = 0, size = FIRST_GUESS; from < value.length; from += size) {
    size = (yield* nextCut(layout, from, size, fits)) - from;
    // A letter under thousands of accents is one grapheme, and has to be cut to be sent at all.
    if (size === 0) size = value.slice(from, yield* furthestFit(layout, from, 1, fits)).replace(HALF_A_PAIR, "").length;
    if (size === 0) throw new RangeError("The limit leaves no room for any text.");
    parts.push(write(layout, from, from + size));
  }
  return parts;
}

const write = ({ root }: Layout, from: number, to: number) => writeMarkdown(sliceTree(root, from, to));

/** `from` when nothing fits. */
function* nextCut(layout: Layout, from: number, guess: number, fits: Fits): Pausable<number> {
  const furthest = yield* furthestFit(layout, from, guess, fits);
  let cut = bestCut(layout, from, furthest);
  // Less text can take more room, as when a cut leaves a character that needs escaping.
  while (cut > from && cut !== furthest && !fits(write(layout, from, cut))) {
    cut = bestCut(layout, from, from + Math.floor((cut - from) * (1 - SLACK)));
    yield;
  }
  return cut;
}

/** Doubles the guess until it is too much, then halves the gap. */
function* furthestFit(layout: Layout, from: number, guess: number, fits: Fits): Pausable<number> {
  const left = layout.text.length - from;
  let [fitting, tooMuch] = [0, Number.POSITIVE_INFINITY];
  while (fitting < left && tooMuch - fitting > Math.max(1, fitting * SLACK)) {
    const size = Math.min(left, Number.isFinite(tooMuch) ? (fitting + tooMuch) >> 1 : fitting * 2 || guess);
    if (fits(write(layout, from, from + size))) fitting = size;
    else tooMuch = size;
    yield;
  }
  return from + fitting;
}

function wordsOf(node: Nodes): string {
  if (node.type === "break") return "\n";
  if (node.type === "image") return `${node.alt} (${node.url})`;
  if (!("children" in node)) return "value" in node ? node.value : "";
  const words = node.children.map(wordsOf);
  if (node.type === "tableRow") return words.join(" | ");
  if (["root", "blockquote", "list", "listItem", "table"].includes(node.type)) return words.join("\n");
  return node.type === "link" && words.join("") !== node.url ? `${words.join("")} (${node.url})` : words.join("");
}
