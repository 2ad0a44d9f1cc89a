import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffCommits } from "../../core/forge/git-diff.ts";
import { linesOf } from "../../core/text.ts";
import { digestsOf, showInContext } from "../../features/code/diffs/diff.ts";
import { anchor } from "../../features/review/filter.ts";
import { follow } from "../../features/review/identity.ts";
import { intoParts } from "../../features/review/parts.ts";
import { fitSuggestion } from "../../features/review/suggestion.ts";
import { DocumentError } from "../../policies/document.ts";
import { parseRepoFile } from "../../policies/repo-file.ts";
import { Git } from "../support/github/git.ts";
import { anchorRefusal } from "../support/github/write-routes.ts";
import { createFolder } from "../support/product.ts";

const AWKWARD = [
  "",
  "}",
  "  return null;",
  "-- a/x",
  "++ b/x",
  "@@ -1 +1 @@",
  "diff --git a b",
  "\\ No newline",
  "a\rb",
  "a\u2028b",
];
const PATHS = ["a.ts", "b/a.ts", "with space/ü ñ.py", 'quo"te`.md', "app/[id]/-x.tsx"];

const line = fc.option(fc.constantFrom(...AWKWARD), { freq: 2, nil: undefined });
const edit = fc.record({ at: fc.nat(59), remove: fc.nat(3), add: fc.array(line, { maxLength: 4 }) });
const scenario = fc.record({
  path: fc.constantFrom(...PATHS),
  lines: fc.array(line, { minLength: 1, maxLength: 60, size: "max" }),
  edits: fc.array(edit, { minLength: 1, maxLength: 4 }),
  ending: fc.constantFrom("\n", "\r\n"),
  isOpenEnded: fc.boolean(),
  fate: fc.constantFrom("edited", "edited", "renamed", "added", "removed"),
  above: fc.integer({ min: 1, max: 30 }),
});

/** A file before and after, in which every line that is not awkward is unique. */
function versions({ lines, edits, ending, isOpenEnded }) {
  let serial = 0;
  const fill = (each) => each.map((text) => text ?? `${"  ".repeat(serial % 3)}const value = compute(${serial++});`);
  const before = fill(lines);
  const after = [...before];
  for (const { at, remove, add } of edits) after.splice(at % (after.length + 1), remove, ...fill(add));
  return { before, after, text: (each) => each.join(ending) + (isOpenEnded ? "" : ending) };
}

const claim = (path, start_line, line) => ({ path, start_line, line, severity: "high", title: "T", body: "B" });

function repository() {
  const git = new Git(join(createFolder(), "a.git"));
  const root = git.commit("refs/heads/root", { "README.md": "Read me.\n" });
  const commit = (parent, changes) => git.commit("refs/heads/work", changes, { parent });
  const sourcesAt = (sha) => async (path) => {
    const isThere = git.run("--literal-pathspecs", "ls-tree", sha, "--", path);
    return isThere ? linesOf(git.run("cat-file", "blob", `${sha}:${path}`)) : [];
  };
  return { git, root, commit, sourcesAt };
}

test("over diffs made by git, a finding is inline exactly where GitHub accepts it, and lines bear their numbers", async () => {
  const { git, root, commit, sourcesAt } = repository();
  const seen = { inline: 0, outside: 0 };
  await fc.assert(
    fc.asyncProperty(scenario, async (given) => {
      const { before, after, text } = versions(given);
      const path = given.fate === "renamed" ? `moved/${given.path}` : given.path;
      const base = given.fate === "added" ? root : commit(root, { [given.path]: text(before) });
      const head = commit(base, { [given.path]: null, ...(given.fate !== "removed" && { [path]: text(after) }) });
      const files = await diffCommits(git.folder, base, head);
      const onGitHub = { files: git.changedFiles(base, head) };
      const source = await sourcesAt(head)(path);

      for (let line = 1; line < after.length + 3; line++) {
        for (const start of [line, line - 1, line - 8].filter((each) => each > 0)) {
          const { isInline } = await anchor(claim(path, start, line), files, async () => source);
          const refusal = anchorRefusal(onGitHub, { path, line, start_line: start < line ? start : undefined });
          expect(isInline).toBe(refusal === undefined);
          seen[isInline ? "inline" : "outside"]++;
        }
      }
      const shown = files
        .filter((file) => file.path === path)
        .flatMap((file) => showInContext(file, { source }).split("\n"));
      const rows = shown.flatMap((row) => (/^\d/.test(row) ? [row.match(/^(\d+)\t[+ ](.*)$/s)] : []));
      expect(rows.map(([, , code]) => code)).toEqual(rows.map(([, number]) => source[number - 1]));
      expect(new Set(rows.map(([, number]) => number)).size).toBe(rows.length);
    }),
    { seed: 5, numRuns: 60 },
  );
  expect(Math.min(seen.inline, seen.outside)).toBeGreaterThan(500);
});

