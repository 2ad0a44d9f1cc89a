import { expect, test } from "vitest";
import { tryOut } from "../../../apps/bot/connections/trials.ts";
import { doctor } from "../../doctor/setup.ts";
import { settle } from "../../support/chats.ts";
import { GRACE } from "../../support/discord/chat.ts";
import { HEDDLE, startDiscord } from "../../support/discord/index.ts";
import { eventually, startHeddle, startServer, until } from "../../support/heddle.ts";
import { startWithDiscord } from "./setup.ts";

const SEND = "POST /channels/:/messages";

test("a broken connection and a restart both resume the session, and lose nothing", async () => {
  const { discord, general, settled, stop, env } = await startWithDiscord();
  await settled();
  discord.gateway.drop();
  general.say(`${HEDDLE} why?`);
  await eventually(() => general.answers).toEqual(["Because."]);
  await settled();

  await stop();
  discord.dm(GRACE).say("a first DM");
  await startServer(env);
  await eventually(() => discord.dm(GRACE).answers).toEqual(["Because."]);
  expect([discord.gateway.identifies, discord.gateway.resumes, general.answers.length]).toEqual([1, 2, 1]);
});

test("after a lost session it catches up from history, in every kind of chat, and answers nothing twice", async () => {
  const { discord, general, settled, stop, env } = await startWithDiscord();
  const forum = discord.channel({ isForum: true });
  discord.dm().say("why?");
  general.say(`${HEDDLE} why?`, { by: GRACE });
  await settled();
  await stop();
  discord.gateway.forget();

  for (let count = 0; count < 120; count++) general.say(`chatter ${count}`, { by: discord.users.get("3003") });
  const [thread, closed, added] = [general.thread("New"), forum.post("Closed", "Hm."), discord.channel()];
  const chats = [general, discord.dm(), discord.dm(GRACE), thread, closed, added];
  for (const chat of chats) chat.say(`${HEDDLE} while you were away`);
  closed.archive();
  await startServer(env);
  const counts = () => chats.map(({ answers }) => answers.length);
  await eventually(counts).toEqual([2, 2, 1, 1, 1, 1]);
  await settled();

  discord.gateway.forget();
  thread.say(`${HEDDLE} and while you were running`);
  await eventually(() => thread.answers).toHaveLength(2);
  await settled();
  expect(counts()).toEqual([2, 2, 1, 2, 1, 1]);
});

test("the first start answers nothing that was written before it", async () => {
  const discord = await startDiscord();
  const general = discord.channel();
  general.say(`${HEDDLE} long ago`, { at: Date.now() - 60_000 });
  const heddle = await startHeddle({ ...discord.env, HEDDLE_ADMINS: "discord:2002" });
  await settle(heddle, discord);
  expect([heddle.model.calls, general.answers]).toEqual([[], []]);
});

test("a send whose answer is lost is not doubled: by reading back, or else by its nonce", async () => {
  const { discord, general, settled } = await startWithDiscord();
  const dm = discord.dm();
  discord.fail(SEND, { drop: true, after: true, times: 2 });
  general.say(`${HEDDLE} why?`);
  await until(() => general.posted.length);
  discord.nonces.clear();

  dm.say("why?");
  await until(() => dm.posted.length);
  // History has yet to show this one.
  const late = dm.messages.pop();
  await settled();
  dm.messages.push(late);
  expect([general.answers, dm.answers, discord.count(SEND)]).toEqual([["Because."], ["Because."], 3]);
});

test("a missing intent is named with its fix, and mentions are still answered", async () => {
  const { discord, general, logs, services } = await startWithDiscord({}, { hasContentIntent: false });
  const named = /Message Content intent is off.*Turn on Message Content Intent/;
  general.say(`${HEDDLE} why?`);
  await eventually(() => general.answers).toEqual(["Because."]);
  expect(logs.map(({ msg }) => msg).join("\n")).toMatch(named);
  expect(await tryOut("discord", discord.env, services), "in the console").toMatch(named);
  expect((await doctor("discord", discord.env)).find((line) => line.startsWith("warn"))).toMatch(named);
});

test("a revoked token is named with its fix, holds up no other Channel, and stops the next start", async () => {
  const { discord, github, logs, settled, env } = await startWithDiscord();
  const named = /wrong or revoked.*Reset Token.*DISCORD_BOT_TOKEN/;
  await settled();
  discord.token = "NzAwMQ.tested.another";
  discord.gateway.drop(4004);
  await until(() => logs.some(({ msg }) => named.test(msg)));
  const issue = await github.repo().issue();
  await issue.comment("@heddle why?");
  await eventually(() => issue.answers).toEqual(["Because."]);
  await expect(startServer(env)).rejects.toThrow(named);
});

test("doctor names a missing permission, an unknown role and the way into a server", async () => {
  const discord = await startDiscord();
  const { data } = discord.channel({ name: "news" });
  data.permission_overwrites = [{ id: discord.guild.id, type: 0, allow: "0", deny: String(1 << 11) }];
  const report = async () => (await doctor("discord", { ...discord.env, DISCORD_TRUSTED_ROLES: "42" })).join("\n");
  expect(await report()).toMatch(/warn permissions.*#news \(Send Messages\).*\nwarn roles.*42.*Copy Role ID/);
  discord.guild.removeBot();
  expect(await report()).toMatch(/warn servers.*oauth2\/authorize\?client_id=7001/);
  expect(discord.gateway.identifies).toBe(0);
});
