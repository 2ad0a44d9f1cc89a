import { expect, test } from "vitest";
import { spanOf } from "../../features/recall/span.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating } from "../support/heddle.ts";
import { tool } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

const DAY_S = 86_400;
let serial = 0;
const daysAgo = (days) => `${Math.floor(Date.now() / 1000 - days * DAY_S)}.${String(++serial).padStart(6, "0")}`;
const dateOf = (days) => new Date(Date.now() - days * DAY_S * 1000).toISOString().slice(0, 10);
/** Said before Heddle came. */
const earlier = (room, text, days, fields = {}) =>
  room.say(text, { by: "grace", silent: true, ts: daysAgo(days), ...fields });

async function start(policy?) {
  const heddle = await startEverywhere(policy);
  /** The result of one call, made for a request. */
  async function result(ask, name, args) {
    heddle.model.script = delegating(({ called }) => (called.length > 0 ? "Done." : tool(name, args)));
    await ask();
    await heddle.settled();
    return heddle.model.calls.findLast(({ called }) => called.length > 0).last;
  }
  const inSlack = (room, args, name = "read_chat") => result(() => room.say(`${HEDDLE} catch me up`), name, args);
  return { ...heddle, result, inSlack };
}

test("what did I miss: from before Heddle came, with replies under their threads, and links that stay live", async () => {
  const { slack, model, settled } = await start();
  slack.user("ada", { tz: "Asia/Tokyo" });
  const general = slack.channel();
  await earlier(general, "The old logo", 20);
  const old = await earlier(general, "Which cache?", 15);
  await earlier(general, "Too early", 14, { thread_ts: old.ts });
  const rollout = await earlier(general, "The rollout began", 3);
  await earlier(general, `Use ghp_${"aB3d".repeat(9)}`, 2.5);
  await earlier(general, "It is at 50%: https://status.example.net/rollout", 2, { thread_ts: rollout.ts });
  await earlier(general, "We chose Redis", 1, { thread_ts: old.ts });
  let read;
  model.script = delegating(({ called, last }) => {
    if (called.length === 0) return tool("read_chat", { since: dateOf(5) });
    read = last;
    return `[Redis](${/url="(.*)">\nWe chose/.exec(last)[1]}), [half](https://status.example.net/rollout)`;
  });
  await general.say(`${HEDDLE} what did I miss?`);
  await settled();

  expect([...read.matchAll(/>\n(.*)\n<\/quote>/g)].map(([, text]) => text)).toEqual([
    "The rollout began",
    "It is at 50%: https://status.example.net/rollout",
    "Use [redacted]",
    "We chose Redis",
    "@heddle what did I miss?",
  ]);
  expect(read).toContain(`${dateOf(5)} 00:00 to now. Times are in Asia/Tokyo.`);
  expect(read).toMatch(/Replies in threads begun before [\d-]+ are here only if Heddle heard them/);
  expect(read).toMatch(/reply-in="thr_\w+: Which cache\?"/);
  const links = general.posted.at(-1).blocks[0].elements[0].elements.filter(({ type }) => type === "link");
  expect(links.map(({ url }) => url)).toEqual([
    expect.stringContaining(`thread_ts=${old.ts}`),
    "https://status.example.net/rollout",
  ]);
});

test("what was forgotten, deleted or edited out does not come back, though Slack still has it", async () => {
  const { slack, model, db, settled, inSlack } = await start();
  const general = slack.channel();
  model.script = ({ called }) =>
    called.length > 0 ? "Kept." : tool("remember", { text: "The vault word is quillwort" });
  await general.say(`${HEDDLE} remember that the vault word is quillwort`);
  await (await general.say("Delete me", { by: "grace" })).remove();
  await (await general.say("Lunch at noon", { by: "grace" })).edit("Lunch at one");
  await settled();
  const { id } = await db.memory.findFirst();
  model.script = ({ called }) => (called.length > 0 ? "Gone." : tool("forget", { id }));
  await general.say(`${HEDDLE} forget the vault word`);
  await settled();

  const read = await inSlack(general, { since: "yesterday" });
  expect(read).toContain("Lunch at one");
  expect(read).not.toMatch(/quillwort|Delete me|noon/);
});

test("a long span comes in pages, and threads past the limit come with the next call", async () => {
  const { slack, inSlack } = await start();
  const general = slack.channel();
  for (let index = 0; index < 300; index++) {
    const { ts } = await earlier(general, `Note ${index}.`, 3 - index / 1000);
    if (index < 32) await earlier(general, `Reply ${index}.`, 2.5, { thread_ts: ts });
  }
  const span = { since: dateOf(4), until: dateOf(1) };
  expect(await inSlack(general, span)).toContain("Replies in 2 threads are not fetched yet");
  const pages = [await inSlack(general, span)];
  for (let from; (from = /from=(\d+) to go on/.exec(pages.at(-1))?.[1]); )
    pages.push(await inSlack(general, { ...span, from }));
  expect(pages.length).toBeGreaterThan(1);
  expect(pages[0]).not.toContain("not fetched");
  const said = pages.join().match(/(?<=\n)(?:Note|Reply) \d+\./g);
  expect([said.length, new Set(said).size]).toEqual([332, 332]);
});

