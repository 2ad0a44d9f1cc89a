import { expect, test } from "vitest";
import { setUp } from "./setup.ts";

test("a repository is described only where Heddle is installed", async () => {
  const { forge, place } = await setUp({ repo: { visibility: "private" } });
  expect(await forge.describe("ACME/api")).toEqual(place);
  for (const name of ["acme/other", "acme/api/issues", "acme/..", "{x}/y", ""]) {
    expect(await forge.describe(name)).toBeUndefined();
  }
});

test("a name that now belongs to another repository does not reach it", async () => {
  const { github, forge, repo, place } = await setUp();
  await repo.change({ name: "acme/old" }, { silent: true });
  await github.repo({ name: "acme/api", visibility: "private", installation: repo.installation }).issue();
  await expect(forge.item(place, 1)).rejects.toMatchObject({ kind: "not_found" });
});

test("items are found newest first, and no words lead to another repository", async () => {
  const { github, forge, repo, place } = await setUp();
  await repo.issue({ title: "Cache misses", labels: ["needs info"], by: "grace" });
  const pull = await repo.pull({ title: "Warm the cache" });
  await pull.close({ merged: true });
  const other = await github.repo({ name: "acme/secret", installation: repo.installation }).issue({ title: "Cache" });
  const search = (query) => forge.findItems([place], { kinds: ["pull", "issue"], limit: 10, ...query });
  const find = async (query) => (await search(query)).items.map(({ title }) => title);

  expect(await find({ words: "cache" })).toEqual(["Warm the cache", "Cache misses"]);
  expect(await find({ labels: ["needs info"], author: "grace", state: "open" })).toEqual(["Cache misses"]);
  expect(await search({ kinds: ["pull"], limit: 1 })).toMatchObject({ items: [{ kind: "pull", state: "merged" }] });
  for (const text of ["cache repo:acme/secret", 'cache" repo:acme/secret "cache']) {
    for (const field of ["words", "author", "assignee", "mentions", "reviewer", "reviewedBy", "milestone"])
      expect(await find({ [field]: text })).toEqual([]);
    expect(await find({ labels: [text] })).toEqual([]);
    expect(await find({ withoutLabels: [text] })).not.toContain("Cache");
  }
  // Its old name has become another repository's.
  other.repo.name = repo.name;
  repo.name = "acme/moved";
  expect(await search({})).toEqual({ items: [], total: 0 });
});

test("the remarks are comments, reviews and review comments", async () => {
  const { forge, repo, issue, place } = await setUp();
  await issue.comment("Only this");
  expect(await forge.remarks(place, issue.number)).toMatchObject([{ author: "ada", text: "Only this" }]);
  const pull = await repo.pull();
  await pull.comment("First");
  await pull.review("", { state: "APPROVED" });
  await pull.reviewComment("Here");
  expect(await forge.remarks(place, pull.number)).toMatchObject([
    { text: "First" },
    { text: "(approved)" },
    { text: "Here", path: "retry.ts", line: 1 },
  ]);
});

test("301 changed files are paged through, a binary one without a patch", async () => {
  const { forge, repo, place } = await setUp({ repo: { files: { "old.ts": "kept\n" } } });
  const many = Object.fromEntries(Array.from({ length: 299 }, (_, index) => [`src/${index}.ts`, `${index}\n`]));
  const changes = { ...many, "logo.png": Buffer.from([0, 1]), "old.ts": null, "new.ts": "kept\n" };
  const { number } = await repo.pull({ changes });
  const files = await forge.changedFiles(place, number);
  expect([files.length, (await forge.pull(place, number)).fileCount]).toEqual([301, 301]);
  expect(files.slice(0, 3)).toEqual([
    { path: "logo.png", status: "added" },
    { path: "new.ts", previousPath: "old.ts", status: "renamed" },
    { path: "src/0.ts", status: "added", patch: "@@ -0,0 +1 @@\n+0" },
  ]);
});

