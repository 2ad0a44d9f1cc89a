import { expect, test } from "vitest";
import { dollars, spentDollars } from "../../core/money.ts";
import { DAY_MS, fromNow, HOUR_MS } from "../../core/time.ts";
import { countFigures, describeFigures } from "../../features/watchdog/figures.ts";
import { operationsOf } from "../console/operations.ts";
import { heddle as command } from "../review/setup.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually, gate, startHeddle, startServer, until } from "../support/heddle.ts";
import { http, tool } from "../support/model.ts";
import { createFolder } from "../support/product.ts";
import { HEDDLE } from "../support/slack/index.ts";
import { midnight, storeRequests } from "./day.ts";

test("money is never rounded to nothing, nor shown as whole when it is not", () => {
  const shown = [0, 0.000_02, 0.004, 0.05, 0.256, 12.5, 1500].map(dollars);
  expect(shown).toEqual(["$0", "<$0.0001", "$0.004", "$0.05", "$0.26", "$12.50", "$1,500"]);
  const unpriced = [0, 0.004].map((usd) => spentDollars({ usd, hasUnpriced: true }));
  expect(unpriced).toEqual(["cost unknown", "at least $0.004"]);
});

test("the Overview and the Bulletin give the answers of a day that was worked out beforehand", async () => {
  const heddle = await startHeddle();
  const { db, github, idle } = heddle;
  await github.repo().issue().then(idle);
  const from = midnight(2);
  const to = new Date(Number(from) + DAY_MS);
  await storeRequests(db, (await db.thread.findFirst()).id, from);
  const call = { journalId: "trn_day1", eventId: "evt_day1", tier: "fast", model: "m", cachedTokens: 0, durationMs: 1 };
  await db.modelCall.create({
    data: { ...call, id: "a", inputTokens: 300_000, outputTokens: 25_000, createdAt: from },
  });

  const { days } = await (await operationsOf(heddle)).overview.get();
  expect(days.find(({ day }) => from.toISOString().startsWith(day))).toMatchObject({
    turns: 150,
    requests: 150,
    answered: 149,
    medianSeconds: 75,
    slowSeconds: expect.closeTo(134.2),
  });
  const figures = await countFigures(db, from, to);
  expect(figures).toMatchObject({ load: { events: 150, turns: 150, replies: 149 }, failures: { effects: 1 } });
  expect(describeFigures(figures, to)).toContain("325,000 tokens in 1 call, cost unknown");
  await db.modelCall.updateMany({ data: { microUsd: 4000 } });
  expect(describeFigures(await countFigures(db, from, to), to)).toContain("325,000 tokens in 1 call, $0.004");
});

test("a reply counts when it arrives, a refused one never, and a plan once", async () => {
  const heddle = await startHeddle();
  const { db, github, model, idle } = heddle;
  const ada = await operationsOf(heddle);
  const repo = github.repo();
  const sum = async (figure) => (await ada.overview.get()).days.reduce((all, day) => all + day[figure], 0);
  const replies = async () => (await countFigures(db, new Date(0), fromNow(HOUR_MS))).load.replies;
  model.script = () => "Yes.";
  github.fail(/POST .*comments$/, { status: 422 });
  await repo.issue({ body: "@heddle one" }).then(idle);
  expect([await sum("requests"), await sum("medianSeconds"), await replies()]).toEqual([1, 0, 0]);

  const slow = gate();
  github.intercept(/POST .*comments$/, () => slow.opened.then(() => undefined));
  await repo.issue({ body: "@heddle two" });
  const { eventId: id } = await until(() =>
    db.effect.findFirst({ where: { state: "sending", content: { path: ["kind"], equals: "message" } } }),
  );
  const { receivedAt } = await db.event.findUnique({ where: { id } });
  const heldMs = Date.now() - Number(receivedAt);
  slow.open();
  await idle();
  expect(await sum("medianSeconds")).toBeGreaterThanOrEqual(heldMs / 1000);

  model.script = () => http(400);
  await repo.issue({ body: "@heddle three" }).then(idle);
  expect([await sum("requests"), await sum("answered")]).toEqual([3, 1]);

  const tasks = [
    { title: "Survey", role: "assistant" },
    { title: "Announce", role: "assistant" },
  ];
  const plan = tool("propose_plan", { title: "Release", autonomy: "start", tasks });
  model.script = delegating(({ called }) => (called.length > 0 ? "Planned." : plan), "planner");
  const before = await replies();
  const issue = await repo.issue({ body: "@heddle plan the release" });
  await idle();
  await ada.tasks.dropPlan(await db.plan.findFirst()).then(idle);
  expect(await db.effect.count({ where: { slot: { startsWith: "plan:" }, state: "sent" } })).toBe(2);
  expect([await sum("answered"), (await replies()) - before]).toEqual([2, issue.answers.length]);
});

