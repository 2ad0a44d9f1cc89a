import { expect, test } from "vitest";
import { eventually, gate, until } from "../support/heddle.ts";
import { takePen } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { startWriting } from "./setup.ts";

const callsOf = ({ requests }, name) => requests.flatMap(({ method, args }) => (method === name ? args : []));

test("Slack finds no mention, link or picture in a stream", async () => {
  const { pens, channel, ask } = await startWriting();
  await ask();
  pens[0].write(
    "Hello <!channel> <@U0ADA> @here #general &lt;!here> evil**.**com ![a](https://nodejs.org/a.png) nodejs.org/b end ",
  );
  await eventually(() => channel.answers[0]).toMatch(/end$/);
  expect(channel.answers[0]).not.toMatch(/<[!@]\w|@\w|#\w|&\w|\.[\w*]|\]\(|:\//);
});

test("a draft is edited where Slack has no stream for it: in a DM, when it refuses, and once one has run out", async () => {
  const { slack, pens, channel, ask, landed, settled } = await startWriting();
  const dm = slack.dm();
  await dm.say("why?");
  pens[0].write("In a DM ");
  await eventually(() => dm.answers).toEqual(["In a DM …"]);
  await landed();
  pens[0].end("too.");

  slack.fail("chat.startStream", { error: "channel_type_not_supported" });
  await ask();
  pens[1].write("Refused ");
  await eventually(() => channel.answers).toEqual(["Refused …"]);
  await landed();
  pens[1].end("once.");

  await ask();
  pens[2].write("A stream ");
  await eventually(() => channel.answers[1]).toBe("A stream");
  channel.posted[1].streaming_state = "completed";
  pens[2].write("that ran out ");
  await eventually(() => channel.answers[1]).toBe("A stream that ran out …");
  await landed();
  pens[2].end("goes on.");
  await settled();
  expect([...dm.answers, ...channel.answers]).toEqual([
    "In a DM too.",
    "Refused once.",
    "A stream that ran out goes on.",
  ]);
  expect(slack.calls("chat.delete")).toEqual([]);
});

test("past their share of Slack's limits answers show no draft, and all arrive", async () => {
  const { slack, model, db, settled } = await startWriting();
  const pens = Array.from({ length: 12 }, takePen);
  const unused = [...pens];
  model.script = () => unused.shift().answer;
  const channels = pens.map(() => slack.channel());
  await Promise.all(channels.map((channel) => channel.say(`${HEDDLE} why?`)));
  await until(() => model.calls.length === 12);
  const began = Date.now();
  for (const pen of pens) pen.write("It is because ");
  await eventually(() => db.draft.count({ where: { busyUntil: null } })).toBe(12);
  for (const pen of pens) pen.end("of the cache.");
  await settled();
  expect(channels.map(({ answers }) => answers)).toEqual(pens.map(() => ["It is because of the cache."]));
  expect(slack.calls("chat.startStream").length).toBeLessThanOrEqual(5 + (Date.now() - began) / 4000);
});

test("a Telegram DM previews the latest part with no link, and the answer is then one new message", async () => {
  const { telegram, pens, settled } = await startWriting();
  const dm = telegram.dm();
  dm.say("why?");
  pens[0].write("See **[the docs](https://nodejs.org/api/)** and ");
  await eventually(() => dm.preview?.text).toBe("See the docs and");
  expect(JSON.stringify(callsOf(telegram, "sendMessageDraft"))).not.toContain("nodejs");
  expect(dm.answers).toEqual([]);
  pens[0].write(`more.\n\n${"Words and words.\n\n".repeat(300)}The last ones `);
  await eventually(() => dm.preview.text).toMatch(/The last ones$/);
  pens[0].end("of all.");
  await settled();
  expect(dm.answers.join("\n")).toMatch(
    /^See the docs and more\.(?:\s+Words and words\.){300}\s+The last ones of all\.$/,
  );
  expect(new Set(callsOf(telegram, "sendMessageDraft").map(({ draft_id }) => draft_id)).size).toBe(1);
});

test("in a Telegram group a draft replies to its question, and an edit that lands late cannot undo the answer", async () => {
  const { telegram, pens, settled } = await startWriting();
  const group = telegram.group();
  const asked = group.say("@heddle_bot why?");
  pens[0].write("It is ");
  await eventually(() => group.answers).toEqual(["It is …"]);
  expect(group.posted[0].reply_to_message.message_id).toBe(asked.message_id);
  expect(callsOf(telegram, "sendMessage")).toMatchObject([{ text: "Writing …" }]);
  const [hung, landed] = [gate(), gate()];
  telegram.intercept("editMessageText", () => hung.opened);
  telegram.intercept("editMessageText", () => landed.open(), { after: true });
  pens[0].write("because ");
  await until(() => callsOf(telegram, "editMessageText").length > 1);
  pens[0].end("of the cache.");
  await eventually(() => group.answers.at(-1)).toBe("It is because of the cache.");
  hung.open();
  await landed.opened;
  await settled();
  expect(group.answers).toEqual(["It is because of the cache."]);
});

test("a Telegram group keeps none of the words of a draft whose first write lost its answer", async () => {
  const { telegram, pens, settled } = await startWriting();
  const group = telegram.group();
  telegram.fail("sendMessage", { drop: true, after: true });
  group.say("@heddle_bot why?");
  pens[0].write("It is not ");
  await until(() => group.answers.length);
  pens[0].end("unsafe.");
  await settled();
  expect(group.answers).toEqual(["Writing …", "It is not unsafe."]);
});
