import { expect, onTestFinished, test, vi } from "vitest";
import { signal } from "../github/setup.ts";
import { setUp } from "./setup.ts";

const LONG = `${"First words. ".repeat(300)}\n\n${"Last words. ".repeat(100)}`;
const buttons = [{ label: "Stop", command: "stop", style: "danger" }];
const failure = (sending) =>
  sending.then(
    () => expect.unreachable(),
    (error) => error,
  );

function holdTheClock() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  return (ms) => vi.setSystemTime(Date.now() + ms);
}

test("General gets no thread id; a topic's is on every part, the reply on the first and buttons on the last", async () => {
  const { telegram, hear } = await setUp();
  const forum = telegram.group({ is_forum: true });
  await (await hear(forum)).send("Short.");
  const asked = await hear(forum, "@heddle_bot more", { topic: forum.openTopic(55) });
  const content = { kind: "message", text: LONG, buttons, replyTo: asked.details.message };
  await asked.send(content);

  const args = forum.posted.map((message) => message.args);
  expect(args.map((it) => it.message_thread_id)).toEqual([undefined, 55, 55]);
  expect(args.map((it) => it.reply_parameters?.message_id)).toEqual([undefined, asked.message.message_id, undefined]);
  expect(args.map((it) => it.reply_markup?.inline_keyboard)).toEqual([
    undefined,
    undefined,
    [[{ text: "Stop", callback_data: "stop", style: "danger" }]],
  ]);
  expect(args.every((it) => it.link_preview_options.is_disabled)).toBe(true);
  expect(asked.plan(content).map(({ recovery }) => recovery)).toEqual(["resend_once", "resend_once"]);
});

test("an answer in a DM is no reply, and one to a deleted message still arrives", async () => {
  const { telegram, hear } = await setUp();
  for (const chat of [telegram.dm(), telegram.group()]) {
    const { send, details } = await hear(chat);
    chat.messages.pop();
    await send({ kind: "message", text: "Yes.", replyTo: details.message });
    expect(chat.answers).toEqual(["Yes."]);
  }
  expect(telegram.dm().posted[0].args.reply_parameters).toBeUndefined();
});

test("markup that is refused is sent once more, as plain text", async () => {
  const { telegram, hear } = await setUp();
  const { send } = await hear(telegram.dm());
  const refusal = { status: 400, description: "Bad Request: can't parse entities: who knows" };
  telegram.fail("sendMessage", refusal);
  await send("Use **Map<string, T>** when a < b && c, as [here](https://example.com)");
  expect(telegram.dm().answers).toEqual(["Use Map<string, T> when a < b && c, as here (https://example.com)"]);
  telegram.fail("sendMessage", { ...refusal, times: 9 });
  expect(await failure(send("Again"))).toMatchObject({ kind: "invalid" });
  expect(telegram.count("sendMessage")).toBe(4);
});

test("a message is edited in place, loses its buttons, and goes on in new ones when it grows", async () => {
  const { telegram, hear } = await setUp();
  const dm = telegram.dm();
  const { send, plan } = await hear(dm);
  const [status] = await send({ kind: "message", text: "Working", buttons });
  expect(await send("Done", status)).toEqual([status]);
  expect(await send("Done", status)).toEqual([status]);
  expect(telegram.refused).toEqual(["Bad Request: message is not modified"]);
  expect(dm.posted).toMatchObject([{ text: "Done", reply_markup: undefined }]);

  await send(LONG, status);
  expect(dm.answers.join(" ").split(/\s+/)).toEqual(LONG.trim().split(/\s+/));
  expect(plan(LONG, status).map(({ recovery }) => recovery)).toEqual(["repeat", "resend_once"]);
});

test("a file and a reaction go to the topic, and typing shows where reactions are off", async () => {
  const { telegram, hear } = await setUp();
  const forum = telegram.group({ is_forum: true });
  const { send, details, message } = await hear(forum, "hi", { topic: forum.openTopic(55) });
  await send({ kind: "file", name: 'отчёт "1";\r\n.md', text: "# Ünï\n" });
  expect(forum.posted).toMatchObject([
    { message_thread_id: 55, document: { file_name: "отчёт_1_.md", content: "# Ünï\n" } },
  ]);

  await send({ kind: "reaction", message: details.message });
  expect(forum.reactions).toEqual([{ message: message.message_id, emoji: "👀" }]);
  telegram.fail("setMessageReaction", { status: 400, description: "Bad Request: REACTION_INVALID" });
  await failure(send({ kind: "reaction", message: details.message }));
  expect(forum.actions).toEqual(Array(2).fill({ action: "typing", topic: 55 }));
  expect(await failure(send({ kind: "label", add: ["bug"], remove: [] }))).toMatchObject({ kind: "invalid" });
});

