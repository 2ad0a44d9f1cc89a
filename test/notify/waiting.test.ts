import { expect, test } from "vitest";
import { acting } from "../support/authority.ts";
import { startEverywhere } from "../support/chats.ts";
import { eventually, startServer } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const wait = (what, fields = {}) => tool("wait", { for: what, ...fields });

async function start() {
  const heddle = await startEverywhere();
  const repo = heddle.github.repo();
  const pull = await repo.pull({ by: "mallory" });
  async function ask(...calls) {
    heddle.model.script = acting(...calls);
    await pull.comment("@heddle tell me when");
    await heddle.settled();
  }
  /** The last answer once this has been dealt with. */
  const after = (happening) => happening.then(heddle.settled).then(() => pull.answers.at(-1));
  /** As the hourly look does. */
  async function lookAgain() {
    const { id } = await heddle.db.session.findFirst({ where: { state: "waiting" } });
    await heddle.services.store.transaction(async (tx) => tx.wake("session", id));
  }
  return { ...heddle, repo, pull, ask, after, lookAgain };
}

test("tell the reporter when this merges: no model call meanwhile, across a restart, and only once", async () => {
  const { github, model, db, env, repo, pull, stop, ask, settled } = await start();
  await ask(wait("merge"), tool("notify", { person: "author", text: "It is merged." }));
  expect(pull.answers).toEqual([
    expect.stringContaining(`I will go on when [acme/api#1](${pull.url}) is merged or closed`),
  ]);
  const calls = model.calls.length;
  await pull.comment("Still thinking", { by: "grace" });
  await repo.ci(pull);
  await pull.comment("Looks fine to me");
  await settled();
  expect(model.calls.slice(calls).filter(({ tier }) => tier === "strong")).toEqual([]);
  expect(await db.lease.count({ where: { queue: "progress" } })).toBe(0);
  const { dueAt } = await db.lease.findFirst({ where: { queue: "session" } });
  expect(Math.round((dueAt - Date.now()) / 60_000)).toBe(60);

  await stop();
  github.target = `${(await startServer(env)).url}/api/github/webhooks`;
  await (await pull.close({ merged: true })).redeliver();
  await eventually(() => db.session.count({ where: { state: "done" } })).toBe(1);
  expect(pull.answers.filter((text) => text === "@mallory It is merged.")).toHaveLength(1);
});

test("DM me when CI is green: through a failure and a new push", async () => {
  const { slack, model, repo, pull, settled } = await start();
  const ci = wait("ci", { repo: "acme/api", number: pull.number });
  model.script = acting(ci, ci, tool("notify", { person: "me", text: "Green." }));
  await slack.channel({ name: "general" }).say(`${HEDDLE} DM me when CI is green`);
  await settled();
  await repo.ci(pull, { conclusion: "failure" });
  await settled();
  expect(model.calls.at(-1).text).toContain("CI has failed on");
  expect(slack.dm("ada").answers).toEqual([]);
  await pull.push({ "retry.ts": "mended\n" });
  await repo.ci(pull);
  await settled();
  expect(slack.dm("ada").answers).toEqual(["Green.\n\nAsked for by you in #general"]);
});

test("an approval counts only from someone who is trusted, and a closing ends any wait", async () => {
  const { pull, ask, after } = await start();
  await ask(wait("approval"));
  expect(await after(pull.review("Fine", { state: "APPROVED", by: "eve" }))).toContain("I will go on");
  expect(await after(pull.review("Hm", { by: "grace" }))).toContain("I will go on");
  expect(await after(pull.review("Yes", { state: "APPROVED", by: "grace" }))).toMatch(
    /^Told: .*github:grace has reviewed it \(approved\)/s,
  );
  await ask(wait("review"), wait("review"));
  expect(await after(pull.close())).toContain("closed without being merged");
});

test("a release is waited for by its tag or as the next, and a missed webhook only delays it", async () => {
  const { repo, ask, after, lookAgain } = await start();
  await ask(wait("release"));
  expect(await after(repo.publish("v2.0.0-rc.1", { prerelease: true }))).toContain(
    "I will go on when the next version of acme/api",
  );
  expect(await after(repo.publish("v2.0.0"))).toContain("v2.0.0 has been released");
  await ask(wait("release", { ref: "2.1" }));
  expect(await after(repo.publish("v2.1.0", { silent: true }).then(lookAgain))).toContain("v2.1.0 has been released");
});

test("what has already happened is told at once, and what never does is given up", async () => {
  const { repo, pull, ask, after } = await start();
  await repo.publish("v1.0.0");
  await ask(wait("release", { ref: "v1.0.0" }));
  await ask(wait("ci", { ref: "main" }));
  await after(repo.ci("main"));
  await ask(wait("merge", { days: 1e-5 }));
  await eventually(() => pull.answers.at(-1)).toContain("you are waiting no longer");
  await pull.close({ merged: true });
  await ask(wait("merge"));
  expect(pull.answers.filter((text) => text.startsWith("Told"))).toEqual(
    ["v1.0.0 has been released", "CI is green", "no longer", "has been merged"].map((words) =>
      expect.stringContaining(words),
    ),
  );
});

test("a write that is called for together with the wait is not made before its time", async () => {
  const { repo, pull, ask } = await start();
  const issue = await repo.issue();
  await ask([
    wait("merge"),
    tool("notify", { person: "author", text: "It is merged." }),
    tool("close_issue", { number: issue.number, confidence: 0 }),
  ]);
  expect(pull.answers).toEqual([expect.stringContaining("I will go on")]);
});

test("CI is not green by Heddle's own review, nor between two jobs of a workflow", async () => {
  const { repo, pull, ask, after, lookAgain } = await start();
  await after(repo.ci(pull, { name: "Heddle review", app: "heddle" }));
  await ask(wait("ci"));
  expect(pull.answers.at(-1)).toContain("I will go on");

  await repo.ci(pull, { name: "lint", silent: true });
  repo.runs[0].status = "in_progress";
  expect(await after(lookAgain())).toContain("I will go on");
  repo.runs[0].status = "completed";
  expect(await after(lookAgain())).toContain("CI is green");
});
