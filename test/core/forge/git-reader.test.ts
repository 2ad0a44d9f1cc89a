import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { runGit } from "../../../core/forge/git.ts";
import { readGitFolder } from "../../../core/forge/git-reader.ts";
import { links, makeOrigin } from "./origin.ts";

const ODD_PATHS = ["--output=x", ":(top)colon", "a b/ünï 文.txt", "app/[id]/page.ts", 'new\nline\t"quoted"'];
let origin;
let reader;

beforeEach(() => {
  origin = makeOrigin();
  reader = readGitFolder(join(origin.work, ".git"), links);
});

const search = (sha, query) => reader.search(sha, { limit: 10, ...query });
const pathsOf = (items) => items.map(({ path }) => path);
const refusal = (words) => ({ kind: "invalid", message: expect.stringContaining(words) });

test("lists, reads, searches and diffs odd paths, in a root commit", async () => {
  const sha = origin.commit(Object.fromEntries(ODD_PATHS.map((path) => [path, "x\r\nneedle\r\n"])));
  expect(await reader.files(sha)).toEqual(ODD_PATHS);
  for (const path of ODD_PATHS) {
    expect(await reader.read(sha, path)).toBe("x\r\nneedle\r\n");
    expect(await search(sha, { pattern: "needle", path })).toEqual([{ path, line: 2, text: "needle" }]);
    expect(await reader.commits(sha, { path, limit: 5 })).toHaveLength(1);
  }
  const patch = "@@ -0,0 +1,2 @@\n+x\r\n+needle\r";
  expect((await reader.commit(sha)).files).toEqual(ODD_PATHS.map((path) => ({ path, status: "added", patch })));
});

test("reads only text files of the commit", async () => {
  symlinkSync("../outside", join(origin.work, "link"));
  const sha = origin.commit({ "src/a.ts": "a", empty: "", "a.png": "\0\x01", huge: "x".repeat(6e6) });
  const paths = ["./src/a.ts", "/src/a.ts", "empty", "link", "nope", "../origin/src/a.ts", "src/*"];
  const texts = await Promise.all(paths.map((path) => reader.read(sha, path)));
  expect(texts).toEqual(["a", "a", "", "../outside", undefined, undefined, undefined]);
  const reasons = { "src/": "folder", ".": "folder", "a.png": "binary", huge: "5 MB", "a\0": "NUL" };
  for (const [path, words] of Object.entries(reasons)) {
    await expect(reader.read(sha, path)).rejects.toMatchObject(refusal(words));
  }
});

test("reads many files at once, whatever their bytes", async () => {
  const texts = { a: "é文\n", "same/a": "é文\n", empty: "", z: "z" };
  const sha = origin.commit({ ...texts, binary: "\0", latin: Buffer.from("Köln", "latin1") });
  const read = await reader.readAll(sha, [...Object.keys(texts), "binary", "latin", "missing"]);
  expect(Object.fromEntries(read)).toEqual({ ...texts, latin: "K\uFFFDln" });
});

test("a submodule is no file", async () => {
  const pinned = origin.commit({ a: "a" });
  origin.git("update-index", "--add", "--cacheinfo", `160000,${pinned},vendor`);
  origin.git("commit", "-qm", "Pin");
  const sha = origin.git("rev-parse", "HEAD");
  expect(await reader.files(sha)).toEqual(["a"]);
  await expect(reader.read(sha, "vendor")).rejects.toMatchObject(refusal(`submodule, at commit ${pinned}`));
});

test("searches by folder, glob and case, and skips binaries", async () => {
  const sha = origin.commit({ "a.md": "Élan 1", "b.bin": "\0Élan", "src/a.ts": "Élan --x", "src/deep/b.ts": "élan" });
  const found = async (query) => pathsOf(await search(sha, { pattern: "élan", ignoreCase: true, ...query }));
  expect(await found({ path: "." })).toEqual(["a.md", "src/a.ts", "src/deep/b.ts"]);
  for (const path of ["src", "src/", "*.ts", "src/**/*.ts"]) {
    expect(await found({ path })).toEqual(["src/a.ts", "src/deep/b.ts"]);
  }
  expect(await found({ path: "{*.md,src/{deep,wide}}" })).toEqual(["a.md", "src/deep/b.ts"]);
  expect(await found({ path: "*.{ts,md}", exclude: "deep" })).toEqual(["a.md", "src/a.ts"]);
  expect(await found({ exclude: "*.ts" })).toEqual(["a.md"]);
  expect(await found({ path: "*/deep" })).toEqual(["src/deep/b.ts"]);
  await expect(found({ path: "{a,b}".repeat(30) })).rejects.toMatchObject(refusal("at most 100"));
  expect(await found({ path: "src/*.ts" })).toEqual(["src/a.ts"]);
  expect(await found({ ignoreCase: false })).toEqual(["src/deep/b.ts"]);
  expect(await found({ pattern: "(no|lan)[[:space:]]\\d+" })).toEqual(["a.md"]);
  expect(await found({ pattern: "--x" })).toEqual(["src/a.ts"]);
  expect(await found({ pattern: "absent" })).toEqual([]);
  await expect(found({ pattern: "call(" })).rejects.toMatchObject(refusal("not a regular expression: missing"));
});

