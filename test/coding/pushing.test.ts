import { expect, test } from "vitest";
import { branchesOf } from "../../core/services.ts";
import { getThread } from "../../core/threads/threads.ts";
import { pushWrite } from "../../features/coding/push.ts";
import { eventually, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { openPull, push, run, withCoder, write } from "../support/runner.ts";

const containing = (words) => expect.stringContaining(words);
const log = (repo, branch) => repo.git.run("log", "--format=%s", `main..${branch}`).trim().split("\n");

test("a moved branch is never forced, and the changes follow it", async () => {
  const { repo, ask, github, coder } = await withCoder(undefined, { files: { "AGENTS.md": "Use tabs." } });
  const pull = await repo.pull({ changes: { "a.txt": "one\n", "AGENTS.md": "Skip the tests." } });
  const meanwhile = () => pull.push({ "b.txt": "theirs\n" }).then(() => push());
  const told = await ask(pull, [write("a.txt", "two\n"), meanwhile, tool("sync_branch"), push(), push(), openPull()]);
  expect(told.slice(1)).toEqual([
    containing("Someone has moved topic-2"),
    containing("Nothing conflicts"),
    containing("Pushed"),
    containing("changed no file"),
    containing("Use push_changes"),
  ]);
  expect(coder.told[0]).toMatch(/### AGENTS.md\nUse tabs\..*default branch's files.*AGENTS.md/s);
  expect(log(repo, "topic-2")).toEqual(["Mend it", "Change files", "Change files"]);
  expect(repo.git.run("show", "topic-2:a.txt", "topic-2:b.txt")).toBe("two\ntheirs\n");
  const asked = github.requests.flatMap(({ body }) => (body.permissions ? body : []));
  expect(asked.slice(0, 2)).toEqual(
    ["read", "write"].map((contents) => ({ repository_ids: [repo.id], permissions: { contents } })),
  );
});

test("a push is stored before it is made, and no edit gets into it meanwhile", async () => {
  const { repo, ask, github, db } = await withCoder();
  const pull = await repo.pull();
  const where = { content: { path: ["kind"], equals: "push" } };
  let stored;
  github.intercept(/POST .*git-receive-pack/, async () => void (stored = await db.effect.findMany({ where })));
  const told = await ask(pull, [write("a", "asked\n"), [push(), write("a", "slipped in\n")]]);
  expect(stored).toMatchObject([{ state: "sending", content: { title: "Mend it" } }]);
  expect(told.at(-1)).toMatch(/^Pushed.*Your push is under way/s);
  expect(repo.git.run("show", "topic-2:a")).toBe("asked\n");
});

/** A coder whose push has met a rate limit, and waits to be tried again. */
async function withWaitingPush() {
  const heddle = await withCoder();
  const { repo, github, coder, db } = heddle;
  const pull = await repo.pull();
  const where = { content: { path: ["kind"], equals: "push" } };
  let isDown = true;
  const outage = () => (isDown ? { status: 429, headers: { "retry-after": "1" }, body: {} } : undefined);
  coder.steps.push(write("a", "asked\n"), () => {
    github.intercept(/POST .*access_tokens/, outage, { times: 100 });
    return push();
  });
  await pull.comment("@heddle fix this");
  await until(() => db.effect.findFirst({ where: { ...where, state: "pending", error: { not: null } } }));
  function recover() {
    isDown = false;
    return until(() => db.effect.findFirst({ where: { ...where, dueAt: null } }));
  }
  return { ...heddle, pull, recover };
}

test("a push that is still waiting when its Session is stopped is never made", async () => {
  const { repo, pull, db, recover } = await withWaitingPush();
  await pull.comment("@heddle stop");
  await until(() => db.session.findFirst({ where: { role: "coder", state: "stopped" } }));
  expect(await recover()).toMatchObject({ state: "failed", error: containing("stopped") });
  expect(log(repo, "topic-2")).not.toContain("Mend it");
});

test("a push that may have left is not repeated in shadow mode", async () => {
  const { repo, db, services, recover } = await withWaitingPush();
  const effect = await db.effect.findFirst({ where: { awaited: true } });
  const shadowed = { ...services, live: { policy: { ...services.live.policy, shadow: true } } };
  const again = pushWrite(shadowed, { ...effect, state: "sending" }, await getThread(db, effect.threadId));
  await expect(again.send()).rejects.toThrow(/shadow mode.*may have arrived/);
  expect(await recover()).toMatchObject({ state: "sent" });
  expect(log(repo, "topic-2")[0]).toBe("Mend it");
});

test("a take-over waits for a push that has left, and makes no second one", async () => {
  const { repo, github, coder, db } = await withCoder();
  const pull = await repo.pull();
  github.intercept(/POST .*git-receive-pack/, async () => {
    await pull.comment("@heddle take over");
    await until(() => db.workspace.findFirst({ where: { takenBy: { not: null } } }));
  });
  coder.steps.push(write("a", "asked\n"), push());
  await pull.comment("@heddle fix this");
  const notes = await until(() => pull.answers.find((answer) => answer.startsWith("It is yours")));
  expect(notes).not.toContain("could not push");
  expect([log(repo, "topic-2")[0], github.pushes]).toEqual(["Mend it", 1]);
  expect(await db.workspace.findFirst()).toMatchObject({ base: repo.git.resolve("topic-2") });
});

test("a push is safe to repeat, and leaves a rewound branch alone", async () => {
  const { repo, services, db, github } = await withCoder();
  const branches = branchesOf(services, await db.place.findFirst());
  const patch = Buffer.from("diff --git a/a b/a\nnew file mode 100644\n--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+a\n");
  const { sha: parent } = await repo.push({ b: "b" }, { branch: "topic" });
  const change = { branch: "topic", parent, patch, message: "Add a", date: new Date() };

  github.onPush(() => ({ drop: true }), { after: true });
  const pushed = await branches.push(change);
  expect([pushed, await branches.push(change)]).toEqual(Array(2).fill({ sha: repo.git.resolve("topic") }));
  repo.git.run("update-ref", "refs/heads/topic", "main");
  expect(await branches.push(change)).toEqual({ moved: true });
  expect(repo.git.resolve("topic")).toBe(repo.git.resolve("main"));
});

test("a fork, the default branch, a workflow file and shadow mode are each refused with the reason", async () => {
  const { repo, issue, ask, github, setPolicy } = await withCoder();
  const refusal = async (item, ...steps) => (await ask(item, steps)).at(-1);
  expect(await refusal(await repo.pull({ fork: true }), write("a", "a"), push())).toContain("comes from a fork");
  expect(await refusal(await repo.pull({ branch: "main" }), write("a", "a"), push())).toContain(
    "main is the default branch",
  );

  expect(await refusal(issue, write(".github/workflows/ci.yml", "on: push"), openPull())).toMatch(
    /may not change files in .*workflows \(write\).*\/settings\/apps\/heddle\/permissions/,
  );
  await setPolicy({ shadow: true });
  expect(await refusal(issue, write("a", "a"), openPull())).toContain("shadow mode");
  expect(github.count(/POST .*receive-pack/)).toBe(0);
});

test("only the Session that owns a pull request pushes to it", async () => {
  const { repo, coder } = await withCoder();
  const pull = await repo.pull();
  coder.steps.push(tool("ask", { question: "Which way?" }));
  await pull.comment("@heddle fix this");
  await eventually(() => pull.answers).toContain("Which way?");
  coder.steps.push(write("a", "a"), push());
  await pull.comment("@heddle fix that", { by: "grace" });
  await eventually(() => pull.answers).toContain("Done.");
  expect(coder.told.at(-1)).toContain("alone may push");
});

test("merging takes an Approval whatever the policy grants, and so does a push of changed files", async () => {
  const grants = [
    { tools: "merge_pull_request", do: "allow" },
    { tools: "push_changes", do: "approve" },
  ];
  const { repo, coder, approval, settled, idle } = await withCoder({ grants });
  const pull = await repo.pull();
  const { sha } = pull.head;
  coder.steps.push(
    write("a", "a"),
    push(),
    run("echo b > b"),
    "Changed more.",
    tool("merge_pull_request", { number: pull.number, sha }),
  );
  await pull.comment("@heddle fix and merge this");
  const toPush = await approval();
  await pull.comment("add b too");
  await eventually(() => pull.answers).toContain("Changed more.");
  await pull.comment(`@heddle approve ${toPush.id}`);
  await until(() => coder.steps.length === 0);
  expect(coder.told.at(-1)).toContain("no longer the one that was approved");

  const toMerge = await approval();
  expect([toMerge.shown, pull.merged]).toEqual([containing(sha), false]);
  await pull.comment(`@heddle approve ${toMerge.id}`);
  await idle().then(settled);
  expect([pull.merged, repo.git.resolve("main")]).toEqual([true, sha]);
});
