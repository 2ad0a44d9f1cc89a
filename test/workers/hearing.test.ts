import { expect, test } from "vitest";
import { startEverywhere } from "../support/chats.ts";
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
