import { expect, test } from "vitest";
import { tool } from "../support/model.ts";
import { openPull, push, run, withCoder, write } from "../support/runner.ts";
import { CHAT, contribute, log, post, sync } from "./history.ts";

/** Has the coder take these steps on a stranger's pull request into `next`, and approves what it asks. */
async function finish(steps) {
  const { repo, coder, approval, idle, settled, github } = await withCoder();
  const { sha: next } = await repo.push({ "next.txt": "next\n" }, { branch: "next" });
  const pull = await repo.pull({ fork: true, by: "lin", silent: true });
  await pull.retarget("next", next, { silent: true });
  const theirs = contribute(pull, { "a.txt": "the contributor's\n" }, "Add a", "lin");
  coder.steps.push(...steps);
  await pull.comment("@heddle finish this");
  const { id, shown } = await approval();
  expect(github.count(/receive-pack/)).toBe(0);
  await pull.comment(`@heddle approve ${id}`);
  await idle().then(settled);
  return { repo, coder, pull, theirs, next, shown, replacement: repo.items[2] };
}

test("a fork's pull request is finished in one that keeps its commits, and the two link to each other", async () => {
  const { repo, coder, pull, theirs, shown, replacement } = await finish([
    [write("b.txt", "the rest\n"), push()],
    openPull({ title: "Add a retry" }),
  ]);
  expect(coder.told[1]).toContain("open_pull_request opens one in its place");
  expect(shown).toMatch(/into next.*whose CI will run them.*\+the contributor's.*\+the rest/s);
  expect([replacement.baseRef, replacement.head.ref]).toEqual(["next", "heddle/2-add-a-retry"]);
  expect(log(repo, `${theirs}^..${replacement.head.ref}`)).toEqual(["lin|Add a", "heddle[bot]|Add a retry"]);
  expect(repo.git.resolve(`${replacement.head.sha}^`)).toBe(theirs);
  expect(replacement.body).toMatch(/work of @lin.*Closes #2/);
  expect(pull.answers.filter((answer) => /@lin.*goes on in #3/.test(answer))).toHaveLength(1);
});

test("it may need no further change, but is never opened unread", async () => {
  const { coder, theirs, shown, replacement } = await finish([openPull(), run("true"), openPull()]);
  expect(coder.told[1]).toContain("Read and test the fork's code first");
  expect(shown).toContain("+the contributor's");
  expect(replacement.head.sha).toBe(theirs);
});

test("it may need only its base", async () => {
  const { repo, theirs, next, shown, replacement } = await finish([[sync({ merge: "next" }), openPull()]]);
  expect(shown).toContain("+the contributor's");
  expect(log(repo, `${theirs}..${replacement.head.ref}`, "%P")).toEqual([`${theirs} ${next}`]);
});

test("from a chat, it is brought up to date and finished, with the brief and then the diff approved", async () => {
  const { repo, coder, url, approval, db, idle, settled } = await withCoder({}, {}, CHAT);
  const pull = await repo.pull({ fork: true, by: "lin", silent: true });
  const { sha: main } = await repo.push({ "b.txt": "new\n" });
  const next = ({ text }) => (text.includes("Globex") ? "Started." : [sync({ merge: "main" }), openPull()]);
  const task = { repo: "acme/api", number: pull.number, title: "Finish", brief: "Finish it.", confidence: 1 };
  coder.steps.push(tool("start_coding", task), next, next);
  const { threadId } = await post(url, { text: "Globex needs that retry. Finish it." });
  await post(url, { threadId, text: `approve ${(await approval()).id}` });
  await idle();
  await pull.comment(`@heddle approve ${(await approval()).id}`);
  await idle().then(settled);
  expect(log(repo, `${pull.head.sha}..${repo.items[2].head.ref}`, "%P")).toEqual([`${pull.head.sha} ${main}`]);
  expect(await db.event.count({ where: { threadId, text: { contains: "Done." } } })).toBe(1);
});

test("picking a fork's commits exposes the work, even within one answer", async () => {
  const { repo, issue, coder, approval } = await withCoder();
  const pull = await repo.pull({ fork: true, silent: true });
  coder.steps.push([sync({ pick: [`#${pull.number}`] }), openPull()]);
  await issue.comment("@heddle take that change");
  expect((await approval()).shown).toMatch(new RegExp(`copies these commits.*${pull.head.sha}.*tries = 3`, "s"));
});
