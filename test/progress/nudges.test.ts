import { expect, test } from "vitest";
import { DAY_MS, fromNow, HOUR_MS } from "../../core/time.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually, startHeddle, startServer, until } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const clock = (ms) => fromNow(ms).toISOString().slice(11, 16);

async function start(call, policy = {}) {
  const heddle = await startHeddle();
  await heddle.setPolicy(policy);
  heddle.model.script = delegating(({ called }) => (called.length > 0 ? "Report." : call));
  const issue = await heddle.github.repo().issue();
  await issue.comment("@heddle look");
  await until(() => issue.answers.length);
  await heddle.idle();
  const wake = (queue) =>
    heddle.db.$executeRaw`
    INSERT INTO "Lease" (queue, id, "dueAt") SELECT ${queue}, id, now() - interval '1 hour' FROM "Session"
    ON CONFLICT (queue, id) DO UPDATE SET "dueAt" = excluded."dueAt"`.then(heddle.idle);
  const dueIn = async () =>
    (await heddle.db.lease.findFirstOrThrow({ where: { queue: "progress" } })).dueAt - Date.now();
  return { ...heddle, issue, wake, dueIn };
}

test("a question gets one reminder, after a day and outside quiet hours, and is then let go", async () => {
  const { issue, db, wake, dueIn, setPolicy, stop, env, model } = await start(tool("ask", { question: "Which one?" }));
  expect((await dueIn()) / DAY_MS).toBeCloseTo(1, 1);
  await db.effect.updateMany({ data: { createdAt: fromNow(-DAY_MS) } });
  await setPolicy({ quiet_hours: { from: clock(-HOUR_MS), to: clock(2 * HOUR_MS), time_zone: "UTC" } });
  await wake("progress");
  expect(issue.answers).toEqual(["Which one?"]);
  expect((await dueIn()) / HOUR_MS).toBeCloseTo(2, 1);

  await setPolicy({});
  await wake("progress");
  await stop();
  await startServer(env);
  await wake("progress");
  expect(issue.answers).toEqual(["Which one?", expect.stringMatching(/^@ada I still need an answer/)]);

  await db.$executeRaw`UPDATE "Step" SET data = jsonb_set(data, '{next,until}', '"2020-01-01T00:00:00Z"') WHERE data ? 'next'`;
  await wake("session");
  expect(issue.answers.slice(2)).toEqual([expect.stringContaining("I have let this go")]);
  expect(model.calls).toHaveLength(2);
});

test("a question that was answered gets no reminder", async () => {
  const { issue, db, wake } = await start(tool("ask", { question: "Which one?" }));
  await issue.comment("The first.");
  await eventually(() => issue.answers).toContain("Report.");
  await db.effect.updateMany({ data: { createdAt: fromNow(-DAY_MS) } });
  await wake("progress");
  expect(issue.answers).toEqual(["Which one?", "Report."]);
});

test("an Approval gets one reminder halfway, and its end is told", async () => {
  const policy = { grants: [{ tools: "close_issue", do: "approve" }] };
  const { issue, db, wake } = await start(tool("close_issue", { number: 1, confidence: 1 }), policy);
  await db.approval.updateMany({ data: { createdAt: fromNow(-2 * HOUR_MS), expiresAt: fromNow(HOUR_MS) } });
  await wake("progress");
  await wake("progress");
  expect(issue.answers.slice(1)).toEqual([expect.stringMatching(/^@ada I am still waiting for an Approval/)]);
  await db.approval.updateMany({ data: { expiresAt: new Date() } });
  await wake("session");
  expect(issue.answers.slice(2)).toEqual([expect.stringMatching(/^Report\.\s+Nobody approved my request in time/)]);
});

test("in a chat a reminder notifies whoever is to answer, and in their DM names nobody", async () => {
  const { slack, telegram, model, db, services } = await startEverywhere();
  model.script = delegating(() => tool("ask", { question: "Which one?" }));
  const places = [slack.channel(), telegram.group(), slack.dm()];
  for (const [index, mention] of [HEDDLE, "@heddle_bot", ""].entries()) await places[index].say(`${mention} look`);
  await until(() => places.every(({ answers }) => answers.length));
  await db.effect.updateMany({ data: { createdAt: fromNow(-DAY_MS) } });
  const sessions = await db.session.findMany();
  await services.store.transaction(async ({ wake }) => sessions.map(({ id }) => wake("progress", id)));
  await until(() => places.every(({ answers }) => answers.length === 2));
  expect(JSON.stringify(places[0].posted[1].blocks)).toContain('"type":"user"');
  expect(places[1].posted[1].args.text).toContain("tg://user?id=");
  expect(places[2].answers[1]).toMatch(/^I still need/);
});
