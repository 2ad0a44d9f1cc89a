import { RE2JS } from "re2js";
import { z } from "zod";

const MAX_PATTERN_LENGTH = 500;
const MAX_EXPRESSIONS_SIZE = 4000;
/** To ignore case, RE2 visits each letter of a range. */
const WIDE_RANGE = /-(?:\\x\{|[^\0-\u07ff])/g;
const WIDE_RANGE_SIZE = 200;
const MAX_CACHED = 5000;

type Test = (value: string) => boolean;

const EXPRESSION = /^\/(.+)\/(i?)$/s;

const GLOB_PARTS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/** Whether it is these pieces in order, with anything between them. */
function isMadeOf(pieces: string[], value: string): boolean {
  const [first = "", last = ""] = [pieces[0], pieces.at(-1)];
  if (pieces.length === 1) return value === first;
  if (!value.startsWith(first) || !value.endsWith(last)) return false;
  let at = first.length;
  for (const piece of pieces.slice(1, -1)) {
    at = value.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return at <= value.length - last.length;
}

function nameTest(pattern: string): Test {
  const pieces = pattern.toLowerCase().split(/\*+/);
  return (name) => isMadeOf(pieces, name.toLowerCase());
}

/** RE2's time is linear in the text, but it is slow to start, so it is asked only of a path that has the right words. */
function pathTest(pattern: string): Test {
  const glob = pattern.replace(/^\.?\//, "").replace(/\/$/, "/**");
  // As in .gitignore, a pattern with no slash matches in every folder.
  const whole = pattern.includes("/") ? glob : `**/${glob}`;
  const pieces = whole.split(/(?:\*\*\/?|[*?])+/);
  const body = whole.replace(/\*\*\/?|[*?]|[^*?]+/g, (part) => GLOB_PARTS[part] ?? RE2JS.quote(part));
  let expression: RE2JS | undefined;
  return (path) => isMadeOf(pieces, path) && (expression ??= RE2JS.compile(`(?s)^${body}$`)).test(path);
}

function compile(pattern: string): RE2JS | undefined {
  const [, source, flag] = EXPRESSION.exec(pattern) ?? [];
  return source ? RE2JS.compile(source, flag ? RE2JS.CASE_INSENSITIVE : 0) : undefined;
}

const compiled = remembering(compile);

export const expressionIn = (pattern: string) => (EXPRESSION.test(pattern) ? compiled(pattern) : undefined);

function textTest(pattern: string): Test {
  const [expression, words] = [expressionIn(pattern), pattern.toLowerCase()];
  return (text) => (expression ? expression.test(text) : text.toLowerCase().includes(words));
}

function matcher(testOf: (pattern: string) => Test) {
  const tests = remembering(testOf);
  return (patterns: readonly string[], values: readonly string[]): boolean =>
    patterns.some((pattern) => values.some(tests(pattern)));
}

function remembering<Value>(compute: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>();
  return (key) => {
    if (known.size > MAX_CACHED) known.clear();
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}

/** `*` stands for anything, and case is ignored. */
export const matchesName = matcher(nameTest);
/** `*` stays within a folder, and `**` crosses them. */
export const matchesPath = matcher(pathTest);
/** Words to find in any case, or a `/regular expression/`. */
export const matchesText = matcher(textTest);

/** One value or a list of them, read as a list. */
export const oneOrMore = <Item>(item: z.ZodType<Item>) =>
  z.union([item.transform((one) => [one]), z.array(item).min(1).max(500)]);

const pattern = z.string().min(1).max(MAX_PATTERN_LENGTH);

export const names = oneOrMore(pattern);

export const paths = oneOrMore(
  pattern.refine((glob) => !isMadeOf(["", "{", ",", "}", ""], glob), "write {a,b} as a list of two patterns"),
);

/** Without its Channel, a pattern for a repository could be met by a chat that someone named to look like one. */
export const patternWithChannel = pattern.regex(
  /^(?:\*$|[a-z][\w-]*:.)/,
  "start it with its Channel, as in github:acme/api, slack:#general or github:ada",
);

export const texts = oneOrMore(pattern);

/** Says what is wrong with each text of one file, in turn. Its regular expressions share one allowance. */
export function createTextCheck(isStored = false): (text: string) => string | undefined {
  let room = isStored ? Number.POSITIVE_INFINITY : MAX_EXPRESSIONS_SIZE;
  return (text) => {
    if (room < 0 || !EXPRESSION.test(text)) return;
    if (/\/i$|\(\?\w*i/.test(text)) room -= WIDE_RANGE_SIZE * (text.match(WIDE_RANGE)?.length ?? 0);
    try {
      if (room >= 0) room -= compile(text)?.programSize() ?? 0;
    } catch (error) {
      room -= text.length;
      return `${(error as Error).message} (look-arounds and back-references are not supported)`;
    }
    if (room >= 0) return;
    return `this regular expression repeats too much, or the file has too many. Written out, they may have about ${MAX_EXPRESSIONS_SIZE} characters in all`;
  };
}