test("a flood of matches gives the first few, shortened, or asks for less", async () => {
  const sha = origin.commit({ flood: `${"x".repeat(100_000)}\n`.repeat(100) });
  const matches = await search(sha, { pattern: "x", limit: 2 });
  expect(matches).toEqual([1, 2].map((line) => ({ path: "flood", line, text: `${"x".repeat(500)}…` })));
  await expect(search(sha, { pattern: "x", limit: 100 })).rejects.toMatchObject(refusal("too large"));
});

test("finds commits by words, author and path", async () => {
  const first = origin.commit({ a: "1" }, "Fix [the] parser\n\nIt lost text.", "--date=2024-05-06T07:08:09Z");
  const second = origin.commit({ b: "1" }, "Fix the docs", "--author=Grace <grace@example.com>");
  const found = async (query) => (await reader.commits(second, { limit: 5, ...query })).map(({ sha }) => sha);
  expect(await found({ words: "fix" })).toEqual([second, first]);
  expect(await found({ words: "lost [the]" })).toEqual([first]);
  expect(await found({ author: "grace" })).toEqual([second]);
  expect(await found({ words: "--all" })).toEqual([]);
  expect(await reader.commits(second, { path: "a", limit: 1 })).toEqual([
    {
      sha: first,
      author: "Ada",
      date: new Date("2024-05-06T07:08:09Z"),
      message: "Fix [the] parser\n\nIt lost text.",
      url: `commit:${first}`,
    },
  ]);
});

test("gives each changed file its own patch", async () => {
  const body = "1\n2\n3\n4\n5\n6\n7\n8\n";
  origin.commit({ a: "old\n", b: "\0a", c: "gone\n", d: body, e: "same\n", f: "mode\n", z: "z\n" });
  rmSync(join(origin.work, "a"));
  symlinkSync("z", join(origin.work, "a"));
  chmodSync(join(origin.work, "f"), 0o755);
  const moved = { d: null, d2: `${body}9\n`, e: null, e2: "same\n" };
  const sha = origin.commit({ b: "\0b", c: null, ...moved, g: "x\n".repeat(1e6), z: "\rdiff --git a/x b/x\n" });
  expect((await reader.commit(sha)).files).toEqual([
    { path: "a", status: "modified", patch: expect.stringMatching(/^@@.*\n-old\n@@.*\n\+z\n/) },
    { path: "b", status: "modified" },
    { path: "c", status: "removed", patch: "@@ -1 +0,0 @@\n-gone" },
    { path: "d2", previousPath: "d", status: "renamed", patch: "@@ -6,3 +6,4 @@\n 6\n 7\n 8\n+9" },
    { path: "e2", previousPath: "e", status: "renamed" },
    { path: "f", status: "modified" },
    { path: "g", status: "added", isTooLarge: true },
    { path: "z", status: "modified", patch: "@@ -1 +1 @@\n-z\n+\rdiff --git a/x b/x" },
  ]);
});

test("a merge shows what it brought in, and an empty commit nothing", async () => {
  expect((await reader.commit(origin.commit({}))).files).toEqual([]);
  origin.git("checkout", "-qb", "side");
  origin.commit({ side: "1" });
  origin.git("checkout", "-q", "main");
  origin.commit({ main: "1" });
  origin.git("merge", "-qm", "Merge", "side");
  expect(pathsOf((await reader.commit(origin.git("rev-parse", "HEAD"))).files)).toEqual(["side"]);
});

test("stops a command that outlasts its time", async () => {
  const waitsForInput = ["cat-file", "--batch"];
  expect((await runGit(join(origin.work, ".git"), waitsForInput, { timeoutMs: 50 })).code).toBe("too_slow");
});
