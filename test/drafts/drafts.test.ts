import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { delegating, eventually, gate, startServer, until } from "../support/heddle.ts";
import { http, tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { startWriting } from "./setup.ts";

/** Several times as long as a draft takes to show. */
const longEnough = () => sleep(700);

const withoutStatus = (channel) =>
  channel.posted.filter(({ blocks }) => blocks?.at(-1).type !== "actions").map(({ text }) => text);

test("an answer that is whole at once is one write", async () => {
  const { model, ask, settled, writes } = await startWriting();
  model.script = () => "It is because of the cache.";
  await ask();
  await settled();
  expect(writes()).toEqual(["postMessage"]);
});

test("the answer takes its draft's place, with its links and its own marker", async () => {
  const { db, pens, channel, begin, settled, writes } = await startWriting();
  await begin();
  const [{ ts }] = channel.posted;
  pens[0].write("of [the cache](https://nodejs.org/api/) and ");
  await eventually(() => channel.answers).toEqual(["It is because of the cache and"]);
  pens[0].end("more.");
  await until(() => writes().includes("update"));
  await settled();
  const { id, sent } = await db.effect.findFirst({ where: { content: { path: ["kind"], equals: "message" } } });
  expect(writes()).toEqual(["startStream", "appendStream", "stopStream", "update"]);
  expect(channel.posted).toMatchObject([
    {
      ts,
      text: "It is because of the cache (https://nodejs.org/api/) and more.",
      metadata: { event_payload: { effect: id } },
    },
  ]);
  expect(sent).toEqual([{ id: `${channel.id}/${ts}`, url: expect.any(String) }]);
});

test("words that turn out to precede silence are taken down, and nobody's receipt counts them as a reply", async () => {
  const { db, pens, channel, begin, settled } = await startWriting();
  await begin();
  pens[0].end(tool("stay_silent", {}));
  await settled();
  expect(channel.answers).toEqual([]);
  expect(await db.event.count({ where: { actorKind: "self" } })).toBe(0);
});

test("a failure in mid-sentence leaves only word of it", async () => {
  const { model, pens, channel, begin, settled } = await startWriting();
  await begin();
  model.script = () => http(400, { error: { message: "No." } });
  pens[0].snap();
  await settled();
  expect(channel.answers).toEqual([expect.stringMatching(/could not/)]);
});

test("a stop takes the draft down, and later words never show", async () => {
  const { pens, channel, begin, settled } = await startWriting();
  const asked = await begin();
  await asked.reply(`${HEDDLE} stop`);
  await eventually(() => channel.answers).toEqual(["Stopped."]);
  pens[0].write("of many more words ");
  await longEnough();
  pens[0].end("that came.");
  await settled();
  expect(channel.answers).toEqual(["Stopped."]);
});

test("a successor writes over the draft that was left, in the same message", async () => {
  const { env, stop, pens, channel, begin, settled } = await startWriting();
  await begin();
  const [{ ts }] = channel.posted;
  await stop();
  await startServer(env);
  pens[1].write("Another start ");
  await eventually(() => channel.answers).toEqual(["Another start …"]);
  pens[1].end("and its end.");
  await settled();
  expect(channel.posted).toMatchObject([{ ts, text: "Another start and its end." }]);
});

test("a successor that has nothing to say takes down the draft that was left", async () => {
  const { env, stop, pens, channel, begin, settled } = await startWriting();
  await begin();
  await stop();
  await startServer(env);
  pens[1].end(tool("stay_silent", {}));
  await settled();
  expect(channel.answers).toEqual([]);
});

test("a draft whose first write lost its answer is found and taken down, and no other message is", async () => {
  const { slack, pens, channel, settled } = await startWriting();
  const asked = await channel.say(`${HEDDLE} help`);
  await settled();
  const [help] = channel.answers;
  // As an answer would be whose edit had brought no marker.
  delete channel.posted[0].metadata;
  slack.fail("chat.startStream", { drop: true, after: true });
  await asked.reply(`${HEDDLE} why?`);
  pens[0].write("It is because ");
  await eventually(() => channel.answers).toEqual([help, "It is because"]);
  channel.messages.push(...channel.messages.splice(1, 1));
  pens[0].end("of the cache.");
  await settled();
  expect(channel.answers).toEqual([help, "It is because of the cache."]);
});

test.each(["chat.startStream", "chat.appendStream"])(
  "the answer does not wait for a %s that hangs, or suffer from it",
  async (method) => {
    const { slack, pens, channel, ask, settled } = await startWriting();
    const hung = gate();
    slack.intercept(method, () => hung.opened);
    await ask();
    pens[0].write("It is ");
    await until(() => slack.calls("chat.startStream").length > 0);
    pens[0].write("because ");
    await until(() => slack.calls(method).length > 0);
    pens[0].end("of the cache.");
    await eventually(() => channel.answers).toEqual(["It is because of the cache."]);
    hung.open();
    await settled();
    expect(channel.answers).toEqual(["It is because of the cache."]);
  },
);

test("an addition to a stream that is under way keeps no answer from its draft's place", async () => {
  const { slack, pens, channel, begin, settled, writes } = await startWriting();
  await begin();
  const [[{ ts }], hung] = [channel.posted, gate()];
  slack.intercept("chat.appendStream", () => hung.opened);
  pens[0].write("of the ");
  await until(() => writes().includes("appendStream"));
  pens[0].end("cache.");
  await eventually(() => channel.answers).toEqual(["It is because of the cache."]);
  hung.open();
  await settled();
  await longEnough();
  expect(writes()).toEqual(["startStream", "appendStream", "stopStream", "update"]);
  expect(channel.posted).toMatchObject([{ ts, text: "It is because of the cache." }]);
});

test("the answer does not wait for an edit that hangs, which then undoes nothing", async () => {
  const { slack, pens, landed, settled, writes } = await startWriting();
  const [dm, hung] = [slack.dm(), gate()];
  await dm.say("why?");
  pens[0].write("It is ");
  await eventually(() => dm.answers).toEqual(["It is …"]);
  await landed();
  slack.intercept("chat.update", () => hung.opened);
  pens[0].write("because ");
  await until(() => writes().includes("update"));
  pens[0].end("of the cache.");
  await eventually(() => dm.answers).toEqual(["It is because of the cache."]);
  hung.open();
  await settled();
  expect(dm.answers).toEqual(["It is because of the cache."]);
});

test("an answer goes out while a reaction still hangs", async () => {
  const { slack, db, model, channel, ask, settled } = await startWriting();
  const hung = gate();
  slack.intercept("reactions.add", () => hung.opened);
  model.script = delegating(() => until(() => slack.calls("reactions.add").length > 0).then(() => "Report."));
  await ask();
  await eventually(() => channel.answers).toEqual(["Report."]);
  const reaction = await db.effect.findFirst({ where: { content: { path: ["kind"], equals: "reaction" } } });
  expect(reaction).toMatchObject({ state: "sending", attempts: 1, error: null });
  hung.open();
  await settled();
  expect(channel.answers).toEqual(["Report."]);
});

test("the answer is a new message where its draft cannot be edited now, or is gone", async () => {
  const { slack, pens, channel, begin, settled, ask } = await startWriting();
  await begin();
  slack.fail("chat.update", { status: 429, headers: { "retry-after": "60" } });
  pens[0].end("of the cache.");
  await settled();
  expect(channel.answers).toEqual(["It is because of the cache."]);

  await ask();
  pens[1].write("A second ");
  await until(() => channel.posted.length === 2);
  await channel.remove(channel.posted[1]);
  pens[1].end("answer.");
  await settled();
  expect(channel.answers).toEqual(["It is because of the cache.", "A second answer."]);
});

test("shadow mode shows no draft, and takes down one that it finds", async () => {
  const { pens, channel, ask, begin, settled, setPolicy, writes, model } = await startWriting();
  await begin();
  await setPolicy({ shadow: true });
  pens[0].end("of the cache.");
  await settled();
  expect(channel.answers).toEqual([]);

  const before = writes();
  await ask();
  await until(() => model.calls.length === 2);
  pens[1].write("Nobody sees this ");
  await longEnough();
  pens[1].end("either.");
  await settled();
  expect(writes()).toEqual(before);
});

test("a Session's report streams, is written again below a follow-up, and ends as the Thread's one message", async () => {
  const { model, pens, channel, ask, settled } = await startWriting();
  model.script = delegating(model.script);
  const asked = await ask();
  pens[0].write("The first report ");
  await eventually(() => withoutStatus(channel)).toEqual(["The first report"]);
  const followUp = await asked.reply("and the tests?");
  await until(() => model.calls.length === 2 && longEnough().then(() => true));
  pens[0].end("is done.");
  pens[1].write("The second ");
  await eventually(() => withoutStatus(channel)).toEqual(["The second"]);
  pens[1].end("report.");
  await settled();
  await eventually(() => channel.answers).toEqual(["The second report."]);
  expect(Number(channel.posted[0].ts)).toBeGreaterThan(Number(followUp.ts));
});

test("a model that talks before its tool calls notifies once, and their arguments never show", async () => {
  const { slack, model, pens, channel, ask, settled } = await startWriting();
  model.script = delegating(model.script);
  await ask();
  pens[0].write("Let me look. ");
  await eventually(() => withoutStatus(channel)).toEqual(["Let me look."]);
  pens[0].end(tool("recall", { query: "an argument" }));
  await until(() => model.calls.length === 3);
  pens[1].write("And once more. ");
  await longEnough();
  pens[1].end(tool("recall", { query: "another argument" }));
  const report = "A long report. ".repeat(30);
  pens[2].write(report);
  await eventually(() => withoutStatus(channel)).toEqual([report.trim()]);
  pens[2].end("The end.");
  await settled();
  expect(slack.calls("chat.startStream")).toHaveLength(2);
  expect(JSON.stringify(slack.requests)).not.toMatch(/argument|once more/);
});

test("a Session's draft is taken down once more people can read its Thread", async () => {
  const { model, pens, channel, ask, db } = await startWriting();
  model.script = delegating(model.script);
  await ask();
  pens[0].write("For members ");
  await eventually(() => withoutStatus(channel)).toEqual(["For members"]);
  await channel.join("gus");
  await until(() => db.place.count({ where: { hasOutsiders: true } }));
  pens[0].write("only. ");
  await eventually(() => withoutStatus(channel)).toEqual([]);
  pens[0].end();
  await eventually(() => channel.answers).toEqual([expect.stringContaining("more people")]);
});
