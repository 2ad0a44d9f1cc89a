import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkPrices } from "../../apps/bot/doctor/prices.ts";
import { createModels } from "../../core/models/index.ts";
import { packagePath } from "../../core/package-path.ts";
import { ownDollarCeilings } from "../../core/policy/prices.ts";
import { PRESETS, presetSource } from "../../core/policy/versions.ts";
import { savePolicy } from "../../core/rights/save-policy.ts";
import { countFigures, describeFigures } from "../../features/watchdog/figures.ts";
import { heddle as command } from "../review/setup.ts";
import { underPolicy } from "../support/authority.ts";
import { delegating, eventually } from "../support/heddle.ts";
import { http, startModel } from "../support/model.ts";
import { createFolder } from "../support/product.ts";

const budgets = { total: { day: { tokens: 30_000_000, usd: 50 } } };
const [paid, free] = [
  { input: 100, output: 100 },
  { input: 0, output: 0 },
];
const both = { "test-fast": paid, "test-strong": free };

/** As if an earlier release had saved it, or the models had been changed since. */
async function store({ db, services }, fields) {
  const source = JSON.stringify({ rules: [{ name: "requests", do: "requests" }], ...fields });
  await db.policyVersion.create({ data: { version: services.live.policyVersion + 1, source, author: "test" } });
  await services.live.refresh();
}

const doctor = async ({ env, services }) => (await checkPrices(env, services.log, services.live))[0];

test("only a dollar ceiling that an admin wrote calls for prices", () => {
  const shipped = [readFileSync(packagePath("policies/default.yml"), "utf8"), ...PRESETS.map(presetSource)];
  // The presets of 0.1.0, which installations have stored.
  shipped.push(
    "budgets: { total: { day: { tokens: 10000000, usd: 10 }, month: { tokens: 100000000, usd: 100 } } }",
    "budgets: { strangers: { day: { tokens: 3000000, usd: 5 }, month: { tokens: 40000000, usd: 60 } } }",
    "budgets: { total: { day: { tokens: 100000000, usd: 150 }, month: { tokens: 1500000000, usd: 2000 } } }",
    "budgets: { place: { day: { tokens: 30000000, usd: 50 } }, session: null }",
  );
  expect(shipped.flatMap(ownDollarCeilings)).toEqual([]);
  expect(ownDollarCeilings(presetSource("just-me").replace("usd: 10 ", "usd: 9 "))).toEqual([
    "budgets.total.day",
    "budgets.total.month",
  ]);
  expect(ownDollarCeilings("budgets: { session: &a { tokens: 1, usd: 0 } }\nahead: { budget: *a }")).toEqual([
    "budgets.session",
    "ahead.budget",
  ]);
});

test("every model that is set is in use, and the default one for voice notes is not", () => {
  const env = { OPENAI_BASE_URL: "http://127.0.0.1:1", HEDDLE_FAST_MODEL: "a", HEDDLE_STRONG_MODEL: "b" };
  expect(createModels(env).inUse({ strong: "c" })).toEqual(["a", "c"]);
  const more = {
    HEDDLE_FALLBACK_BASE_URL: "http://127.0.0.1:2",
    HEDDLE_FALLBACK_STRONG_MODEL: "d",
    HEDDLE_EMBEDDING_MODEL: "e",
    HEDDLE_TRANSCRIPTION_MODEL: "f",
  };
  expect(createModels({ ...env, ...more }).inUse({})).toEqual(["a", "b", "d", "e", "f"]);
});

test("a policy that would leave a model outside a dollar ceiling is refused, with the line to add", async () => {
  const { setPolicy, services } = await underPolicy();
  const lack = /`test-strong` has no price.*`budgets.total.day`.*"test-strong": \{ input: 0, output: 0 \}/;
  await expect(setPolicy({ budgets, models: { prices: { "test-fast": paid } } })).rejects.toThrow(lack);
  await setPolicy({ budgets, models: { prices: both } });
  await expect(setPolicy({ budgets, models: { prices: { "test-fast": paid } } })).rejects.toThrow(lack);
  await expect(setPolicy({ budgets, models: { fast: "constructor", prices: both } })).rejects.toThrow("`constructor`");
  for (const name of PRESETS) await savePolicy(services, { source: presetSource(name), author: "test" });
});