test("a new time for the Bulletin moves the next one", async () => {
  const { db, env, stop, database } = await startHeddle();
  await stop();
  const lease = { queue: "watchdog", id: "bulletin" };
  await db.lease.create({ data: { ...lease, dueAt: fromNow(20 * HOUR_MS) } });
  const soon = new Date(Math.floor(Date.now() / HOUR_MS + 2) * HOUR_MS);
  await startServer(
    { ...env, HEDDLE_BULLETIN_AT: `${soon.getUTCHours()}:00` },
    { client: database.connect(), backend: database.backend },
  );
  await eventually(async () => (await db.lease.findFirst({ where: lease })).dueAt).toEqual(soon);
});

test("the console and the command line explain a link however it was copied", async () => {
  const heddle = await startEverywhere();
  const { db, github, slack, telegram, model, settled, env } = heddle;
  model.script = () => "Yes.";
  const issue = await github
    .repo({ name: "Acme/API", visibility: "private", roles: { mallory: "none" } })
    .issue({ body: "@heddle described" });
  await settled();
  await issue.comment("@heddle commented");
  const eng = slack.channel({ name: "eng" });
  await eng.say(`${HEDDLE} slacked`);
  const forum = telegram.group({ is_forum: true, username: "Open_Team" });
  const { message_id } = forum.say("@heddle_bot wired", { topic: forum.openTopic(55) });
  await until(() => db.event.count({ where: { text: { contains: "wired" } } }));
  await settled();

  const find = (words) => db.event.findFirst({ where: { text: { contains: words } } });
  const [described, commented, slacked, wired] = await Promise.all(
    ["described", "commented", "slacked", "wired"].map(find),
  );
  const replyTo = async ({ id }) =>
    (await db.effect.findFirst({ where: { eventId: id, content: { path: ["kind"], equals: "message" } } })).sent[0].url;
  const elsewhere = (link) => link.replace(/^.*\/archives|\?.*/g, "").replace(/^/, "https://other.slack.com/archives");
  const links = [
    [`${issue.url}#issue-3141592`, described],
    [commented.url.toLowerCase(), commented],
    [commented.url.replace("Acme/API/issues", "ACME/api/pull"), commented],
    [elsewhere(slacked.url), slacked],
    [wired.url.replace(/\d+$/, "55/$&?single"), wired],
    [`t.me/open_team/55/${message_id}`, wired],
    [await replyTo(commented), commented, true],
    [elsewhere(await replyTo(slacked)), slacked, true],
    [await replyTo(wired), wired, true],
  ];
  const [ada, mallory] = [await operationsOf(heddle), await operationsOf(heddle, "github:mallory", "viewer")];
  for (const [link, { id }, isOwn] of links) {
    expect.soft((await ada.activity.list({ link })).explained, link).toMatchObject({ events: [{ id }], isOwn });
    expect.soft((await ada.activity.explain({ event: link })).receipts, link).toMatchObject([{ event: { id } }]);
    expect.soft((await mallory.activity.list({ link })).explained, link).toEqual({ isLink: true, events: [] });
  }
  expect((await command(["explain", links[5][0]], createFolder(), env)).stdout).toContain(wired.id);
  await expect(ada.activity.explain({ event: "https://example.com/blog" })).rejects.toThrow(/Copy link/);
});
