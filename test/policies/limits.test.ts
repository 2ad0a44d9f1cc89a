import fc from "fast-check";
import { expect, test } from "vitest";
import { documents } from "../../bench/inputs/documents.ts";
import { matchesName, matchesPath } from "../../policies/patterns.ts";
import { parseRepoFile } from "../../policies/repo-file.ts";
import { parsePolicy } from "../../policies/schema.ts";

const named = Object.fromEntries(documents);

test.each([
  ["20,000 keys", "the file has more than 10000 lines"],
  ["4,900 keys", 'line 1, column 1: there is no key "k0"'],
  ["deep brackets", "nested more than 32 deep"],
  ["deep dashes", "nested more than 32 deep"],
  ["deep indents", "nested more than 32 deep"],
  ["deep keys", "nested more than 32 deep"],
  ["commas", "Unexpected , in flow sequence"],
  ["bad escapes", "line 1, column 9: Invalid escape sequence"],
  ["aliases", "more than 500 aliases"],
  ["aliases of aliases", "more than 10000 keys and values"],
  ["merges of merges", "more than 10000 keys and values"],
  ["9,000 expressions", "or the file has too many"],
  ["wide ranges", "or the file has too many"],
])("a file of %s is refused with its cause", (name, cause) => {
  expect(() => parseRepoFile(named[name])).toThrow(cause);
});

test.each([
  ["setup: a\nchecks: b\nsetup: c", "line 3, column 1: this key is written twice"],
  ["setup: {{ command }}", "Put a value that starts with { or [ in quotes"],
  ["setup: a\n---\nsetup: b", "line 2, column 1: a second document"],
  ["ignore: &all [*all]", "counting each alias"],
])("%j is refused", (source, cause) => {
  expect(() => parseRepoFile(source)).toThrow(cause);
});

test("a large file within the limits is read whole, and an alias may be used often", () => {
  expect(parseRepoFile(named["9,000 words"]).ignore.flatMap(({ text }) => text)).toHaveLength(9000);
  const { skip } = parseRepoFile(`reviews: { skip: [&a x${", *a".repeat(300)}] }`).reviews;
  expect(skip).toEqual(Array(301).fill("x"));
});

test("a stored policy opens though it is past the limits on a new one", () => {
  const rule = (_, at) => `  - { name: r${at}, do: ignore, when: { text: ["/a{100}/"${", b".repeat(200)}] } }\n`;
  const source = `${"#\n".repeat(11_000)}rules:\n${Array.from({ length: 60 }, rule).join("")}`;
  expect(parsePolicy(source).rules).toHaveLength(60);
  expect(() => parsePolicy(source, { roles: [], tools: [] })).toThrow("more than 10000 lines");
});

test("names and paths match as the expressions that they stand for", () => {
  const of = (...units) =>
    fc.array(fc.constantFrom(...units), { minLength: 1, maxLength: 6 }).map((all) => all.join(""));
  const parts = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  fc.assert(
    fc.property(of("a", "B", "/a", "*", "**/a", "?"), of("a", "b", "B", "/"), (pattern, value) => {
      const name = pattern.replaceAll("?", "\\?").replaceAll("*", ".*");
      expect(matchesName([pattern], [value])).toBe(new RegExp(`^${name}$`, "i").test(value));
      const glob = pattern.replace(/^\//, "").replace(/\*\*\/?|[*?]/g, (part) => parts[part]);
      const path = new RegExp(`^${pattern.includes("/") ? "" : "(?:.*/)?"}${glob}$`);
      expect(matchesPath([pattern], [value])).toBe(path.test(value));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