test("under a stored ceiling, a model with no price is not called until it has one", async () => {
  const heddle = await underPolicy();
  const { issue, model, db, setPolicy, idle } = heddle;
  const models = { prices: { "test-fast": paid } };
  await store(heddle, { budgets, models });
  model.script = delegating(() => "Report.");
  await issue.comment("@heddle look").then(idle);
  expect(issue.answers).toEqual([expect.stringMatching(/`test-strong` has no price.*`models.prices`/)]);
  expect(model.calls.map(({ body }) => body.model)).toEqual(["test-fast"]);
  expect(await db.alert.findMany()).toMatchObject([{ title: "Calls of test-strong are refused until it has a price" }]);
  expect(await doctor(heddle)).toMatchObject({ status: "fail", fix: expect.stringContaining("test-strong") });

  await setPolicy({ budgets, models, trust: { untrusted: ["github:mallory"] } });
  await setPolicy({ budgets, models: { prices: both } });
  await issue.comment("@heddle look again").then(idle);
  expect([issue.answers.at(-1), (await doctor(heddle)).status]).toEqual(["Report.", "ok"]);
});

test("a second server with no price is done without", async () => {
  const heddle = await underPolicy(
    {},
    {},
    { HEDDLE_FALLBACK_BASE_URL: "http://127.0.0.1:1", HEDDLE_FALLBACK_FAST_MODEL: "dear" },
  );
  const { issue, model, db, idle } = heddle;
  await store(heddle, { budgets, models: { prices: both } });
  model.script = () => http(401, { error: { message: "Wrong key" } });
  await issue.comment("@heddle hello").then(idle);
  model.script = () => "Hello.";
  await issue.comment("@heddle hello again").then(idle);
  expect(issue.answers).toEqual([expect.stringContaining("could not finish"), "Hello."]);
  expect(await db.modelCall.count({ where: { model: "dear" } })).toBe(0);
  expect(await db.alert.count({ where: { title: { contains: "dear" } } })).toBe(1);
});

test("under the default ceilings a model needs no price, and no sum passes for the whole", async () => {
  const heddle = await underPolicy({ models: { prices: { "test-fast": paid } } });
  const { issue, model, db, env, idle } = heddle;
  const shown = async () => (await command(["budgets"], createFolder(), env)).stdout;
  model.script = () => "Hello.";
  await issue.comment("@heddle hello").then(idle);
  expect(await shown()).toMatch(/  \$0.\d+ of \$50 .*\nplace acme\/api /s);

  model.script = delegating(() => "Report.");
  await issue.comment("@heddle look").then(idle);
  expect(issue.answers).toEqual(["Hello.", "Report."]);
  expect(await shown()).toMatch(/at least \$0.\d+ of \$50 .*with no price: test-strong\..*models.prices/s);
  expect(await doctor(heddle)).toMatchObject({ status: "warn", detail: expect.stringContaining("test-strong") });
  const later = new Date(Date.now() + 1000);
  expect(describeFigures(await countFigures(db, new Date(0), later), later)).toContain("at least $0.");
});

const AT_OPENAI = (url) => ({
  HEDDLE_FAST_PROVIDER: "openai",
  HEDDLE_FAST_BASE_URL: url,
  HEDDLE_FAST_API: "chat",
  HEDDLE_FAST_MODEL: "gpt-5",
  HEDDLE_STRONG_MODEL: undefined,
});

test("a known price counts with no word in the policy, and near a ceiling an answer is shortened before it is refused", async () => {
  const model = await startModel();
  const { issue, db, setPolicy } = await underPolicy({}, undefined, AT_OPENAI(model.env.OPENAI_BASE_URL));
  async function ask(policy) {
    await setPolicy(policy);
    const before = issue.answers.length;
    await issue.comment("@heddle hello");
    await eventually(() => issue.answers).toHaveLength(before + 1);
    const { inputTokens, outputTokens, microUsd } = await db.modelCall.findFirst({ orderBy: { createdAt: "desc" } });
    const cost = (input, output) => Math.ceil(inputTokens * input + outputTokens * output);
    return { limit: model.calls.at(-1).body.max_completion_tokens, microUsd: Number(microUsd), cost };
  }
  const known = await ask({});
  expect(known).toMatchObject({ limit: 32_768, microUsd: known.cost(1.25, 10) });
  const own = await ask({ models: { prices: { "gpt-5": { input: 2, output: 3 } } } });
  expect(own.microUsd).toBe(own.cost(2, 3));
  expect((await ask({ budgets: { total: { day: { tokens: 1e6, usd: 0.2 } } } })).limit).toBe(8192);
  await ask({ budgets: { total: { day: { tokens: 1e6, usd: 0.05 } } } });
  expect([model.calls.length, issue.answers.at(-1)]).toEqual([3, expect.stringContaining("budgets.total.day")]);
});