test("each chat is paced by itself, with no hidden wait", async () => {
  const { telegram, hear } = await setUp();
  const [busy, calm] = [await hear(telegram.group()), await hear(telegram.dm())];
  const pass = holdTheClock();
  for (let count = 0; count < 5; count++) await busy.send("More");
  expect(await failure(busy.send("More"))).toMatchObject({ kind: "rate_limit", retryAfterMs: 3000 });
  await calm.send("Hello");
  pass(3000);
  await busy.send("More");
  expect(telegram.count("sendMessage")).toBe(7);
});

test("retry_after is obeyed for the whole chat, and for no other", async () => {
  const { telegram, hear } = await setUp();
  const forum = telegram.group({ is_forum: true });
  const [general, topic] = [await hear(forum), await hear(forum, "hi", { topic: forum.openTopic(55) })];
  const other = await hear(telegram.dm());
  const pass = holdTheClock();
  telegram.fail("sendMessage", { status: 429, parameters: { retry_after: 40 } });
  expect(await failure(general.send("One"))).toMatchObject({ kind: "rate_limit", retryAfterMs: 40_000 });
  pass(10_000);
  expect(await failure(topic.send("Two"))).toMatchObject({ kind: "rate_limit", retryAfterMs: 30_000 });
  await other.send("Three");
  pass(30_000);
  await topic.send("Two");
  expect(forum.answers).toEqual(["Two"]);
});

test.each([
  [{ status: 403, description: "Forbidden: bot was blocked by the user" }, "permission", /has blocked the bot/],
  [{ status: 403, description: "Forbidden: bot can't initiate conversation with a user" }, "permission", /press Start/],
  [{ status: 400, description: "Bad Request: TOPIC_CLOSED" }, "permission", /topic is closed/],
  [{ status: 400, description: "Bad Request: message thread not found" }, "not_found", /topic has been deleted/],
  [{ status: 401, description: "Unauthorized" }, "authentication", /TELEGRAM_BOT_TOKEN/],
  [{ status: 404, description: "No /bot4242:a-token-for-tests/sendMessage" }, "not_found", /redacted/],
  [{ status: 500 }, "no_answer", /500/],
  [{ status: 502, body: "<html>Bad Gateway</html>" }, "no_answer", /did not answer/],
  [{ drop: true }, "no_answer", /ECONNRESET/],
])("%j fails one try as %s", async (reply, kind, reason) => {
  const { telegram, hear } = await setUp();
  const { send } = await hear(telegram.dm());
  telegram.fail("sendMessage", reply);
  const error = await failure(send("Hello"));
  expect(error).toMatchObject({ name: "OutsideError", kind, message: expect.stringMatching(reason) });
  expect(error.stack + JSON.stringify(error)).not.toContain("a-token-for-tests");
  expect(telegram.count("sendMessage")).toBe(1);
});

test("nothing is sent past the deadline, and a refused connection is known to have sent nothing", async () => {
  const { telegram, hear } = await setUp();
  const [write] = (await hear(telegram.dm())).plan("Hello");
  expect(await failure(write.send(AbortSignal.abort()))).toMatchObject({ kind: "unreachable" });
  expect(telegram.count("sendMessage")).toBe(0);
  await telegram.down();
  await expect.poll(async () => (await failure(write.send(signal))).kind).toBe("unreachable");
});

test.each([false, true])("a group keeps its Thread through an upgrade (silent: %s)", async (silent) => {
  const { telegram, hear } = await setUp();
  const group = telegram.group({ type: "group" });
  const before = await hear(group);
  const [status] = await before.send("Working");
  const supergroup = group.upgrade({ silent });
  await telegram.delivered();
  await before.send("Done", status);
  await before.send({ kind: "message", text: "Here.", replyTo: before.details.message });
  expect(supergroup.posted).toMatchObject([{ text: "Done" }, { text: "Here.", reply_to_message: undefined }]);
  expect(telegram.refused).toHaveLength(silent ? 1 : 0);

  const after = await hear(supergroup);
  expect(after.thread).toMatchObject({ key: before.thread.key, place: { id: before.thread.place.id } });
});
