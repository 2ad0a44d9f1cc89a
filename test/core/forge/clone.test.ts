import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { openClone } from "../../../core/forge/clone.ts";
import { CREDENTIAL, links, serveOrigin, TOKEN } from "./origin.ts";

let origin;
let folder;
let first;
const open = () => openClone({ folder, links, remote: async () => ({ url: origin.url, token: TOKEN }) });
const inFolder = (path) => join(folder, path);

beforeEach(async () => {
  origin = await serveOrigin();
  folder = join(origin.home, "cache", "clone");
  first = origin.commit({ "a.txt": "one\n" });
});
afterEach(() => vi.unstubAllEnvs());

function commitAside(ref) {
  origin.git("checkout", "-q", "--detach");
  const sha = origin.commit({ "aside.txt": ref });
  origin.git("update-ref", ref, sha);
  origin.git("checkout", "-q", "main");
  return sha;
}

test("resolves the default branch, branches, tags, pull requests and short shas", async () => {
  const [branch, pull, other] = ["refs/heads/fix/é", "refs/pull/7/head", "refs/heads/other"].map(commitAside);
  origin.git("tag", "-am", "Release", "20240101", branch);
  const clone = open();
  const refs = [undefined, "main", "fix/é", "20240101", "pull/7/head", other.slice(0, 7)];
  expect(await Promise.all(refs.map((ref) => clone.resolve(ref)))).toEqual([first, first, branch, branch, pull, other]);
});

test("fetches a sha at its first use, and never again", async () => {
  const sha = commitAside("refs/pull/1/head");
  expect(await open().read(sha, "aside.txt")).toBe("refs/pull/1/head");
  origin.status = 500;
  expect(await open().files(first)).toEqual(["a.txt"]);
  expect(await open().resolve(sha.slice(0, 8))).toBe(sha);
});

test("shares a fetch among callers, then follows a force-push and keeps the old commit", async () => {
  await open().resolve("main");
  origin.requests = 0;
  await open().resolve("main");
  const perFetch = origin.requests;
  const clone = open();
  await Promise.all([1, 2, 3].map(() => clone.resolve("main")));
  expect(origin.requests).toBe(2 * perFetch);

  const rewritten = origin.commit({ "a.txt": "two\n" }, "Rewrite", "--amend");
  await expect.poll(() => clone.resolve("main")).toBe(rewritten);
  expect(await clone.read(first, "a.txt")).toBe("one\n");
});

test("clones that know nothing of each other share one folder", async () => {
  for (const round of [1, 2, 3]) {
    const sha = origin.commit({ "a.txt": `${round}` });
    expect(await Promise.all([1, 2, 3, 4, 5].map(() => open().resolve("main")))).toEqual(Array(5).fill(sha));
  }
  origin.git("--git-dir", folder, "rev-list", "--objects", "--all", "--quiet");
});

test("recovers from a half-made folder, stale locks and a removed folder", async () => {
  mkdirSync(inFolder("objects/pack"), { recursive: true });
  for (const path of ["HEAD", "HEAD.lock", "config.lock", "packed-refs.lock", "objects/pack/tmp_pack_old"]) {
    writeFileSync(inFolder(path), "");
    utimesSync(inFolder(path), 0, 0);
  }
  expect(await open().resolve("main")).toBe(first);
  expect(existsSync(inFolder("objects/pack/tmp_pack_old"))).toBe(false);

  for (const ref of readdirSync(inFolder("refs"))) writeFileSync(inFolder(`refs/${ref}.lock`), "");
  const second = origin.commit({ "a.txt": "two\n" });
  const clone = open();
  expect(await clone.resolve("main")).toBe(second);

  rmSync(folder, { recursive: true });
  expect(await clone.read(second, "a.txt")).toBe("two\n");
});

test("a fetch that is cut short leaves no commit without its files", async () => {
  const text = randomBytes(300_000).toString("hex");
  const sha = origin.commit({ "large.txt": text });
  const clone = open();
  origin.cutsPacks = true;
  await expect(clone.resolve(sha)).rejects.toMatchObject({ kind: "unreachable" });
  origin.cutsPacks = false;
  expect(await clone.read(sha, "large.txt")).toBe(text);
});

test("joins packs as they pile up", async () => {
  for (let round = 0; round < 22; round++) await open().resolve(origin.commit({ "a.txt": `${round}` }));
  expect(readdirSync(inFolder("objects/pack")).filter((name) => name.endsWith(".pack")).length).toBeLessThan(10);
  expect(await open().read(first, "a.txt")).toBe("one\n");
});

test("keeps the token off the disk and out of git's arguments", async () => {
  const bin = join(origin.home, "bin");
  mkdirSync(bin);
  const spy = `#!/bin/sh\necho "$@" >> '${origin.home}/arguments'\nPATH='${process.env.PATH}' exec git "$@"\n`;
  writeFileSync(join(bin, "git"), spy, { mode: 0o755 });
  vi.stubEnv("PATH", bin);
  await open().resolve();

  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = [join(origin.home, "arguments"), ...files.map((file) => join(file.parentPath, file.name))];
  const written = paths.map((path) => readFileSync(path, "latin1")).join();
  expect(written).toContain("fetch");
  expect(written).not.toMatch(new RegExp(`${TOKEN}|${CREDENTIAL}`));
});

test("ignores the user's git settings", async () => {
  const settings = join(origin.home, ".gitconfig");
  writeFileSync(settings, `[url "${origin.home}/nowhere"]\ninsteadOf = ${origin.url}\n`);
  vi.stubEnv("HOME", origin.home);
  vi.stubEnv("GIT_CONFIG_GLOBAL", settings);
  expect(await open().resolve()).toBe(first);
});

test.each(["--upload-pack=false", "main:refs/heads/x", "+main", "refs/*", "main~1", "a..b", "a b", "a\0", "/a"])(
  "refuses the ref %j without asking the server",
  async (ref) => {
    await expect(open().resolve(ref)).rejects.toMatchObject({ kind: "invalid" });
    await expect(open().files(ref)).rejects.toMatchObject({ kind: "invalid" });
    expect(origin.requests).toBe(0);
  },
);

test.each(["nope", "pull/9/head", "abcdef1", "f".repeat(40)])("says that there is no %s", async (ref) => {
  await expect(open().resolve(ref)).rejects.toMatchObject({ kind: "not_found", message: expect.stringContaining(ref) });
});

test("says that a repository is empty", async () => {
  origin.git("update-ref", "-d", "refs/heads/main");
  await expect(open().resolve()).rejects.toThrow("The repository is empty.");
});

test.each([
  [401, "authentication"],
  [403, "permission"],
  [404, "not_found"],
  [429, "rate_limit"],
  [503, "unreachable"],
])("a %i is told as %s, and is not remembered", async (status, kind) => {
  const clone = open();
  origin.status = status;
  await expect(clone.resolve()).rejects.toMatchObject({ name: "OutsideError", kind });
  origin.status = 200;
  expect(await clone.resolve()).toBe(first);
});
