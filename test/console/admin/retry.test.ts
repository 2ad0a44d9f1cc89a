import { expect, test } from "vitest";
import { createEffect } from "../../../core/effects/effects.ts";
import { getThread } from "../../../core/threads/threads.ts";
import { startEverywhere } from "../../support/chats.ts";
import { eventually, startHeddle, until } from "../../support/heddle.ts";
import { operationsOf } from "../operations.ts";

const POST = /POST .*issues\/\d+\/comments$/;
const MESSAGES = { content: { path: ["kind"], equals: "message" } };

/** As delivery leaves one whose fate it never learnt. */
const LOST = { state: "unknown", sent: [], dueAt: null, error: "No answer." };

async function setUp(heddle) {
  heddle.model.script = () => "The answer.";
  const { queues } = await operationsOf(heddle, "github:grace", "operator");
  const listed = async (id) => (await queues.get()).effects.find((effect) => effect.id === id);
  return { ...heddle, queues, listed, issue: await heddle.github.repo().issue() };
}

test("a refused reply is sent once, though two retry it, and one of unknown fate only if it is missing", async () => {
  const heddle = await setUp(await startHeddle());
  const { github, db, issue, queues, listed, idle } = heddle;
  const latest = () => db.effect.findFirst({ where: MESSAGES, orderBy: { seq: "desc" } });
  github.fail(POST, { status: 403, body: { message: "Issue is locked" } });
  await issue.comment("@heddle well?");
  await idle();
  const { id } = await latest();
  expect(await listed(id)).toMatchObject({ state: "failed", text: "The answer.", retry: { do: "send" } });
  const both = await Promise.allSettled([queues.retryEffect({ id }), queues.retryEffect({ id })]);
  expect(both.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  await idle();
  expect([issue.answers, await listed(id)]).toEqual([["The answer."], undefined]);
  await expect(queues.retryEffect({ id })).rejects.toThrow("It has not failed.");

  github.fail(POST, { status: 403, body: { message: "Issue is locked" } });
  await issue.comment("@heddle and now?");
  await idle();
  const ids = [id, (await latest()).id];
  await db.effect.updateMany({ where: { id: { in: ids } }, data: LOST });
  const { needs } = await (await operationsOf(heddle)).overview.get();
  expect(needs.filter(({ text }) => text.includes("may not have arrived"))).toHaveLength(2);
  for (const id of ids) expect(await queues.retryEffect({ id })).toContain("only if it is not there");
  await eventually(() => db.effect.count({ where: { ...MESSAGES, state: "sent" } })).toBe(2);
  expect([issue.answers, github.count(POST)]).toEqual([["The answer.", "The answer."], 4]);
});

test("nothing is retried that may have arrived unseen, was replaced, or whose Session was told", async () => {
  const { db, services, telegram, queues, listed, settled } = await setUp(await startEverywhere());
  const chat = telegram.dm();
  chat.say("well?");
  await until(() => chat.answers.length);
  await settled();
  const { id, threadId, eventId } = await db.effect.findFirst({ where: MESSAGES });
  async function refusalOf(data) {
    await db.effect.update({ where: { id }, data: { ...LOST, resent: false, awaited: false, ...data } });
    const { retry } = await listed(id);
    await expect(queues.retryEffect({ id })).rejects.toThrow(`conflict: ${retry.because}`);
    return retry.because;
  }
  expect(await refusalOf({})).toContain("cannot be looked up");
  expect(await refusalOf({ state: "failed", resent: true })).toContain("cannot be looked up");
  expect(await refusalOf({ state: "failed", awaited: true })).toContain("Its Session was told");
  expect(chat.answers).toEqual(["The answer."]);

  const origin = { thread: await getThread(db, threadId), eventId, requester: "telegram:1001" };
  await services.store.transaction((tx) =>
    createEffect(tx, origin, { kind: "message", text: "Done." }, { slot: "card" }),
  );
  expect(await refusalOf({ state: "failed", slot: "card" })).toContain("A later version");
});

test("an Event that was set aside is admitted again, and waits in its queue while all is paused", async () => {
  const heddle = await setUp(await startHeddle());
  const { github, issue, queues, idle } = heddle;
  let isDown = true;
  github.intercept(/GET .*permission/, () => (isDown ? { status: 422, body: {} } : undefined), { times: Infinity });
  await issue.comment("@heddle well?", { by: "grace" });
  await idle();
  const [event] = (await queues.get()).events;
  expect(event).toMatchObject({ actor: "github:grace", thread: { name: "acme/api#1" } });

  isDown = false;
  await expect((await operationsOf(heddle, "github:olive", "operator")).pause.begin()).rejects.toThrow("forbidden");
  const admin = await operationsOf(heddle);
  await admin.pause.begin();
  await queues.retryEvent(event);
  await expect(queues.retryEvent(event)).rejects.toThrow("is not set aside");
  const admission = async () => (await queues.get()).queues.find(({ queue }) => queue === "admission");
  await eventually(admission).toMatchObject({ waiting: 1, running: 0 });
  expect(await queues.get()).toMatchObject({ pause: { author: "github:ada" }, events: [] });
  await admin.pause.end();
  await eventually(() => issue.answers).toEqual([expect.stringContaining("could not finish"), "The answer."]);
});
