import { Composer, CST, type Document, isAlias, isCollection, isPair, isScalar, Lexer, type Node, Parser } from "yaml";
import { TWO_WAYS, twoWays } from "./numbers.ts";

// The library takes quadratic time over a wide map, recurses over a deep one, and copies what an alias names.

const MAX_LINES = 10_000;
const MAX_DEPTH = 32;
const MAX_ALIASES = 500;
const MAX_VALUES = 10_000;
/** Brackets, commas, dashes and the like are parts too. */
const MAX_PARTS = 3 * MAX_VALUES;
/** Its aliases were held to a hundredfold. */
const MAX_STORED_VALUES = 10_000_000;
const NO_PARTS = ["space", "newline", "comment", "scalar"];

const TOO_DEEP = `this is nested more than ${MAX_DEPTH} deep`;
const TOO_MANY = `the file has more than ${MAX_VALUES} keys and values, counting each alias as what it stands for`;

type Reading = {
  onNewLine: (offset: number) => void;
  fail: (offset: number, message: string) => never;
  /** What a release has stored is read whatever its size. */
  isStored?: boolean;
};

export function readYaml(source: string, reading: Reading): Document {
  if (!reading.isStored && source.replace(/\n$/, "").split("\n", MAX_LINES + 1).length > MAX_LINES)
    reading.fail(0, `the file has more than ${MAX_LINES} lines`);
  const composer = new Composer({ merge: true, uniqueKeys: false });
  // Its own handler makes an Error of each fault, and one line can hold a hundred thousand.
  const report = composer["onError"] as (...fault: unknown[]) => void;
  let faults = 0;
  composer["onError"] = (...fault: unknown[]) => !fault[3] && faults++ === 0 && report(...fault);
  const [document, second] = composer.compose(tokensOf(source, reading), true, source.length);
  const [error] = document?.errors ?? [];
  if (!document || error) reading.fail(error?.pos[0] ?? 0, error?.message ?? "this is not YAML");
  if (second) reading.fail(second.range[0], "a second document begins here. Write only one");
  measure(document.contents, reading);
  return document;
}

function* tokensOf(source: string, { onNewLine, fail, isStored }: Reading): Generator<CST.Token> {
  const parser = new Parser(onNewLine);
  let parts = 0;
  onNewLine(0);
  for (const lexeme of new Lexer().lex(source)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === "error")
        fail(token.offset, token.source ? `${token.message}: ${JSON.stringify(token.source)}` : token.message);
      yield token;
    }
    if (isStored) continue;
    // Its stack also holds the document, and the value that is being read.
    if (parser.stack.length > MAX_DEPTH + 2) fail(parser.offset, TOO_DEEP);
    if (!NO_PARTS.includes(CST.tokenType(lexeme) ?? "") && ++parts > MAX_PARTS) fail(parser.offset, TOO_MANY);
  }
  yield* parser.end();
}

/** YAML ends a value in braces at its first comma, and takes a ceiling of `300.000` for 300. */
function misreadNumber(key: Node | null, value: Node | null): string | undefined {
  if (!isScalar(key)) return;
  if (!value && /^\d{3}(?:\.\d+)?$/.test(key.source ?? "")) return "write this number with no commas";
  const digits = isScalar(value) && /(?:tokens|usd)$/.test(String(key.value)) ? (value.source ?? "") : "";
  if (TWO_WAYS.test(digits) && digits.endsWith("0")) return `${digits} ${twoWays(digits)}`;
}

function measure(contents: Node | null, { fail, isStored }: Reading): void {
  const sizes = new Map<string, number>();
  let [values, aliases] = [0, 0];
  function visit(node: Node | null): void {
    if (!node) return;
    const [before, offset] = [values, node.range?.[0] ?? 0];
    if (node.anchor) sizes.set(node.anchor, Number.POSITIVE_INFINITY);
    values += isAlias(node) ? (sizes.get(node.source) ?? 1) : 1;
    if (values > (isStored ? MAX_STORED_VALUES : MAX_VALUES)) fail(offset, TOO_MANY);
    if (isAlias(node) && ++aliases > MAX_ALIASES && !isStored)
      fail(offset, `the file has more than ${MAX_ALIASES} aliases`);
    const keys = new Set<unknown>();
    for (const item of isCollection(node) ? node.items : []) {
      const [key, value] = (isPair(item) ? [item.key, item.value] : [null, item]) as [Node | null, Node | null];
      const at = key?.range?.[0] ?? offset;
      if (isCollection(key) && !isStored) fail(at, "a key must be text. Put a value that starts with { or [ in quotes");
      const misread = !isStored && misreadNumber(key, value);
      if (misread) fail(at, misread);
      if (isScalar(key) && keys.has(key.value)) fail(at, "this key is written twice. Map keys must be unique");
      if (isScalar(key)) keys.add(key.value);
      visit(key);
      visit(value);
    }
    if (node.anchor) sizes.set(node.anchor, values - before);
  }
  visit(contents);
}
