import { expect, test } from "vitest";
import { declining } from "../support/github/git.ts";
import { tool } from "../support/model.ts";
import { openPull, push, run, withCoder, write } from "../support/runner.ts";
import { CHAT, contribute, isSigned, log, post, sync } from "./history.ts";

const containing = (words) => expect.stringContaining(words);

async function withRelease(policy?, settings?) {
  const heddle = await withCoder(policy, { files: { "a.txt": "one\n", "b.txt": "one\n" } }, settings);
  await heddle.repo.push({ "b.txt": "old\n" }, { branch: "release-2" });
  await heddle.repo.push({ "only-on-main.txt": "new\n" });
  return heddle;
}

/** Grace's and Lin's, of three commits. Its branch is deleted once it is merged. */
async function mergedPull(repo, how: (pull) => string) {
  const pull = await repo.pull({ changes: { "c.txt": "first\n" }, silent: true });
  contribute(pull, { "b.txt": "two\n" }, "Mend b", "grace");
  contribute(pull, { "a.txt": "two\n" }, "Mend a", "lin");
  pull.mergeCommit = how(pull);
  repo.git.run("update-ref", "refs/heads/main", pull.mergeCommit);
  repo.git.run("update-ref", "-d", `refs/heads/${pull.head.ref}`);
  await pull.close({ merged: true });
  return pull;
}

test("a backport keeps each commit and its author, through a conflict", async () => {
  const { repo, ask } = await withRelease();
  const pull = await mergedPull(repo, ({ head }) => head.sha);
  const told = await ask(pull, [
    sync({ new_branch_from: "release2", pick: ["#2"] }),
    sync({ new_branch_from: "release-2", pick: ["#2"] }),
    [write("b.txt", "old, and two\n"), openPull({ title: "Mend a and b" })],
  ]);
  expect(told).toEqual([
    containing('acme/api has no branch "release2". The nearest are: release-2, main'),
    expect.stringMatching(/b.txt:\n1\t<{7} sync:yours\n2\told/),
    containing("Opened"),
  ]);
  const { baseRef, head, body } = repo.items[2];
  expect([baseRef, head.ref, body]).toEqual(["release-2", "heddle/2-mend-a-and-b-release-2", containing("in #2")]);
  const range = `release-2..${head.ref}`;
  expect(log(repo, range)).toEqual(["ada|Change files", "grace|Mend b", "lin|Mend a"]);
  expect(repo.git.run("log", "--format=%b", range)).toContain(`(cherry picked from commit ${pull.head.sha}`);
  expect(repo.git.run("show", `${head.ref}^:b.txt`, `${head.ref}^:a.txt`)).toBe("old, and two\none\n");
  expect(repo.git.run("diff", "--name-only", range)).toBe("a.txt\nb.txt\nc.txt\n");
});

test("a squashed pull request is one commit, which is signed where the base requires it", async () => {
  const { repo, ask } = await withRelease();
  repo.rules["release-2"] = [{ type: "required_signatures" }];
  const squash = () => repo.git.commit("refs/heads/main", { "a.txt": "two\n" }, { message: "Mend (#2)", by: "lin" });
  const pull = await mergedPull(repo, squash);
  await ask(pull, [[sync({ new_branch_from: "release-2", pick: [2] }), write("NEWS", "Mended.\n"), openPull()]]);

  const { ref } = repo.items[2].head;
  expect(log(repo, `release-2..${ref}`, "%s|%(trailers:key=Co-authored-by,valueonly,separator=)")).toEqual([
    "Mend (#2)|lin <lin@example.com>",
    expect.stringMatching(/^Fix it\|ada </),
  ]);
  expect([isSigned(repo, ref), isSigned(repo, `${ref}^`)]).toEqual([true, true]);
});

test("from a chat, a fix is made on any branch, and a missing one opens nothing", async () => {
  const { repo, coder, url, approval, idle, settled } = await withRelease({}, CHAT);
  const start = (base) =>
    tool("start_coding", { repo: "acme/api", title: "Mend b", brief: "Mend.", base, confidence: 1 });
  const next = ({ text }) =>
    text.includes("the old branch") ? "Started." : [run("sed -i s/old/mended/ b.txt"), openPull()];
  coder.steps.push(start("release"), start("release-2"), next, next);
  const { threadId } = await post(url, { text: "Fix b on the old branch." });

  const { id, shown } = await approval();
  expect([coder.told[1], shown]).toEqual([
    containing("nearest are: release-2"),
    containing("for the branch release-2"),
  ]);
  await post(url, { threadId, text: `approve ${id}` });
  await idle().then(settled);
  const { baseRef, head } = repo.items[2];
  expect([repo.items.length, baseRef, log(repo, `release-2..${head.ref}`)]).toEqual([
    3,
    "release-2",
    ["heddle[bot]|Fix it"],
  ]);
  expect(repo.git.run("show", `${head.ref}:b.txt`)).toBe("mended\n");
});

test("work that a protected branch refuses goes into a pull request for it", async () => {
  const { repo, ask, github } = await withCoder();
  const pull = await repo.pull({ branch: "develop" });
  github.onPush((ref) => declining(ref, "protected branch hook declined"));
  const told = await ask(pull, [
    [write("a", "kept\n"), push()],
    [sync({ new_branch_from: "develop" }), openPull()],
  ]);
  expect(told[0]).toMatch(/develop is protected.*changes are kept.*new_branch_from/);
  const { baseRef, head } = repo.items[2];
  expect([baseRef, repo.git.run("show", `${head.ref}:a`)]).toEqual(["develop", "kept\n"]);
});

test("a change that the branch has already makes no commit", async () => {
  const { repo, ask } = await withRelease();
  const pull = await mergedPull(repo, () => repo.git.commit("refs/heads/main", { "b.txt": "old\n" }));
  const told = await ask(pull, [
    sync({ pick: ["the fix"], new_branch_from: "release-2" }),
    run("cat b.txt"),
    [sync({ pick: [pull.mergeCommit.slice(0, 8)], new_branch_from: "release-2" }), openPull()],
    [write("NEWS", "Nothing.\n"), openPull()],
  ]);
  expect(told.slice(0, 3)).toEqual(["is neither a pull request", "two", "changed no file"].map(containing));
  expect(log(repo, `release-2..${repo.items[2].head.ref}`)).toEqual(["heddle[bot]|Fix it"]);
});

test("a new branch from the default one does not bear its name", async () => {
  const { repo, issue, ask } = await withRelease();
  await ask(issue, [sync({ new_branch_from: "main" }), [write("a.txt", "two\n"), openPull()]]);
  expect(repo.items[1].head.ref).toBe("heddle/1-fix-it");
});
