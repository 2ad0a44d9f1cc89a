import fc from "fast-check";
import { expect, test } from "vitest";
import { meetsAny, pathsAmong, rulesAbout } from "../../core/policy/matching.ts";
import { leaveOut } from "../../features/code/diffs/skip.ts";
import { matches } from "../../policies/rules.ts";

const subject = { channel: "github", place: [], actor: [], thread: "issue", event: "message", text: "" };
const numbered = (count, each) => Array.from({ length: count }, (_, at) => each(at));
const letters = numbered(20_000, (at) => (((at * at) % 65_521) % 2 ? "a" : "b")).join("");
const paths = numbered(1000, (at) => `src/page${at}/index.ts`);
const globs = numbered(1000, (at) => `**/docs${at}/*.md`);
const files = paths.map((path) => ({ path, patch: "@@" }));

test("a condition is met just where it matches", async () => {
  const some = (...values) => fc.subarray(values, { minLength: 1 });
  const fields = { event: some("message", "edit"), label: some("b*", "x"), path: some("*.ts", "docs/") };
  const when = fc.record({ ...fields, text: some("CRASH", "/^a/", "/OK/i") }, { requiredKeys: [] });
  const seen = { labels: some("bug", "y"), paths: some("a.ts", "b.md"), text: fc.constantFrom("a crash", "ok", "") };
  await fc.assert(
    fc.asyncProperty(fc.array(when, { maxLength: 3 }), fc.record(seen, { requiredKeys: [] }), async (all, more) => {
      const given = { ...subject, ...more };
      expect(await meetsAny(all, given)).toBe(all.some((each) => matches(each, given)));
    }),
    { seed: 1, numRuns: 500 },
  );
});

const slow = [{ text: ["/[AB]*a[ab]{200}\\d/i", "/z/"] }];
const ignores = (when, more) => meetsAny(when, { ...subject, ...more });

test.each([
  ["a slow expression that is met", () => ignores(slow, { text: `${letters}${"a".repeat(201)}1` }), true],
  ["one that is not", () => ignores(slow, { text: letters }), false],
  ["many words", () => ignores([{ text: globs }], { text: "Ж".repeat(60_000) }), false],
  ["a condition's globs", () => ignores([{ path: globs }], { paths }), false],
  ["files to skip", () => pathsAmong([...globs, "src/page7/"], paths), new Set([paths[7]])],
  ["rules for paths", () => rulesAbout([{ path: globs }, { path: ["*.ts"] }], paths), [{ path: ["*.ts"] }]],
  [
    "lines of .gitattributes",
    async () =>
      (
        await leaveOut(
          files,
          ["*.ts", ...globs].map((glob) => `${glob} linguist-generated`),
        )
      ).kept,
    [],
  ],
])("other work goes on during %s", async (_, work, result) => {
  let hasTurned = false;
  setImmediate(() => {
    hasTurned = true;
  });
  expect([await work(), hasTurned]).toEqual([result, true]);
});
