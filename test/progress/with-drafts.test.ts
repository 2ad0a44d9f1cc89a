import { describe, expect, test } from "vitest";
import { startWriting } from "../drafts/setup.ts";
import { delegating, eventually, gate, until } from "../support/heddle.ts";
import { http } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { GRACE } from "../support/telegram/chat.ts";

const STATUSES = { HEDDLE_STATUS_AFTER_SECONDS: "2" };

/** A Session whose status is up, and whose report has begun to show below it. */
async function midReport(where, policy?, as?) {
  const heddle = await startWriting(policy, STATUSES);
  const { model, pens, telegram, channel } = heddle;
  model.script = delegating(model.script);
  const place = where === "slack" ? channel : telegram.group();
  const asked = await place.say(where === "slack" ? `${HEDDLE} why?` : "@heddle_bot why?", as);
  await eventually(() => place.answers).toEqual(["I am on it."]);
  pens[0].write("It is because ");
  await eventually(() => place.answers[1]).toMatch(/^It is because/);
  const tell = (words) =>
    where === "slack" ? asked.reply(`${HEDDLE} ${words}`) : place.say(`@heddle_bot ${words}`, { replyTo: asked });
  return { ...heddle, place, asked, tell };
}

describe.each(["slack", "telegram"])("on %s, a status and a draft both give way", (where) => {
  test.each([
    ["the report", ({ pens }) => pens[0].end("of the cache."), /^It is because of the cache\.$/],
    ["a stop", ({ tell }) => tell("stop"), /^Stopped\.$/],
    [
      "a failure",
      ({ pens, model }) => {
        model.script = () => http(400, { error: { message: "No." } });
        pens[0].snap();
      },
      /could not/,
    ],
  ])("to %s", async (_, end, left) => {
    const heddle = await midReport(where);
    await end(heddle);
    await eventually(() => heddle.place.answers).toEqual([expect.stringMatching(left)]);
  });
});

test("both go when the question is deleted, and only the new report stays when it is corrected", async () => {
  const { asked, pens, place, model, ask } = await midReport("slack");
  await asked.edit(`${HEDDLE} how?`);
  await until(() => model.calls.length === 3);
  pens[1].end("Like this.");
  await eventually(() => place.answers).toEqual(["Like this."]);

  const again = await ask();
  await until(() => place.answers.length === 2);
  pens[2].write("It is because ");
  await until(() => place.answers.length === 3);
  await again.remove();
  await eventually(() => place.answers).toEqual(["Like this."]);
});

test("both go when shadow mode is switched on", async () => {
  const { setPolicy, pens, place } = await midReport("slack");
  await setPolicy({ shadow: true });
  pens[0].end("of the cache.");
  await eventually(() => place.answers).toEqual([]);
});

test("a report does not wait for a status whose write hangs", async () => {
  const { slack, model, pens, channel, ask, db } = await startWriting({}, STATUSES);
  model.script = delegating(model.script);
  const hung = gate();
  slack.intercept("chat.postMessage", () => hung.opened);
  await ask();
  await until(() => slack.calls("chat.postMessage").length);
  pens[0].end("Report.");
  await eventually(() => channel.answers).toEqual(["Report."]);
  expect(await db.effect.findFirst({ where: { slot: { not: null } }, orderBy: { seq: "asc" } })).toMatchObject({
    state: "sending",
    error: null,
  });
  hung.open();
  await until(() => slack.calls("chat.delete").length);
  await eventually(() => channel.answers).toEqual(["Report."]);
});

test("a stranger's status and draft leave room for their own answer", async () => {
  const policy = { rules: [{ name: "open", do: "requests", strangers: true }] };
  const { pens, place, settled, telegram } = await midReport("telegram", policy, { by: GRACE });
  pens[0].end("of the cache.");
  await settled();
  await eventually(() => place.answers).toEqual(["It is because of the cache."]);
  expect(telegram.requests.filter(({ method }) => method === "sendMessage")).toHaveLength(2);
});