test("findings, and the memory of what was read, survive a rebase by git", async () => {
  const { git, root, commit, sourcesAt } = repository();
  let followed = 0;
  await fc.assert(
    fc.asyncProperty(scenario, async (given) => {
      const { before, after, text } = versions(given);
      const { path, above } = given;
      const top = ["// one", "// two", "// three", "// four"];
      const added = Array.from({ length: above }, (_, index) => AWKWARD[index % 3]);
      const base = commit(root, { [path]: text([...top, ...before]) });
      const head = commit(base, { [path]: text([...top, ...after]) });
      const main = commit(base, { [path]: text([...added, ...top, ...before]) });
      const tree = git.run("merge-tree", "--write-tree", main, head).trim();
      const rebased = git
        .run("-c", "user.name=a", "-c", "user.email=a@b.c", "commit-tree", tree, "-p", main, "-m", "a")
        .trim();
      const [was, now] = [await diffCommits(git.folder, base, head), await diffCommits(git.folder, main, rebased)];
      const [old, fresh] = [await sourcesAt(head)(path), await sourcesAt(rebased)(path)];
      expect(now.map(digestsOf)).toEqual(was.map(digestsOf));

      for (const [index, code] of old.entries()) {
        const finding = await anchor(claim(path, undefined, index + 1), was, async () => old);
        // Amid nothing but repeated lines, there is no telling one from the next.
        if (![code, ...finding.site.before, ...finding.site.after].some((each) => each.includes("compute"))) continue;
        expect(await follow(finding, now, async () => fresh)).toMatchObject({ path, line: index + 1 + above });
        if (code.includes("compute")) {
          expect((await follow(finding, [], async () => old.with(index, "mended();"))).isGone).toBe(true);
        }
        followed++;
      }
    }),
    { seed: 5, numRuns: 40 },
  );
  expect(followed).toBeGreaterThan(500);
});

test.each([
  ["  if (b) {", "  if (b) {"],
  ["if (b) {\n  log();", undefined],
  ["log();\nif (b) {", "  log();\n  if (b) {"],
  ["  if (b) {\r\n", "  if (b) {"],
  ["  if (a) {", undefined],
  ["  if (b) { stop(); }", undefined],
  ["  if (b) {\n    go();", undefined],
  ["  start();\n  if (b) {", undefined],
  ["\tif (b) {", undefined],
])("the suggestion %j is offered as %j", (code, offered) => {
  expect(fitSuggestion(code, ["  start();", "  if (a) {", "    go();", "  }"], [2, 2])).toBe(offered);
});

test("code that does not fit is shown with no button to apply it", async () => {
  const given = { ...claim("a.ts", 90, 90), body: "```suggestion\nx\n```", suggestion: "```ts\ny\n```" };
  expect(await anchor(given, [], async () => [])).toMatchObject({
    body: "```\nx\n```\n\n```\ny\n```",
    suggestion: undefined,
  });
});

test("related files share a part, and a file too large for one loses no line", () => {
  const shown = (path, rows) => ({
    path,
    text: [path, ...Array.from({ length: rows }, (_, i) => `row ${i} of it`)].join("\n"),
  });
  const parts = intoParts(
    [shown("README.md", 5), shown("a/pay.ts", 9), shown("b/big.ts", 50), shown("test/pay.test.ts", 9)],
    100,
  );
  expect(parts[0].map(({ path }) => path)).toEqual(["a/pay.ts", "test/pay.test.ts"]);
  expect(parts.flat().at(-1).path).toBe("README.md");
  expect(parts.flat().flatMap(({ text }) => text.match(/^row/gm))).toHaveLength(73);
});

test("a test stays with its code where the folder is split, or the two are named apart", () => {
  const shown = (path, words = "") => ({ path, text: `${path}\n${words}\n${"row of it\n".repeat(12)}` });
  const files = [
    ...["src/Cart.java", "src/Ledger.java", "src/tax_rate.rb"].map((path) => shown(path)),
    shown("test/CartIT.java"),
    shown("test/books.java", "new Ledger()"),
    shown("spec/money_spec.rb", "TaxRate.new"),
  ];
  expect(intoParts(files, 110).map((part) => part.map(({ path }) => path).join(" "))).toEqual([
    "src/Cart.java test/CartIT.java",
    "src/Ledger.java test/books.java",
    "src/tax_rate.rb spec/money_spec.rb",
  ]);
});

test.each(["approve: '*'", "block: { severity: low }", "max_parts: 32", "specialists: []"])(
  "a repository's own file cannot set %s",
  (setting) => expect(() => parseRepoFile(`reviews: { ${setting} }`)).toThrow(DocumentError),
);
