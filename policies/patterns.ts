import { RE2JS } from "re2js";
import { z } from "zod";

const MAX_PATTERN_LENGTH = 500;
const MAX_CACHED = 5000;

type Kind = "name" | "path" | "text";

const EXPRESSION = /^\/(.+)\/(i?)$/s;

const GLOB_PARTS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/** All but plain words run on RE2, whose time is linear in the text, so none can hang the process. */
function compile(kind: Kind, pattern: string): RE2JS {
  const expression = kind === "text" ? EXPRESSION.exec(pattern) : undefined;
  if (expression) return RE2JS.compile(expression[1] ?? "", expression[2] ? RE2JS.CASE_INSENSITIVE : 0);
  if (kind === "name")
    return RE2JS.compile(
      `(?is)^${pattern
        .split("*")
        .map((part) => RE2JS.quote(part))
        .join(".*")}$`,
    );
  const glob = pattern.replace(/^\.?\//, "").replace(/\/$/, "/**");
  const body = glob.replace(/\*\*\/?|[*?]|[^*?]+/g, (part) => GLOB_PARTS[part] ?? RE2JS.quote(part));
  // As in .gitignore, a pattern with no slash matches in every folder.
  return RE2JS.compile(`(?s)^${pattern.includes("/") ? "" : "(?:.*/)?"}${body}$`);
}

function matcher(kind: Kind) {
  const tests = remembering((pattern) => {
    const words = pattern.toLowerCase();
    if (kind === "text" && !EXPRESSION.test(pattern)) return (value: string) => value.toLowerCase().includes(words);
    const expression = compile(kind, pattern);
    const test = (value: string) => expression.test(value);
    // The same few names come by again and again.
    return kind === "name" ? remembering(test) : test;
  });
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
export const matchesName = matcher("name");
/** `*` stays within a folder, and `**` crosses them. */
export const matchesPath = matcher("path");
/** Words to find in any case, or a `/regular expression/`. */
export const matchesText = matcher("text");

/** One value or a list of them, read as a list. */
export const oneOrMore = <Item>(item: z.ZodType<Item>) =>
  z.union([item.transform((one) => [one]), z.array(item).min(1).max(500)]);

const pattern = z.string().min(1).max(MAX_PATTERN_LENGTH);

export const names = oneOrMore(pattern);

export const paths = oneOrMore(
  pattern.refine((glob) => !/\{.*,.*\}/.test(glob), "write {a,b} as a list of two patterns"),
);

/** Without its Channel, a pattern for a repository could be met by a chat that someone named to look like one. */
export const channelled = pattern.regex(
  /^(?:\*$|[a-z][\w-]*:.)/,
  "start it with its Channel, as in github:acme/api, slack:#general or github:ada",
);

export const texts = oneOrMore(
  pattern.superRefine((text, context) => {
    if (!EXPRESSION.test(text)) return;
    try {
      if (compile("text", text).programSize() > 2000) context.addIssue("this regular expression repeats too much");
    } catch (error) {
      context.addIssue(`${(error as Error).message} (look-arounds and back-references are not supported)`);
    }
  }),
);