test("another chat is read only within the Audience, from a chat and from GitHub", async () => {
  const { github, slack, settled, result, inSlack } = await start({
    spaces: { team: ["slack:#general", "github:acme/api"] },
  });
  const [general, random, board] = [{ name: "general" }, { name: "random" }, { name: "board", is_private: true }].map(
    (each) => slack.channel(each),
  );
  await general.say("Ship on Friday", { by: "grace" });
  await board.say("The merger", { by: "grace" });
  await settled();
  const from = async (repo, chat) =>
    result(async () => (await github.repo(repo).issue()).comment("@heddle catch me up"), "read_chat", {
      since: "yesterday",
      chat,
    });

  expect(await inSlack(random, { since: "yesterday", chat: "general" })).toContain("Ship on Friday");
  const refused = await inSlack(random, { since: "yesterday", chat: "#board" });
  expect(refused).toMatch(/^Error: #board cannot be read.*: #general, #random\.$/);
  expect(await inSlack(random, { since: "yesterday", chat: "#nothing" })).toBe(refused.replace("#board", "#nothing"));
  expect(await from({ name: "acme/api", visibility: "private" }, "#general")).toContain("Ship on Friday");
  expect(await from({ name: "acme/site" }, "#general")).toMatch(/cannot be read.*none\.$/);
});

test("where the service gives no history, or is failing, the result says so", async () => {
  const { slack, telegram, result, inSlack, settled } = await start();
  const group = telegram.group();
  group.say("Standup is moved");
  const read = await result(() => group.say("@heddle_bot catch me up"), "read_chat", { since: "yesterday" });
  expect(read).toMatch(/gives Heddle no history[^]*Standup is moved/);

  const general = slack.channel();
  await general.say("Heard at the time");
  await settled();
  slack.fail("conversations.history", { status: 429, headers: { "retry-after": "1" } });
  expect(await inSlack(general, { since: "yesterday" })).toMatch(/may be missing.*rate limit[^]*Heard at the time/);
});

test("recall filters by Place, author and date, and links to each source", async () => {
  const { github, slack, link, settled, inSlack } = await start();
  await link("slack:u0grace", "github:grace");
  const [general, random] = [slack.channel({ name: "general" }), slack.channel({ name: "random" })];
  await general.say("Caching goes to Redis", { by: "grace", ts: daysAgo(40) });
  for (let index = 0; index < 40; index++) await general.say(`Caching, caching ${index}`);
  await random.say("Caching is a joke", { by: "grace" });
  const issue = await github.repo().issue();
  await issue.comment("Caching needs a test", { by: "grace" });
  await settled();
  const found = async (args) =>
    [...(await inSlack(general, args, "recall")).matchAll(/ url="http.*">\n(.*)/g)].map(([, text]) => text).sort();

  expect(await found({ query: "caching", author: "Grace" })).toEqual([
    "Caching goes to Redis",
    "Caching is a joke",
    "Caching needs a test",
  ]);
  expect(await found({ query: "caching", since: dateOf(60), until: dateOf(30) })).toEqual(["Caching goes to Redis"]);
  expect(await found({ query: "caching", place: "#random" })).toEqual(["Caching is a joke"]);
  expect(await found({ author: "github:grace", place: "here" })).toEqual(["Caching goes to Redis"]);
  expect(await inSlack(general, { author: "Zed" }, "recall")).toContain("I know nobody called Zed");
});

test.each([
  [{ since: "Monday" }, "2026-03-22T23:00", "2026-03-31T10:00"],
  [{ since: "yesterday", until: "yesterday" }, "2026-03-28T23:00", "2026-03-29T22:00"],
  [{ since: "2026-03-01 09:30 UTC", until: "2026-03-02T09:30" }, "2026-03-01T09:30", "2026-03-02T08:30"],
])("%j is read on the asker's clock, over a change to summer time", (given, since, until) => {
  const span = spanOf(given, "Europe/Berlin", new Date("2026-03-30T10:00Z"));
  expect(span).toEqual({ since: new Date(`${since}Z`), until: new Date(`${until}Z`) });
});

test.each([
  [{ since: "03/04" }, "no time that I can read"],
  [{ since: "2026-02-30" }, "no time that I can read"],
  [{ since: "2999-01-01" }, "in the future"],
  [{ since: "today", until: "2020-01-01" }, "must be later"],
])("%j is refused", (given, why) => expect(() => spanOf(given, "UTC")).toThrow(why));
