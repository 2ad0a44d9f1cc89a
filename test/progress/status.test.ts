import { expect, test } from "vitest";
import { say } from "../../core/effects/effects.ts";
import { setPaused } from "../../core/policy/pause.ts";
import { pauseSession, resumeSession } from "../../core/sessions/pause.ts";
import { requestReport } from "../../core/sessions/reports.ts";
import { originOf } from "../../core/sessions/sessions.ts";
import { startSession } from "../../core/sessions/start.ts";
import { getThread } from "../../core/threads/threads.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually, gate, startServer, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const STOP = "\n\nStop: `@heddle stop`";
const LIST = { done: ["Reproduced the failure"], now: "Running the tests", next: ["Report"] };

/** The Session's model gives these answers in turn, each when the test lets it. */
async function start(answers, policy = {}) {
  const heddle = await startEverywhere(policy, { HEDDLE_STATUS_AFTER_SECONDS: "2" });
  const gates = answers.map(gate);
  heddle.model.script = delegating(({ called: { length } }) => gates[length].opened.then(() => answers[length]));
  let opened = 0;
  /** Spares the test the rest between two edits. */
  async function hurry() {
    await heddle.db.effect.updateMany({
      where: { slot: { startsWith: "status:" } },
      data: { createdAt: new Date(Date.now() - 60_000) },
    });
    const sessions = await heddle.db.session.findMany();
    await heddle.services.store.transaction(async ({ wake }) => sessions.map(({ id }) => wake("progress", id)));
  }
  const shown = (read) => eventually(() => hurry().then(read));
  return { ...heddle, shown, next: () => gates[opened++].open() };
}

test("on GitHub, work is seen to be taken on, says what it does, and leaves only its report, as a new comment", async () => {
  const { github, next, shown, settled } = await start([tool("list_files"), tool("show_progress", LIST), "Report."]);
  const issue = await github.repo().issue();
  await issue.comment("@heddle take your time");
  await eventually(() => issue.answers).toEqual([`I am on it.${STOP}`]);
  next();
  await shown(() => issue.answers).toEqual([`I am on it. Reading the code…${STOP}`]);
  next();
  await shown(() => issue.answers).toEqual([
    `I am on it.\n\n✓ Reproduced the failure  \n→ **Running the tests**  \n○ Report${STOP}`,
  ]);
  await issue.comment("@heddle status");
  await eventually(() => issue.answers[1]).toMatch(/^\*\*Since .*Look into it\..*Running the tests.*`@heddle stop`/s);
  next();
  await eventually(() => issue.answers.toSpliced(-2, 1)).toEqual(["Report."]);
  await settled();
  expect(github.count(/POST .*comments$/)).toBe(3);
});

test("word of a long wait takes the place of the status", async () => {
  const { github, next, shown } = await start([tool("wait", { for: "merge" })]);
  const issue = await github.repo().issue();
  await issue.comment("@heddle tell me when this is closed");
  await until(() => issue.answers.length);
  next();
  await shown(() => issue.answers).toEqual([expect.stringMatching(/^I will go on when/)]);
});

test("news of the work waits for its turn, and work that ends soon costs one message", async () => {
  const { github, next, settled, model } = await start([tool("list_files"), "Report."]);
  const issue = await github.repo().issue();
  await issue.comment("@heddle take your time");
  await until(() => issue.answers.length);
  next();
  await until(() => model.calls.length === 3);
  next();
  await eventually(() => issue.answers).toEqual(["Report."]);
  expect(github.count(/PATCH .*comments/)).toBe(0);

  const quick = await startEverywhere({}, { HEDDLE_STATUS_AFTER_SECONDS: "30" });
  quick.model.script = delegating(() => "Report.");
  await (await quick.github.repo().issue()).comment("@heddle quick");
  await Promise.all([quick.settled(), settled()]);
  expect(quick.github.count(/POST .*comments$/)).toBe(1);
  expect(await quick.db.lease.count({ where: { queue: "progress" } })).toBe(0);
});

test("a follow-up moves the status below itself, and a stop takes it down", async () => {
  const { slack } = await start(["Never said."]);
  const room = slack.channel({ name: "general" });
  const asked = await room.say(`${HEDDLE} take your time`);
  await eventually(() => room.answers).toEqual(["I am on it."]);
  await asked.reply("and the docs too");
  await until(() => slack.calls("chat.postMessage").length === 2 && room.answers.length);
  expect(room.answers).toEqual(["I am on it."]);
  await room.press("Stop");
  await eventually(() => room.answers).toEqual(["Stopped."]);
});

test("it says at once that it is paused, goes on or waits for an answer", async () => {
  const { telegram, next, db, services } = await start([tool("ask", { question: "Which one?" })]);
  const chat = telegram.dm();
  chat.say("take your time");
  await eventually(() => chat.answers).toEqual(["I am on it."]);
  const session = await db.session.findFirstOrThrow();
  await services.store.transaction((tx) => pauseSession(tx, session));
  await eventually(() => chat.answers).toEqual([expect.stringContaining("This is paused")]);
  await services.store.transaction((tx) => resumeSession(tx, session));
  await eventually(() => chat.answers).toEqual(["I am on it."]);
  next();
  await eventually(() => chat.answers).toEqual(["I am waiting for an answer to my question.", "Which one?"]);
});

