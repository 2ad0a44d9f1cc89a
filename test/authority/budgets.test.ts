import { expect, test } from "vitest";
import { budgetsOf } from "../../core/budgets/budgets.ts";
import { setPaused } from "../../core/policy/pause.ts";
import { parsePolicy } from "../../policies/schema.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { underPolicy } from "../support/authority.ts";
import { delegating, eventually, gate, until } from "../support/heddle.ts";
import { http, tool } from "../support/model.ts";
import { startProduct } from "../support/product.ts";

await ensureBuild();

const SMALL_ANSWERS = { HEDDLE_FAST_MAX_OUTPUT_TOKENS: "300", HEDDLE_STRONG_MAX_OUTPUT_TOKENS: "300" };

/** An answer that states its own usage. */
const using = (prompt_tokens, completion_tokens, cached_tokens = 0) =>
  http(200, {
    choices: [{ message: { role: "assistant", content: "Answer." }, finish_reason: "stop" }],
    usage: { prompt_tokens, completion_tokens, prompt_tokens_details: { cached_tokens } },
  });

test("50 Sessions racing on two processes stay under one budget", { timeout: 600_000 }, async () => {
  const ceiling = 150_000;
  const rules = [{ name: "all", when: { event: "opened" }, do: "start", role: "assistant" }];
  const { github, model, db, env, stop, services, setPolicy, idle } = await underPolicy({}, {}, SMALL_ANSWERS);
  await idle();
  await setPolicy({ rules, budgets: { total: { day: { tokens: ceiling } } } });
  await setPaused(services.store, true, "test");
  for (let index = 0; index < 50; index++) await github.repo().issue();
  await stop();

  const products = [1, 2].map((key) =>
    startProduct({ ...env, HEDDLE_HOME: `${env.HEDDLE_HOME}/${key}`, OPENAI_API_KEY: `process-${key}` }),
  );
  await Promise.all(products.map((product) => product.ready()));
  model.script = () => tool("list_repositories");
  await db.pause.deleteMany();
  await until(async () => (await db.session.count({ where: { state: "failed" } })) === 50, 150_000);

  const { _sum: used } = await db.modelCall.aggregate({ _sum: { inputTokens: true, outputTokens: true } });
  const spent = used.inputTokens + used.outputTokens;
  expect(spent).toBeLessThanOrEqual(ceiling);
  expect(spent).toBeGreaterThan(ceiling * 0.9);
  expect(await db.modelCall.count()).toBe(model.calls.length);
  expect(new Set(model.calls.map(({ headers }) => headers.authorization)).size).toBe(2);
  expect(await db.spend.findFirst({ where: { budget: "total" } })).toMatchObject({
    tokens: BigInt(spent),
    reservedTokens: 0n,
  });
  expect(await db.session.count({ where: { result: "today's budget is used up" } })).toBe(50);
});

test("money is counted at the policy's prices, with one warning at 80%, and admins have no personal ceiling", async () => {
  const models = { fast: "priced", strong: "priced", prices: { priced: { input: 10, cached_input: 1, output: 100 } } };
  const budgets = { person: { day: { tokens: 1e9, usd: 0.5 } } };
  const { issue, model, db, idle } = await underPolicy({ models, budgets }, {}, SMALL_ANSWERS);
  model.script = () => using(30_000, 300, 10_000);
  for (const by of ["grace", "grace", "grace", "ada"]) {
    await issue.comment("@heddle hello", { by });
    await idle();
  }
  const refusal =
    "I could not finish this: today's budget for each person is used up. An admin can raise `budgets.person.day` in the policy.";
  expect(issue.answers).toEqual(["Answer.", "Answer.", refusal, "Answer."]);
  expect(model.calls.map(({ body }) => body.model)).toEqual(["priced", "priced", "priced"]);
  expect(await db.modelCall.findFirst()).toMatchObject({ microUsd: 240_000 });
  expect(await db.alert.findMany({ orderBy: { createdAt: "asc" } })).toMatchObject([
    { title: expect.stringMatching(/person github:grace.* is 80% used/), count: 1 },
    { title: expect.stringContaining("is used up") },
  ]);
});

test("a model with no price is counted in tokens, and only a price of zero is free", async () => {
  const budgets = { total: { month: { tokens: 10_000 } } };
  const { issue, model, idle, setPolicy } = await underPolicy({ budgets }, {}, SMALL_ANSWERS);
  model.script = () => using(9000, 300);
  const ask = () => issue.comment("@heddle hello").then(idle);
  await ask();
  await ask();
  await setPolicy({ budgets, models: { prices: { "test-fast": { input: 0, output: 0 } } } });
  await ask();
  expect(issue.answers).toEqual(["Answer.", expect.stringContaining("this month's budget is used up"), "Answer."]);
});

test("strangers spend their own budget and the total, and no Place's", () => {
  const names = (trust) =>
    new Set(
      budgetsOf(parsePolicy("rules: []"), { placeId: "p", personId: "q", sessionId: "s", trust }).map(
        ({ budget }) => budget,
      ),
    );
  expect(names("stranger")).toEqual(new Set(["total", "strangers", "session s"]));
  expect(names("trusted")).toEqual(new Set(["total", "place p", "person q", "session s"]));
});

test("one switch pauses everything, Events are still stored, and all goes on afterwards", async () => {
  const { services, repo, issue, model, db, idle } = await underPolicy();
  const slow = gate();
  model.script = delegating(() => slow.opened.then(() => "Report."));
  await issue.comment("@heddle look");
  await until(() => model.calls.length === 2);
  await setPaused(services.store, true, "test");
  slow.open();
  const other = await repo.issue();
  expect((await other.comment("@heddle status")).status).toBeLessThan(300);
  await until(async () => (await db.lease.count({ where: { queue: "session", heldUntil: null } })) === 1);
  expect([issue.answers, other.answers, model.calls.length]).toEqual([[], [], 2]);
  expect(await db.event.count({ where: { outcome: null } })).toBe(2);

  await setPaused(services.store, false, "test");
  await eventually(() => [issue.answers, other.answers]).toEqual([["Report."], ["I have nothing under way here."]]);
  await idle();
});

test("what a dead process reserved is counted as spent, and keeps nobody waiting", async () => {
  const { issue, model, db } = await underPolicy({ budgets: { total: { day: { tokens: 2500 } } } }, {}, SMALL_ANSWERS);
  model.script = () => gate().opened;
  await issue.comment("@heddle hello");
  await until(() => model.calls.length);
  await db.modelCall.updateMany({ data: { createdAt: new Date(0) } });
  const other = await issue.repo.issue();
  await other.comment("@heddle hello");
  await eventually(() => other.answers).toEqual([expect.stringContaining("today's budget is used up")]);
  expect(await db.spend.findFirst({ where: { budget: "total" } })).toMatchObject({ reservedTokens: 0n });
});
