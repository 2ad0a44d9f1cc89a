import { expect, test } from "vitest";
import { budgetsOf } from "../../core/budgets/budgets.ts";
import { Pace } from "../../core/channels/pace.ts";
import { behindIf } from "../../core/queues/behind.ts";
import { parsePolicy } from "../../policies/schema.ts";
import { underPolicy } from "../support/authority.ts";
import { delegating, eventually, gate, until } from "../support/heddle.ts";

const OPEN = { name: "open", do: "requests", strangers: true };
const REVIEWS = { name: "reviews", when: { event: "revision" }, do: "start", role: "reviewer" };
const USED_UP = expect.stringMatching(/used up your allowance.*`limits.requests_per_stranger_per_day` is 3/);
const FOREVER = { times: Number.POSITIVE_INFINITY };

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));

/** The model answers a maintainer at once, and a stranger only when `held` opens. */
async function setUp(policy = {}, settings?) {
  const heddle = await underPolicy({ rules: [OPEN], ...policy }, undefined, settings);
  const { model, repo } = heddle;
  const held = gate();
  const isMaintainers = (last) => last.lastIndexOf("my turn") > last.lastIndexOf("@heddle hello");
  model.script = ({ last }) => (isMaintainers(last) ? "Yours." : held.opened.then(() => "Theirs."));
  async function mention(by, issue?) {
    const on = issue ?? (await repo.issue({ by, silent: true }));
    await on.comment("@heddle hello", { by });
    return on;
  }
  async function maintainerIsAnswered(issue) {
    await issue.comment("@heddle my turn", { by: "grace" });
    await eventually(() => issue.answers).toContain("Yours.");
  }
  return { ...heddle, held, mention, maintainerIsAnswered };
}

test("a stranger's burst gets their allowance and one notice, which leaves others theirs and returns a day later", async () => {
  const { mention, held, model, db, idle } = await setUp({ limits: { requests_per_stranger_per_day: 3 } });
  held.open();
  const issues = await times(20, () => mention("mallory"));
  await idle();
  const answers = () => issues.flatMap((issue) => issue.answers).sort();
  await eventually(answers).toEqual(["Theirs.", "Theirs.", "Theirs.", USED_UP]);
  expect([model.calls.length, await db.event.count({ where: { rule: "allowance" } })]).toEqual([3, 17]);

  await mention("oscar");
  await eventually(() => model.calls).toHaveLength(4);
  await db.allowance.updateMany({ data: { expiresAt: new Date() } });
  await mention("mallory");
  await eventually(() => model.calls).toHaveLength(5);
});

test("commands, edits and reviews use the allowance, and chatter does not", async () => {
  const limits = { requests_per_stranger_per_day: 3 };
  const { repo, issue, held, db, idle } = await setUp({ rules: [REVIEWS, OPEN], limits });
  const by = { by: "mallory" };
  held.open();
  const chatter = await issue.comment("Same here.", by);
  await issue.comment("@heddle help", by);
  await chatter.edit("@heddle same here", by);
  await repo.pull(by);
  await idle();
  const unreviewed = await repo.pull(by);
  await eventually(() => unreviewed.answers).toEqual([USED_UP]);
  expect(await db.session.count({ where: { parentId: null } })).toBe(1);
});

test("replies to strangers take nothing from a maintainer's share of a Thread", async () => {
  const { issue, mention, held, idle, receipt, maintainerIsAnswered } = await setUp({
    limits: { replies_per_ten_minutes: 2 },
  });
  held.open();
  await times(3, (n) => issue.comment("@heddle help", { by: `stranger${n}` }));
  await mention("mallory", issue);
  await idle();
  expect(await receipt("hello")).toBe("ignore: reply-limit");
  await maintainerIsAnswered(issue);
  await issue.comment("@heddle status", { by: "grace" });
  await eventually(() => issue.answers.at(-1)).toBe("I have nothing under way here.");
});

test("strangers hold only their own share of the Router", async () => {
  const { issue, mention, model, db, maintainerIsAnswered } = await setUp();
  await times(40, (n) => mention(`stranger${n}`));
  await eventually(() => db.lease.count({ where: { queue: "router" } })).toBe(40);
  await maintainerIsAnswered(issue);
  expect(model.calls.length).toBeLessThanOrEqual(8 + 1);
});

test("strangers hold only their own share of Sessions", async () => {
  const limits = { stranger_sessions_per_day: 100 };
  const { issue, mention, model, db, maintainerIsAnswered } = await setUp({ limits });
  model.script = delegating(model.script);
  await times(34, (n) => mention(`stranger${n}`));
  await eventually(() => db.session.count()).toBe(34);
  await maintainerIsAnswered(issue);
});

