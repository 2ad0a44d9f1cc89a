import { expect, test, vi } from "vitest";
import { SettingError } from "../../../core/config/settings.ts";
import { startTelegram } from "../../support/telegram/index.ts";
import { connect, connectWebhook, createHost, SECRET, setUp } from "./setup.ts";

const logged = (host) => expect.poll(() => host.logged.join(""));

async function setUpWebhook() {
  const [telegram, host] = [await startTelegram(), createHost()];
  const channel = await connectWebhook(telegram, host);
  await vi.waitUntil(() => telegram.webhook, 20_000);
  return { telegram, host, channel };
}

test.each([
  [{ TELEGRAM_BOT_TOKEN: "bot4242:a-token-for-tests" }, /^TELEGRAM_BOT_TOKEN must be the whole token/],
  [{ TELEGRAM_BOT_TOKEN: "", TELEGRAM_WEBHOOK_SECRET: SECRET }, /^TELEGRAM_BOT_TOKEN is missing/],
  [{ TELEGRAM_WEBHOOK_SECRET: "a+b=" }, /^TELEGRAM_WEBHOOK_SECRET must be/],
  [{ TELEGRAM_API_URL: "127.0.0.1" }, /^TELEGRAM_API_URL must be a URL/],
])("%j stops the start with the fix", async (env, fix) => {
  const error = await connect(await startTelegram(), createHost(), env).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SettingError);
  expect(error.message).toMatch(fix);
});

test("the start sets the menu and warns of privacy mode, in which /ask still works", async () => {
  const { telegram, host, channel, hear } = await setUp({ privacyMode: true });
  await logged(host).toMatch(/privacy mode.*\/setprivacy.*\/ask@heddle_bot/);
  await expect.poll(() => telegram.commands.map(({ command }) => command)).toContain("ask");
  const group = telegram.group();
  group.say("@heddle_bot hi");
  await hear(group, "/ask@heddle_bot hi");
  expect(host.events).toMatchObject([{ ask: "hi" }]);
  expect(await channel.startLink("a_1")).toBe("https://t.me/heddle_bot?start=a_1");
  expect((await setUp()).host.logged.join("")).not.toContain("privacy");
});

test("a start while Telegram is down keeps its name, catches up, and logs no token", async () => {
  const { telegram, host, channel } = await setUp();
  await channel.stop();
  await telegram.down();
  telegram.commands = [];
  telegram.dm().say("anyone there?");
  expect((await connect(telegram, host)).mention()).toBe("@heddle_bot");
  await logged(host).toContain("will be asked for again");
  await telegram.up();
  await telegram.delivered();
  expect(host.events).toMatchObject([{ ask: "anyone there?" }]);
  await expect.poll(() => telegram.commands).not.toEqual([]);
  expect(host.logged.join("")).not.toContain("a-token-for-tests");
});

test("a polled update is confirmed only once it is stored", async () => {
  const { telegram, host } = await setUp();
  const store = host.receive;
  host.receive = (events) => (events[0].text === "two" ? Promise.reject(new Error("No database")) : store(events));
  for (const text of ["one", "two", "three"]) telegram.dm().say(text);
  await expect.poll(() => host.logged.filter((line) => line.includes("No database")).length).toBeGreaterThan(1);
  expect(telegram.pending.map(({ message }) => message.text)).toEqual(["two", "three"]);
  host.receive = store;
  await telegram.delivered();
  expect(host.events.map(({ text }) => text)).toEqual(["one", "two", "three"]);
});

test("an update that cannot be read is stored, and blocks nothing", async () => {
  const { telegram, host, hear } = await setUp();
  telegram.update({ message: { chat: "gone" } });
  telegram.dm().say("from the far future", { date: 1e15 });
  telegram.update({ something_new: {} });
  await hear(telegram.dm(), "hello");
  expect(host.events.map(({ kind }) => kind)).toEqual(["other", "other", "other", "message"]);
});

test("ids that start anew after an idle spell are not skipped", async () => {
  const { telegram, hear } = await setUp();
  await hear(telegram.dm(), "before");
  const polls = telegram.count("getUpdates");
  telegram.changes.emit("change");
  await expect.poll(() => telegram.count("getUpdates")).toBeGreaterThan(polls);
  telegram.fail("getUpdates", { drop: true, after: true });
  telegram.nextId = 7;
  expect((await hear(telegram.dm(), "after")).text).toBe("after");
});

test.each([
  [409, "Conflict", /Stop the other program/],
  [401, "Unauthorized", /revoked. Set TELEGRAM_BOT_TOKEN/],
])("a %i while polling is logged with the fix, and polling goes on", async (status, description, fix) => {
  const { telegram, host, hear } = await setUp();
  telegram.fail("getUpdates", { status, description });
  await hear(telegram.dm(), "one");
  await logged(host).toMatch(fix);
  expect((await hear(telegram.dm(), "two")).text).toBe("two");
});

test("a webhook's update is acknowledged only once stored", async () => {
  const { telegram, host } = await setUpWebhook();
  const store = host.receive;
  host.receive = () => Promise.reject(new Error("No database"));
  telegram.dm().say("hello");
  expect(await telegram.post(telegram.pending[0])).toBe(503);
  host.receive = store;
  await telegram.delivered();
  expect(host.events).toMatchObject([{ ask: "hello" }]);
  expect(telegram.count("getUpdates")).toBe(0);
});

test("a webhook with a wrong secret or a bad body is refused", async () => {
  const { telegram, host } = await setUpWebhook();
  expect(await telegram.post({ update_id: 1 }, "")).toBe(401);
  expect(await telegram.post({ update_id: 1 }, `${SECRET}x`)).toBe(401);
  expect(await telegram.post("{")).toBe(400);
  expect(await telegram.post({ message: {} })).toBe(400);
  expect(await telegram.post({ update_id: 1, text: "x".repeat(2 ** 20) })).toBe(413);
  const unmeasured = await fetch(telegram.webhook.url, {
    method: "POST",
    headers: { "x-telegram-bot-api-secret-token": SECRET },
    body: new Blob([" ".repeat(2 ** 21)]).stream(),
    duplex: "half",
  });
  expect(unmeasured.status).toBe(413);
  expect(host.events).toEqual([]);
});

test.each([
  [undefined, /no webhook was registered.*setWebhook/],
  ["http://localhost:3000", /must be a public https address/],
])("with the public address %s, the log says how to get a webhook", async (publicUrl, fix) => {
  const host = Object.assign(createHost(), { publicUrl });
  await connect(await startTelegram(), host, { TELEGRAM_WEBHOOK_SECRET: SECRET });
  await logged(host).toMatch(fix);
});

test("polling removes the webhook that this Heddle set, and nobody else's", async () => {
  const { telegram, host, channel } = await setUpWebhook();
  await channel.stop();
  const laptop = createHost();
  const other = await connect(telegram, laptop);
  await logged(laptop).toContain("If a webhook is set, remove it");
  await other.stop();
  expect(telegram.webhook).toBeDefined();

  await connect(telegram, host);
  await expect.poll(() => telegram.poller).toBeDefined();
  expect(telegram.webhook).toBeUndefined();
});
