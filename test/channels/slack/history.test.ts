import { expect, test } from "vitest";
import { ownMessageKey } from "../../../core/events/event.ts";
import { HEDDLE } from "../../support/slack/index.ts";
import { connect, message, sendAll, setUp } from "./setup.ts";

test("a thread's history has the keys of its Events, and no request", async () => {
  const { slack, host, channel, general, last } = await setUp();
  await (await general.say("it broke")).reply(`${HEDDLE} why?`, { by: "grace" });
  const answer = message("A typo.");
  await sendAll(channel.plan(answer, last().thread));
  await slack.delivered();
  const events = await channel.history(last().thread);
  expect(events.map(({ key, text, actor, ask }) => [key, text, actor.kind, ask])).toEqual([
    [host.events[0].key, "it broke", "person", undefined],
    [last().key, "@heddle why?", "person", undefined],
    [ownMessageKey(answer.id), "A typo.", "self", undefined],
  ]);
});

test("a long thread gives its root and its latest replies", async () => {
  const { channel, general, last } = await setUp();
  const { ts } = await general.say("root");
  for (let count = 1; count <= 450; count++) general.add({ user: "U0ADA", text: `${count}`, thread_ts: ts });
  const texts = (await channel.history(last().thread)).map(({ text }) => text);
  expect([texts.length, texts[0], texts[1], texts.at(-1)]).toEqual([301, "root", "151", "450"]);
});

test("a thread under Heddle's message in a DM replies to it, and has a copy of it", async () => {
  const { slack, channel, last } = await setUp();
  const answer = message("Done.");
  const [sent] = await sendAll(channel.plan(answer, await channel.direct("slack:u0ada")));
  await slack.dm().say("how?", { thread_ts: slack.dm().posted[0].ts });
  expect(last().details.replyTo).toBe(sent.id);
  const [root] = await channel.history(last().thread);
  expect(root.text).toBe("Done.");
  expect(root.key).not.toBe(ownMessageKey(answer.id));
});

async function withPast() {
  const world = await setUp();
  const room = world.slack.channel({ members: ["ada"] });
  room.add({ user: "U0ADA", text: "ancient", ts: "1000000000.000001" });
  await (await room.say("we chose Postgres")).reply(`${HEDDLE} agreed?`);
  await room.say("lunch");
  const imported = () => world.host.imported.map(({ text, ask }) => ask ?? text);
  return { ...world, room, imported };
}

const PAST = ["lunch", "we chose Postgres", "@heddle agreed?"];

test("joining a channel imports its recent history, through a rate limit", async () => {
  const { slack, host, room, imported } = await withPast();
  slack.fail("conversations.replies", { status: 429, headers: { "retry-after": "1" } });
  await room.join("heddle");
  expect(host.joined).toMatchObject([{ visibility: "team" }]);
  await expect.poll(imported).toEqual(PAST);
});

test("an import that a stop cut short is taken up at the next start", async () => {
  const { slack, host, channel, room, imported } = await withPast();
  slack.fail("conversations.history", { status: 429, headers: { "retry-after": "600" } });
  await room.join("heddle");
  await expect.poll(() => slack.calls("conversations.history")).toHaveLength(1);
  await channel.stop();
  await connect(slack, host);
  await expect.poll(imported).toEqual(PAST);
  await expect.poll(() => host.load("imports")).toEqual({});
});
