import { expect, test } from "vitest";
import { declining } from "../../support/github/git.ts";
import { setUp } from "./setup.ts";

const CI = ".github/workflows/ci.yml";
const patch = Buffer.from("diff --git a/a b/a\nnew file mode 100644\n--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+a\n");

test("a new branch from before a workflow changed is pushed with Workflows, or once it has caught up", async () => {
  const { github, channel, repo, place } = await setUp({ repo: { files: { [CI]: "on: push" } } });
  const push = (branch, parent) =>
    channel.branches(place).push({ branch, parent, patch, message: "Add a", date: new Date() });
  const before = repo.git.resolve("main");
  const { sha: latest } = await repo.push({ [CI]: "on: pull_request" });

  await expect(push("topic", before)).rejects.toThrow(/have changed since.*sync_branch.*workflows \(write\)/);
  expect(await push("topic", latest)).toEqual({ sha: repo.git.resolve("topic") });
  github.permissions.workflows = "write";
  expect(await push("older", before)).toEqual({ sha: repo.git.resolve("older") });
});

async function withPush() {
  const { github, channel, repo, place } = await setUp();
  const change = { branch: "topic", parent: repo.git.resolve("main"), patch, message: "Add a", date: new Date() };
  return { github, repo, push: (fields = {}) => channel.branches(place).push({ ...change, ...fields }) };
}

test("a workflow check that times out is tried again, and is never called a missing permission", async () => {
  const { github, repo, push } = await withPush();
  const reason =
    "Unable to determine if workflow can be created or updated due to timeout; `workflows` scope may be required.";
  github.onPush((ref) => declining(ref, reason), { times: 2 });
  await expect(push()).rejects.toMatchObject({ isPassing: true, message: expect.stringContaining("timed out") });
  await expect(push({ date: new Date(0) })).rejects.toThrow(/timed out each time.*changes are kept/);
  expect(await push()).toEqual({ sha: repo.git.resolve("topic") });
});

test.each([
  [/GET .*info\/refs/, 429],
  [/POST .*receive-pack/, 429],
  [/POST .*receive-pack/, 502],
  [/POST .*git\/commits/, 502],
])("a push that meets %s with %i can be made later", async (request, status) => {
  const { github, repo, push } = await withPush();
  await push({ branch: "earlier" });
  github.fail(request, { status });
  await expect(push()).rejects.toMatchObject({ isPassing: true });
  expect(await push()).toEqual({ sha: repo.git.resolve("topic") });
  expect(repo.git.run("for-each-ref", "refs/heddle")).toBe("");
});

test("a signed push is found again under what others have pushed since", async () => {
  const { github, repo, push } = await withPush();
  const pushed = await push();
  await repo.push({ b: "b" }, { branch: "topic" });
  expect([await push(), github.pushes]).toEqual([pushed, 1]);
});

test.each([
  [/POST .*git\/commits/, { status: 422 }],
  [/POST .*receive-pack/, undefined],
])("a commit is pushed unsigned if %s is refused", async (request, reply) => {
  const { github, repo, push } = await withPush();
  github.intercept(request, ({ raw }) => reply ?? declining(/refs\/heddle\/\w+/.exec(raw)[0], "Only branches."));
  expect([await push(), await push()]).toEqual(Array(2).fill({ sha: repo.git.resolve("topic"), isUnsigned: true }));
  expect(repo.git.run("cat-file", "commit", "topic")).not.toContain("gpgsig");
});

test("picked commits keep their own changes, whether those delete, conflict or only lie elsewhere in a file", async () => {
  const lines = (first, last) => `${first}\n2\n3\n${last}\n`;
  const { channel, repo, place } = await setUp({ repo: { files: { "gone é": "a\n", near: lines(1, 4) } } });
  const { git } = repo;
  const parent = git.commit(
    "refs/heads/old",
    { "gone é": "b\n", near: lines("old", 4) },
    { parent: git.resolve("main") },
  );
  const changes = [{ near: lines(1, "new") }, { "gone é": null }, { "a.bin": Buffer.from([0, 255]) }];
  const picks = changes.map((each, index) => git.commit("refs/heads/main", each, { by: `author${index}` }));
  const settled = git.commit("refs/heads/settled", Object.assign({}, ...changes, { near: lines("old", "new") }), {
    parent,
  });
  const change = { branch: "copy", parent, picks, patch: git.bytes(["diff", "--binary", parent, settled]) };
  const push = () => channel.branches(place).push({ ...change, message: "Unused", date: new Date() });

  expect([await push(), await push()]).toEqual(Array(2).fill({ sha: git.resolve("copy") }));
  const made = git.run("-c", "core.quotePath=off", "log", "--reverse", "--format=%an", "--name-status", "old..copy");
  expect(made).toBe("author0\n\nM\tnear\nauthor1\n\nD\tgone é\nauthor2\n\nA\ta.bin\n");
  expect(git.run("show", "copy~2:near")).toBe(lines("old", "new"));
});
