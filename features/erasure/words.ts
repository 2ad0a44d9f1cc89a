import { setImmediate as breathe } from "node:timers/promises";
import { ERASED } from "../../core/text.ts";
import { cutOut, IS_UNSPACED, rarityOf, type Token, tokensOf } from "./tokens.ts";

/** In a text of so few terms, any three make a phrase, in whatever order they are said again. */
const SHORT_TEXT = 8;
const MIN_INNER_LENGTH = 6;
const MAX_SOUGHT_INSIDE = 100;
const PIECE_LENGTH = 30_000;

/** What some texts are known again by. */
export class Words {
  /** Each term, with one spelling of it. */
  readonly terms = new Map<string, string>();
  readonly phrases = new Set<string>();
  readonly lines = new Set<string>();

  /** Of words that are to stay, every two in a row count as a phrase. */
  constructor(private readonly areKept = false) {}

  async add(...texts: string[]): Promise<this> {
    for (const piece of texts.flatMap(piecesOf)) {
      this.#add(piece);
      await breathe();
    }
    return this;
  }

  #add(text: string): void {
    const terms = termsIn(tokensOf(text));
    for (const [index, { key, word, end }] of terms.entries()) {
      this.terms.set(key, word);
      const [second, third] = [terms[index + 1], terms[index + 2]];
      const isCompound = second && /^[^\s,;]$/.test(text.slice(end, second.start));
      if (second && (this.areKept || isCompound || terms.length === 2)) this.phrases.add(phrase(key, second.key));
      if (second && third) this.phrases.add(phrase(key, second.key, third.key));
    }
    if (!this.areKept && terms.length <= SHORT_TEXT)
      for (const [index, one] of terms.entries())
        for (const [offset, two] of terms.slice(index + 1).entries())
          for (const three of terms.slice(index + offset + 2)) this.phrases.add(phrase(one.key, two.key, three.key));
    for (const line of text.split("\n")) if (/[\p{L}\p{N}\p{So}]/u.test(line)) this.lines.add(line.trim());
  }
}

type Term = Token & { key: string };

const termsIn = (tokens: Token[]) => tokens.filter((token): token is Term => token.key !== undefined);

const phrase = (...keys: string[]) => keys.sort().join(" ");

/** Cut between lines or words, so that a long text holds up nothing else. */
function piecesOf(text: string): string[] {
  const pieces = [];
  for (let start = 0; start < text.length; ) {
    const stretch = text.slice(start, start + PIECE_LENGTH);
    const cut = start + stretch.length < text.length && (stretch.lastIndexOf("\n") + 1 || stretch.lastIndexOf(" ") + 1);
    pieces.push(cut ? stretch.slice(0, cut) : stretch);
    start += cut || stretch.length;
  }
  return pieces;
}

/** What is to be erased. */
export type Wanted = {
  words: Words;
  /** The terms of what was named. */
  own: ReadonlySet<string>;
  /** Those that may each be the answer to a question about it. */
  answers: ReadonlySet<string>;
  /** The last of each text, which is mostly its point: "the safe word is orange". */
  points: ReadonlySet<string>;
  /** Those that look like names or codes only for being of another language. */
  foreign: ReadonlySet<string>;
  /** The terms that tell of it wherever they stand. */
  rare: ReadonlySet<string>;
};

export const rareTerms = ({ terms }: Words): string[] =>
  [...terms].flatMap(([key, word]) => (rarityOf(word) === "everyday" ? [] : key));

export type Erase = (text: string) => Promise<string>;

/**
 * Takes out lines, phrases and rare words, and these `everyday` ones too. What `kept` holds stays, since it has come
 * from somewhere else.
 */
export function createErase({ words, rare }: Wanted, kept: Words[], everyday?: ReadonlySet<string>): Erase {
  const isFree = (part: keyof Omit<Words, "add">, value: string) => !kept.some((each) => each[part].has(value));
  const alone = new Set([...rare, ...(everyday ?? [])].filter((key) => isFree("terms", key)));
  const spelt = [...alone].map((key) => words.terms.get(key) ?? key);
  const inner = spelt.filter((word) => word.length >= MIN_INNER_LENGTH && rarityOf(word) === "odd");
  const isInside = (word: string) => inner.length <= MAX_SOUGHT_INSIDE && inner.some((each) => word.includes(each));

  function eraseLine(line: string): string {
    const bare = line.trim();
    const isCopy = words.lines.has(bare) && isFree("lines", bare) && (everyday || /\s/.test(bare));
    return isCopy ? ERASED : line;
  }

  /** In a script with no spaces, one character amid others is part of some other word. */
  function wordAt(terms: Term[], index: number): Term[] {
    const term = terms[index] as Term;
    if (!IS_UNSPACED.test(term.word)) return [term];
    const run = terms
      .slice(Math.max(0, index - 1), index + 2)
      .filter(({ start, end }) => end >= term.start && start <= term.end);
    const known = run.filter(({ key }) => words.terms.has(key) && isFree("terms", key));
    return known.length > 1 || run.length === 1 ? known : [];
  }

  function erasePiece(piece: string): string {
    const text = piece.split("\n").map(eraseLine).join("\n");
    const tokens = tokensOf(text);
    const terms = termsIn(tokens);
    const chosen = new Set<Token>();
    for (const [index, term] of terms.entries()) {
      const { key, word, end } = term;
      const isKnown = words.terms.has(key);
      if (alone.has(key)) for (const each of wordAt(terms, index)) chosen.add(each);
      if (!isKnown && isInside(word) && isFree("terms", key)) chosen.add(term);
      // A title is cut wherever its room ends.
      const isStub = text[end] === "…" && word.length > 2 && spelt.some((each) => each.startsWith(word));
      if (isStub || (text[end] === "…" && chosen.has(terms[index - 1] as Token))) chosen.add(term);
      for (const run of isKnown ? [terms.slice(index, index + 2), terms.slice(index, index + 3)] : []) {
        const said = phrase(...run.map((each) => each.key));
        if (words.phrases.has(said) && isFree("phrases", said)) for (const each of run) chosen.add(each);
      }
    }
    return cutOut(text, tokens, chosen);
  }

  return async (text) => {
    const pieces = piecesOf(text);
    let erased = "";
    for (const piece of pieces) {
      erased += erasePiece(piece);
      if (piece.length > PIECE_LENGTH / 10) await breathe();
    }
    return erased;
  };
}
