import { expect, test } from "vitest";
import { findFreePort } from "../../support/free-port.ts";
import { eventually, gate, startHeddle, startServer, until } from "../../support/heddle.ts";
import { GRACE } from "../../support/telegram/chat.ts";
import { startTelegram } from "../../support/telegram/index.ts";
import { SECRET } from "./setup.ts";

async function start(settings = {}) {
  const telegram = await startTelegram();
  const heddle = await startHeddle({ ...telegram.env, HEDDLE_ADMINS: "telegram:1001,telegram:1002", ...settings });
  heddle.model.script = () => "Because.";
  return { ...heddle, telegram };
}

test("two servers keep one poller, and the second takes over from the first", async () => {
  const { telegram, env, stop, db } = await start();
  const dm = telegram.dm();
  await until(() => telegram.poller);
  await startServer(env);
  dm.say("why \u0000 \ud83d?");
  await eventually(() => dm.answers).toEqual(["Because."]);
  expect(await db.event.count({ where: { actor: "telegram:1001" } })).toBe(1);
  expect(telegram.conflicts).toBe(0);

  await stop();
  dm.say("and why now?");
  await eventually(() => dm.answers).toEqual(["Because.", "Because."]);
  expect(telegram.refused).toEqual([]);
});

test("an update posted three times during a slow answer is acknowledged at once, and answered once", async () => {
  const port = await findFreePort();
  const webhook = { PORT: `${port}`, HEDDLE_PUBLIC_URL: `http://127.0.0.1:${port}`, TELEGRAM_WEBHOOK_SECRET: SECRET };
  const { telegram, model, idle } = await start(webhook);
  const thinking = gate();
  model.script = () => thinking.opened.then(() => "Because.");
  await until(() => telegram.webhook);
  telegram.dm().say("why?");
  const [update] = telegram.pending;
  await until(() => model.calls.length);
  expect([await telegram.post(update), await telegram.post(update)]).toEqual([200, 200]);
  thinking.open();
  await eventually(() => telegram.dm().answers).toEqual(["Because."]);
  await idle();
  expect(telegram.count("sendMessage")).toBe(1);
  expect(model.calls).toHaveLength(1);
});

test("a blocked bot fails that reply with a reason, and no other", async () => {
  const { telegram, db } = await start();
  telegram.dm(GRACE).say("why?");
  telegram.dm(GRACE).setBotStatus("kicked");
  telegram.dm().say("why?");
  await eventually(() => telegram.dm().answers).toEqual(["Because."]);
  const failed = { state: "failed", content: { path: ["kind"], equals: "message" } };
  await eventually(() => db.effect.findMany({ where: failed })).toMatchObject([
    { error: "Telegram refused (403): this person has blocked the bot" },
  ]);
});

test("an upgraded group is still one Place with one Thread, and its earlier talk is context", async () => {
  const { telegram, model, db } = await start();
  const group = telegram.group({ type: "group" });
  group.setBotStatus("member");
  group.say("the cache is cold");
  const supergroup = group.upgrade();
  supergroup.say("@heddle_bot why?");
  await eventually(() => supergroup.answers).toEqual(["Because."]);
  expect(model.calls[0].text).toContain("the cache is cold");
  expect(await db.place.count({ where: { channel: "telegram", joined: true } })).toBe(1);
  expect(await db.thread.count()).toBe(1);
});

test("an album is one request with all of its files, wherever its caption is", async () => {
  const { telegram, model, db, idle } = await start();
  const [dm, group] = [telegram.dm(), telegram.group()];
  const send = (chat, name, caption) =>
    chat.say(caption, {
      media_group_id: `album${chat.id}`,
      document: telegram.file(`Inside ${name}`, { file_name: `${name}.txt`, mime_type: "text/plain" }),
    });
  send(dm, "a");
  send(dm, "b");
  send(dm, "c", "compare these");
  send(group, "a");
  send(group, "b", "@heddle_bot compare these");
  send(group, "c");
  await telegram.delivered();
  expect(await db.event.count({ where: { actor: "telegram:1001" } })).toBe(6);

  await eventually(() => [dm.answers, group.answers]).toEqual([["Because."], ["Because."]]);
  await idle();
  expect(model.calls.map(({ last }) => last.split("## To handle")[1])).toEqual(
    Array(2).fill(expect.stringMatching(/Inside a.*Inside b.*Inside c.*compare these/s)),
  );
  expect(await db.event.count({ where: { rule: "album" } })).toBe(4);
});
