import { expect, test } from "vitest";
import { partsOf } from "../../core/events/parts.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually, gate, until } from "../support/heddle.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { GRACE } from "../support/telegram/chat.ts";

const rows = (count, from = 0) =>
  Array.from({ length: count }, (_, at) => `row ${from + at}: the worker lost its connection`).join("\n");
const toHandle = ({ last }) => last.split("## To handle")[1];

test("a reply brings the whole message that it quotes", async () => {
  const { telegram, model, settled } = await startEverywhere();
  const group = telegram.group();
  const plan = { message_id: 7, date: 1, chat: { id: group.id, type: "supergroup" }, from: GRACE, text: rows(105) };
  group.say("@heddle_bot is the last step safe?", { replyTo: plan });
  await settled();
  expect(toHandle(model.calls[0])).toContain(plan.text);
});

test.each([30, 400])("a thread of %i long replies that is joined late is read with its opening", async (count) => {
  const { slack, model, settled } = await startEverywhere();
  const channel = slack.channel();
  const root = await channel.say("Checkout is down.", { silent: true, ts: "1700000000.000100" });
  for (let at = 1; at <= count; at++)
    await root.reply(`${rows(20)} note ${at}.`, { silent: true, by: "grace", ts: `${1_700_000_000 + at}.000100` });
  await root.reply(`${HEDDLE} where do we stand?`);
  await settled();
  const earlier = model.calls[0].last.split("## Earlier in this Thread")[1];
  expect(earlier).toMatch(new RegExp(`Checkout is down.*are left out.*note ${count}\\.`, "s"));
  expect(earlier).not.toContain("note 1.");
});

const FORWARD = { forward_origin: { type: "hidden_user", sender_user_name: "Eve" } };
const DOWN = "the disk is full";

test.each([
  ["a DM", (telegram) => telegram.dm(), "Why?", "Thanks."],
  ["a group, with the mention first", (telegram) => telegram.group(), "@heddle_bot why?", "Thanks."],
  ["a group, with the mention last", (telegram) => telegram.group(), "Look:", "Why, @heddle_bot ?"],
])("a paste that was split is one request in %s", async (_, open, first, last) => {
  const { telegram, model, db, settled } = await startEverywhere();
  const chat = open(telegram);
  // Telegram Desktop may cut as early as half way.
  const parts = [`${first}\n${rows(55)}`, ...Array.from({ length: 10 }, (__, at) => rows(98, 100 * (at + 1))), last];
  for (const part of parts) {
    chat.say(part, { date: 1_900_000_000 });
    await telegram.delivered();
  }
  await eventually(() => chat.answers).toEqual(["An answer."]);
  await settled();
  expect(model.calls).toHaveLength(1);
  expect(toHandle(model.calls[0]).match(/(?<=>\n)[^<]+(?=\n<\/event>)/g)).toEqual(parts);
  expect(await db.event.count({ where: { outcome: "request" } })).toBe(parts.length);
});

test("a credential that the client cut in two is in no prompt and no row, and its owner is told", async () => {
  const { telegram, model, db, settled } = await startEverywhere();
  const chat = telegram.dm();
  for (const part of [`${rows(98)}\nghp_Zq7Lm2Xw9R`, "t5Vb8Nc3Kd6Hs1Jf4Gy0Pe2Ua7\nWhy?"])
    chat.say(part, { date: 1_900_000_000 });
  await eventually(() => chat.answers.toSorted()).toEqual(["An answer.", expect.stringContaining("a credential")]);
  await settled();
  expect(model.calls[0].text).toMatch(/row 97:.*\[redacted].*Why\?/s);
  const stored = await db.event.findMany({ select: { text: true, details: true } });
  expect(JSON.stringify([model.calls.map(({ text }) => text), stored])).not.toMatch(/Zq7Lm2|Hs1Jf4/);
});

test("on Slack too, where a Session gets every part", async () => {
  const { slack, model, settled } = await startEverywhere();
  model.script = delegating(() => "Report.");
  const dm = slack.dm();
  await dm.say(rows(98));
  await dm.say("Why?");
  await eventually(() => dm.answers).toEqual(["Report."]);
  await settled();
  expect(model.calls.map(toHandle)).toEqual(Array(2).fill(expect.stringMatching(/row 0:.*row 97:.*Why\?/s)));
});