test("a maintainer goes before a stranger's Turn that is under way in the same Thread, which is not lost", async () => {
  const { issue, mention, model, held, idle, maintainerIsAnswered } = await setUp();
  await mention("mallory", issue);
  await until(() => model.calls.length);
  await mention("oscar", issue);
  await maintainerIsAnswered(issue);
  held.open();
  await eventually(() => issue.answers).toEqual(["Yours.", "Theirs.", "Theirs."]);
  await idle();
  expect(issue.answers).toHaveLength(3);
});

test("a maintainer takes the one model slot from a stranger, whose call is made again", async () => {
  const { issue, mention, model, held, maintainerIsAnswered } = await setUp({}, { HEDDLE_FAST_CONCURRENCY: "1" });
  const theirs = await mention("mallory");
  await until(() => model.calls.length);
  await maintainerIsAnswered(issue);
  held.open();
  await eventually(() => theirs.answers).toEqual(["Theirs."]);
});

test("look-ups of strangers hold up no maintainer, in their Thread or another", async () => {
  const { github, repo, issue, mention, held, db, maintainerIsAnswered } = await setUp();
  github.intercept(/collaborators\/stranger/, () => held.opened, FOREVER);
  await mention("stranger", issue);
  await until(() => github.count(/collaborators\/stranger/));
  await times(20, (n) => mention(`stranger${n}`));
  await maintainerIsAnswered(issue);
  await maintainerIsAnswered(await repo.issue());
  expect(github.count(/collaborators\/stranger/)).toBeLessThanOrEqual(4 + 1);
  held.open();
  await eventually(() => db.event.count({ where: { text: "@heddle hello", outcome: "request" } })).toBe(21);
});

test("strangers leave the last of GitHub's quota to everyone else", async () => {
  const { github, issue, mention, db, maintainerIsAnswered } = await setUp();
  github.remaining = 900;
  await maintainerIsAnswered(issue);
  const { number } = await mention("mallory");
  const { id } = await db.thread.findFirst({ where: { number } });
  await until(() => db.lease.findFirst({ where: { id, dueAt: { gt: new Date(Date.now() + 60_000) } } }));
  expect(github.count(/collaborators\/mallory/)).toBe(0);
});

test("a stranger's reply that cannot be sent holds up no maintainer's in that Thread", async () => {
  const { github, issue, mention, held, db, maintainerIsAnswered } = await setUp();
  held.open();
  github.intercept(/POST .*comments$/, ({ body }) => body.body.includes("Theirs") && { status: 502 }, FOREVER);
  await mention("mallory", issue);
  await until(() => db.effect.findFirst({ where: { error: { not: null } } }));
  await maintainerIsAnswered(issue);
});

test("strangers leave half of a service's burst", () => {
  const pace = new Pace("GitHub");
  const taken = (isBehind) =>
    Array.from({ length: 20 }).filter(() => {
      try {
        behindIf(isBehind, () => pace.take("writes", { everyMs: 60_000, burst: 10 }));
        return true;
      } catch {
        return false;
      }
    }).length;
  expect([taken(true), taken(false), taken(true)]).toEqual([5, 5, 0]);
});

test("strangers may spend half the total at most, and each a quarter of what all may", () => {
  const policy = parsePolicy("rules: []\nbudgets: { total: { day: { tokens: 800, usd: 20 }, month: null } }");
  const budgets = budgetsOf(policy, { trust: "stranger", stranger: "github:mallory" });
  expect(budgets.filter(({ ceiling }) => ceiling).map(({ budget, ceiling }) => [budget, ceiling])).toEqual([
    ["total", { tokens: 800, usd: 20 }],
    ["strangers", { tokens: 400, usd: 5 }],
    ["stranger github:mallory", { tokens: 100, usd: 1.25 }],
  ]);
});

test("a stranger who has spent their share is told so, with no Alert, and the next is still answered", async () => {
  const { mention, held, db, idle } = await setUp();
  held.open();
  await mention("mallory");
  await idle();
  await db.spend.updateMany({ where: { budget: "stranger github:mallory" }, data: { tokens: 1_250_000 } });
  const [refused, answered] = [await mention("mallory"), await mention("oscar")];
  await eventually(() => [...refused.answers, ...answered.answers]).toEqual([
    expect.stringContaining("today's budget for each stranger is used up"),
    "Theirs.",
  ]);
  expect(await db.alert.count()).toBe(0);
});