test("a fork's pull request from `main` is read and searched at its own head", async () => {
  const { forge, repo, place } = await setUp({
    apiPath: "/api/v3",
    repo: { visibility: "private", files: { "a.ts": "ours\n" } },
  });
  const pull = await repo.pull({ fork: true, branch: "main", changes: { "a.ts": "theirs\n" } });
  const repository = forge.repository(place);
  const sha = await repository.resolve(`pull/${pull.number}/head`);
  expect((await forge.pull(place, pull.number)).head).toEqual({ ref: "main", sha, isFork: true });
  expect(await repository.search(sha, { pattern: "theirs", limit: 5 })).toEqual([
    { path: "a.ts", line: 1, text: "theirs" },
  ]);
  expect(await repository.read(await repository.resolve(), "a.ts")).toBe("ours\n");
  await expect(repository.resolve("no/such")).rejects.toMatchObject({ kind: "not_found" });
});

test("files are listed and read with no clone", async () => {
  const odd = "docs/a (b) #1?.md";
  const files = { [odd]: "é\n", "empty.txt": "", "huge.txt": "x".repeat(1_100_000), "logo.png": Buffer.from([0]) };
  const { github, forge, repo, place } = await setUp({ repo: { files } });
  const repository = forge.repository(place);
  const sha = await repository.resolve("main");
  expect(await repository.files(sha)).toEqual(Object.keys(files));
  const read = (path) => repository.read(sha, path).catch(({ kind }) => kind);
  const paths = [...Object.keys(files), "./empty.txt", "docs", "missing", "../x"];
  expect(await Promise.all(paths.map(read))).toEqual(["é\n", "", "invalid", "invalid", "", ...Array(3)]);
  expect(repository.permalink(sha, odd, 4)).toBe(`${repo.url}/blob/${sha}/docs/a%20%28b%29%20%231%3F.md?plain=1#L4`);
  expect(github.count(/\.git\//)).toBe(0);

  github.fail(/git\/trees/, { body: { truncated: true, tree: [] } });
  expect(await repository.files(sha)).toEqual(Object.keys(files));
});

test("checks come with statuses, and a log comes whole and clean", async () => {
  const { forge, repo, place } = await setUp();
  const line = (text) => `2025-01-02T03:04:05.1234567Z ${text}\r\n`;
  const log = line("noise").repeat(50_000) + line("10%\r50%\r100%") + line("\u001B[31mFAIL\u001B[0m a.test.ts");
  const job = await repo.ci("main", { conclusion: "failure", log });
  const other = await repo.ci("main", { name: "lint", summary: "Two warnings" });
  repo.statuses.push({ sha: repo.git.resolve("main"), context: "deploy", state: "pending" });

  expect(await forge.checks(place, "main")).toMatchObject([
    { id: job.id, name: "test", state: "failure" },
    { id: other.id, summary: "Two warnings" },
    { name: "deploy", state: "pending" },
  ]);
  const { text: read } = await forge.checkLog(place, job.id);
  expect(read).toBe(`${"noise\n".repeat(50_000)}100%\nFAIL a.test.ts\n`);
  expect(await forge.checkLog(place, other.id)).toMatchObject({ text: "Two warnings" });
  await expect(forge.checkLog(place, "../1")).rejects.toMatchObject({ kind: "invalid" });
});

test("labels are listed, readers are known, and the default branch is read in one request", async () => {
  const files = { ".github/heddle.yml": "review: {}\n" };
  const { github, forge, place } = await setUp({ repo: { visibility: "private", roles: { lin: "read" }, files } });
  expect(await forge.labels(place)).toContainEqual({ name: "question", description: "" });
  const readers = ["github:lin", "github:ada", "github:stranger", "slack:ada"];
  expect(await Promise.all(readers.map((actor) => forge.canRead(actor, place)))).toEqual([true, true, false, false]);
  const before = github.count(/^GET \/repos/);
  expect(await forge.repository(place).read("HEAD", ".github/heddle.yml")).toBe("review: {}\n");
  expect(github.count(/^GET \/repos/)).toBe(before + 1);
});