test("a short message waits for nothing, and another person's or a later one is no part of a paste", async () => {
  const { telegram, model, db, settled } = await startEverywhere();
  const group = telegram.group();
  group.say(`@heddle_bot why?\n${rows(98)}`, { date: 1_900_000_000 });
  group.say("by Grace", { by: GRACE, date: 1_900_000_000 });
  group.say("a minute later", { date: 1_900_000_060 });
  await eventually(() => group.answers[0]).toBe("An answer.");
  await settled();
  const outcomes = await db.event.findMany({ where: { actorKind: "person" }, orderBy: { seq: "asc" } });
  expect(outcomes.map(({ outcome }) => outcome)).toEqual(["request", "ignore", "candidate"]);
  expect(toHandle(model.calls[0])).not.toContain("by Grace");

  const [short] = outcomes.slice(-1);
  expect(partsOf(short, [short])).toEqual({ parts: [short], wholeAt: undefined });
});

test.each([
  ["a DM", (telegram) => telegram.dm(), "is this true?"],
  ["a group", (telegram) => telegram.group(), "@heddle_bot is this true?"],
])("forwards that come after their comment in %s are answered with it, and expose", async (_, open, comment) => {
  const { telegram, model, db, settled } = await startEverywhere();
  const [chat, held] = [open(telegram), gate()];
  model.script = ({ last }) => (last.includes(DOWN) ? "To all." : held.opened.then(() => "To the comment."));
  const { date } = chat.say(comment);
  await until(() => model.calls.length);
  chat.say(DOWN, { ...FORWARD, date });
  chat.say("and so is the other", { ...FORWARD, date });
  await until(async () => (await db.turn.findFirst()).endedAt);
  held.open();
  await eventually(() => chat.answers).toEqual(["To all."]);
  await settled();
  expect(model.calls.slice(1).map(toHandle)).toEqual([expect.stringMatching(/is this true.*disk is full.*the other/s)]);
  expect((await db.turn.findFirst({ orderBy: { createdAt: "desc" } })).exposure).toContain("forward");
});

test("so is a forward that comes before its comment, while a command stays a command", async () => {
  const { telegram, model, settled } = await startEverywhere();
  const dm = telegram.dm();
  dm.say(DOWN, FORWARD);
  dm.say("is this true?");
  await eventually(() => dm.answers).toEqual(["An answer."]);
  expect(model.calls.map(toHandle)).toEqual([expect.stringMatching(/disk is full.*is this true/s)]);
  dm.say(DOWN, FORWARD);
  dm.say("/help");
  await eventually(() => dm.answers.length).toBe(3);
  await settled();
  expect(model.calls.map(toHandle).join()).not.toContain("/help");
});

test("a credential in a later part is warned of", async () => {
  const { telegram, settled } = await startEverywhere();
  const dm = telegram.dm();
  dm.say(rows(98));
  dm.say(`token=ghp_${"a1B2c3D4e".repeat(4)}`);
  await settled();
  await eventually(() => dm.answers.length).toBe(2);
  expect(dm.answers.join()).toMatch(/credential|token/);
});

test("a paste at a Slack channel's top level is one request, in its first part's thread", async () => {
  const { slack, model, settled } = await startEverywhere();
  const channel = slack.channel();
  await channel.say(`${HEDDLE} why?\n${rows(90)}`, { ts: "1900000000.000100" });
  await channel.say("by Grace", { by: "grace", ts: "1900000000.000200" });
  await channel.say(rows(20, 90), { ts: "1900000000.000300" });
  await eventually(() => channel.answers).toEqual(["An answer."]);
  await channel.say(`${HEDDLE} and now?`, { ts: "1900000060.000100" });
  await settled();
  expect(toHandle(model.calls[0])).toMatch(/row 0:.*row 109:/s);
  expect(toHandle(model.calls[0])).not.toContain("by Grace");
  expect(channel.posted.map(({ thread_ts }) => thread_ts)).toEqual(["1900000000.000100", "1900000060.000100"]);
});
