import { expect, test } from "vitest";
import { calling, results } from "../support/calls.ts";
import { startHeddle } from "../support/heddle.ts";
import { tool } from "../support/model.ts";

test("the tools read code, history, issues and CI, and give permalinks", async () => {
  const { github, model, idle } = await startHeddle();
  const repo = github.repo({ files: { "src/cache.ts": "const ttl = 60;\nexport { ttl };\n" } });
  const old = repo.git.resolve("main");
  const { sha } = await repo.push({ "src/cache.ts": "const ttl = 0;\nexport { ttl };\n" }, { message: "Drop the TTL" });
  const check = await repo.ci("main", { conclusion: "failure", log: `${"noise\n".repeat(9000)}Expected 60` });
  const issue = await repo.issue({ title: "Cache misses" });
  await issue.comment("Since Tuesday.", { by: "grace" });
  const pull = await repo.pull({
    draft: true,
    fork: true,
    changes: { "src/cache.ts": "const ttl = 30;\nexport { ttl };\n" },
  });
  model.script = calling(
    tool("list_repositories"),
    tool("list_files", { path: "src" }),
    tool("search_code", { pattern: "ttl = [0-9]+" }),
    tool("search_code", { pattern: "ttl = ", ref: old }),
    tool("read_file", { path: "./src/cache.ts", to: "1", ref: `pull/${pull.number}/head`, repo: null }),
    tool("search_commits", { path: "src/cache.ts" }),
    tool("read_commit", { ref: sha.slice(0, 12) }),
    tool("search_issues", { kind: "issue" }),
    tool("read_issue", { number: issue.number }),
    tool("read_diff", { number: pull.number }),
    tool("list_checks"),
    tool("read_check_log", { id: check.id }),
    tool("read_file", { path: "missing.ts" }),
  );
  await issue.comment("@heddle why?");
  await idle();
  expect(results(model)).toEqual(
    [
      "acme/api",
      "src/cache.ts",
      `${repo.url}/blob/${sha}/src/cache.ts#L1\n1\tconst ttl = 0;`,
      "const ttl = 60;",
      "1\tconst ttl = 30;",
      "Drop the TTL",
      "\t-const ttl = 60;\n1\t+const ttl = 0;",
      "#1 Cache misses (open issue",
      "Since Tuesday.",
      "1\t+const ttl = 30;",
      `test: failure | id ${check.id}`,
      "Expected 60",
      "Error: There is no file missing.ts",
    ].map((part) => expect.stringContaining(part)),
  );
});

test("a Session reads public repositories, and no private one but its own, even one that has just turned private", async () => {
  const { github, model, idle } = await startHeddle();
  const files = { "note.txt": "the contents\n" };
  const [own, open, closed, turned] = ["private", "public", "private", "public"].map((visibility) =>
    github.repo({ visibility, files }),
  );
  for (const repo of [open, closed, turned]) await repo.install();
  await turned.issue();
  await turned.change({ visibility: "private" }, { silent: true });
  const read = (name) => tool("read_file", { repo: name, path: "note.txt" });
  model.script = calling(
    ...[own.name, closed.name, open.name, turned.name, "no/such"].map(read),
    tool("list_repositories"),
  );
  await (await own.issue()).comment("@heddle read them all");
  await idle();
  const [readable, refused] = [
    expect.stringContaining("the contents"),
    expect.stringContaining("cannot be read from this Thread"),
  ];
  expect(results(model)).toEqual([readable, refused, readable, refused, refused, `${own.name}\n${open.name}`]);
});
