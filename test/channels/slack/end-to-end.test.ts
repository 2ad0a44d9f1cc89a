import { expect, test } from "vitest";
import { eventually, startHeddle, until } from "../../support/heddle.ts";
import { HEDDLE, startSlack } from "../../support/slack/index.ts";

async function start(options = {}) {
  const slack = await startSlack(options);
  const heddle = await startHeddle(slack.env);
  slack.target = `${heddle.url}/slack/events`;
  heddle.model.script = () => "Because.";
  const settled = async () => {
    await slack.delivered();
    await heddle.idle();
  };
  return { ...heddle, slack, general: slack.channel({ name: "general" }), settled };
}

test.each([false, true])("twins and retries are answered once each (Socket Mode: %s)", async (socketMode) => {
  const { model, general, settled } = await start({ socketMode });
  const root = await general.say("It began on Tuesday.", { by: "grace", silent: true });
  const asked = await root.reply(`${HEDDLE} why, <@U0GRACE>?`);
  await asked.redeliver(1);
  await asked.redeliver(0);
  await eventually(() => general.answers).toEqual(["Because."]);
  const late = await general.say(`${HEDDLE} and this?`, { silent: true });
  await late.redeliver(1);
  await eventually(() => general.answers).toHaveLength(2);
  await settled();
  expect(general.posted.map(({ thread_ts }) => thread_ts)).toEqual([root.ts, late.ts]);
  expect(model.calls).toHaveLength(2);
  expect(model.calls[0].text).toContain("It began on Tuesday.");
  expect(model.calls[0].text).toContain("why, @grace?");
});

test("a DM with a file and a broadcast follow-up are both answered", async () => {
  const { slack } = await start();
  const asked = await slack.dm().say("why does this fail?", { files: [slack.file("log.txt", "Out of memory")] });
  await eventually(() => slack.dm().answers).toEqual(["Because."]);
  await asked.reply("and now?", { subtype: "thread_broadcast" });
  await eventually(() => slack.dm().posted.map(({ thread_ts }) => thread_ts)).toEqual([undefined, asked.ts]);
});

test("a reply with no answer, in a thread that may not be read, is not repeated and raises an Alert", async () => {
  const { slack, db, general } = await start();
  slack.scopes.delete("channels:history");
  slack.fail("chat.postMessage", { drop: true, after: true });
  await general.say(`${HEDDLE} why?`);
  const where = { content: { path: ["text"], equals: "Because." } };
  await until(async () => (await db.effect.findFirst({ where }))?.error);
  await db.effect.updateMany({ where, data: { dueAt: new Date() } });
  await db.lease.updateMany({ where: { queue: "delivery" }, data: { dueAt: new Date(0) } });
  await eventually(() => db.alert.findMany()).toMatchObject([{ evidence: expect.stringContaining("missing_scope") }]);
  expect(await db.effect.findFirst({ where })).toMatchObject({ state: "unknown", dueAt: null });
  expect(general.answers).toEqual(["Because."]);
});

test("an import costs no model call, and an archived channel fails only its own Effect", async () => {
  const { slack, model, db, general, settled } = await start();
  const lobby = slack.channel({ members: ["ada", "gus"] });
  await lobby.say(`${HEDDLE} an old question`, { silent: true });
  await lobby.join("heddle");
  await eventually(() => db.event.count({ where: { text: { contains: "an old question" } } })).toBe(1);
  await settled();
  expect(model.calls).toEqual([]);

  lobby.info.is_archived = true;
  await lobby.say(`${HEDDLE} why?`);
  await general.command("why?");
  await eventually(() => general.answers).toEqual(["Because."]);
  const where = { state: "failed", content: { path: ["text"], equals: "Because." } };
  await eventually(() => db.effect.findMany({ where })).toMatchObject([{ error: expect.stringContaining("archived") }]);
});

test("a request that begins a thread fetches no history, and a later one under chatter does", async () => {
  const { slack, general, settled } = await start();
  await general.say(`${HEDDLE} why?`);
  await eventually(() => general.answers).toHaveLength(1);
  const chatter = await general.say("It began on Tuesday.");
  await chatter.reply(`${HEDDLE} why?`);
  await eventually(() => general.answers).toHaveLength(2);
  await settled();
  expect(slack.calls("conversations.replies").map(({ ts }) => ts)).toEqual([chatter.ts]);
});