test("while all is paused the status says so, and nothing else is sent", async () => {
  const { telegram, next, services, db } = await start(["Report."]);
  const chat = telegram.dm();
  chat.say("take your time");
  await eventually(() => chat.answers).toEqual(["I am on it."]);
  await setPaused(services.store, true, "test");
  const session = await db.session.findFirstOrThrow();
  const origin = originOf(session, await getThread(db, session.threadId));
  await services.store.transaction((tx) => say(tx, origin, "Held back."));
  await eventually(() => chat.answers).toEqual([expect.stringContaining("An admin has paused all my work.")]);
  await until(() => db.lease.count({ where: { queue: "progress", heldUntil: null } }));
  expect(chat.answers).toHaveLength(1);
  await setPaused(services.store, false, "test");
  await eventually(() => chat.answers).toEqual(["I am on it.", "Held back."]);
  next();
  await eventually(() => chat.answers).toEqual(["Held back.", "Report."]);
});

test("a checklist is plain words: no markup, no live link and no secret", async () => {
  const token = `ghp_${"a".repeat(36)}`;
  const list = {
    done: ["Read [this](https://evil.example/x)\n# and", `Used ${token}`, "Asked @grace"],
    now: "See https://evil.example/y",
  };
  const { telegram, next, shown, db } = await start([tool("show_progress", list), "Report."]);
  const chat = telegram.dm();
  next();
  chat.say("take your time");
  await shown(() => chat.answers.join()).toContain("\n→ See");
  expect(chat.answers.join()).not.toContain(token);
  expect(JSON.stringify(await db.effect.findMany({ select: { content: true } }))).not.toContain("@grace");
  expect(chat.posted[0].args.text).not.toContain("<a ");
  const versions = () => db.effect.count({ where: { slot: { startsWith: "status:" } } });
  const before = await versions();
  await shown(() => db.lease.count({ where: { queue: "progress", dueAt: { gt: new Date() } } })).toBeLessThan(2);
  expect(await versions()).toBe(before);
});

test("where its words would need an Approval the model has no checklist, and shadow mode shows nothing", async () => {
  const { github, model, db } = await start(["Report."], { shadow: true, grants: [{ tools: "*", do: "approve" }] });
  await (await github.repo().issue()).comment("@heddle take your time");
  await until(() => model.calls.length === 2);
  expect(model.calls[1].tools).not.toContain("show_progress");
  await until(async () => (await db.lease.count({ where: { queue: "progress" } })) === 0);
  expect(await db.effect.count({ where: { slot: { not: null } } })).toBe(0);
});

test("a status that outlives its server is taken down by the next", async () => {
  const { github, next, stop, env } = await start(["Report."]);
  const issue = await github.repo().issue();
  await issue.comment("@heddle take your time");
  await until(() => issue.answers.length);
  await stop();
  next();
  await startServer(env);
  await eventually(() => issue.answers).toEqual(["Report."]);
});

test.each([
  ["public", "I am on it.\n\n✓ Reproduced the failure\n→ Running the tests\n○ Report"],
  ["private", "I am on it."],
])("work in a %s repository shows in the chat that began it, within its Audience", async (visibility, status) => {
  const { github, slack, db, services, model, next, shown, settled } = await start([
    tool("show_progress", LIST),
    "Report.",
  ]);
  const issue = await github.repo({ visibility }).issue();
  const room = slack.channel({ name: "general" });
  await room.say("Somebody should mend that").then(settled);
  const [opened, asked] = await db.event.findMany({ orderBy: { seq: "asc" } });
  const authority = { eventId: asked.id, requester: "github:ada" };
  const work = { kind: "work", role: services.live.roles.get("assistant"), brief: "Mend it.", trust: "admin" };
  const thread = await getThread(db, opened.threadId);
  next();
  await services.store.transaction(async (tx) => {
    const sessionId = await startSession(tx, { ...work, ...authority, thread });
    await requestReport(tx.db, { ...authority, sessionId, threadId: asked.threadId });
  });
  await until(() => model.calls.length === 2);
  await shown(() => room.answers).toEqual([status]);
  expect(issue.answers).toEqual([]);
  next();
  await eventually(() => room.answers).toEqual([expect.stringContaining("I have finished")]);
});

test("it says when a step takes long, and when a service that it needs is down", async () => {
  const { github, db, next, shown } = await start([tool("close_issue", { number: 1, confidence: 1 })]);
  const issue = await github.repo().issue();
  await issue.comment("@heddle take your time");
  await until(() => issue.answers.length);
  const later = async () => {
    await db.step.updateMany({ data: { createdAt: new Date(Date.now() - 240_000) } });
    await db.session.updateMany({ data: { updatedAt: new Date(Date.now() - 240_000) } });
    return issue.answers[0];
  };
  await shown(later).toContain("This part is taking a while.");
  github.fail(/GET .*issues\/1$/, { status: 502, times: 1000 });
  next();
  await shown(later).toContain("A service that I need is not answering.");
});
