import { afterEach, expect, test, vi } from "vitest";
import { SettingError } from "../../../core/config/settings.ts";
import { hasModels } from "../../../core/models/index.ts";
import { startModel } from "../../support/model.ts";
import { connect, setUp } from "./harness.ts";

const LOCAL = { OPENAI_BASE_URL: "http://127.0.0.1:1/v1", HEDDLE_FAST_MODEL: "small" };

afterEach(() => vi.unstubAllEnvs());

test("with no settings, it fails only when used", async () => {
  const { models, ask } = connect({ OPENAI_API_KEY: " " });
  expect([hasModels({}), hasModels(LOCAL)]).toEqual([false, true]);
  expect(() => models.limits("fast")).toThrow("no model is set up");
  await expect(ask()).rejects.toMatchObject({ kind: "unconfigured" });
});

test.each([
  [{ OPENAI_API_KEY: "key" }, "OPENAI_API_KEY is set, but no model is"],
  [{ HEDDLE_STRONG_CONCURRENCY: "2" }, "HEDDLE_STRONG_CONCURRENCY is set, but no model is"],
  [{ HEDDLE_STRONG_MODEL: "big" }, "HEDDLE_STRONG_MODEL needs OPENAI_API_KEY"],
  [{ ...LOCAL, OPENAI_BASE_URL: "localhost:11434" }, "OPENAI_BASE_URL must be an address"],
  [{ ...LOCAL, OPENAI_BASE_URL: "nonsense" }, "OPENAI_BASE_URL must be an address"],
  [{ ...LOCAL, OPENAI_BASE_URL: "http://a:b@localhost/v1" }, "must hold no name or password"],
  [{ ...LOCAL, HEDDLE_FAST_BASE_URL: "http://localhost/v1/chat/completions" }, "HEDDLE_FAST_BASE_URL must stop"],
  [{ ...LOCAL, OPENAI_API_KEY: "sk-…" }, "OPENAI_API_KEY holds a character"],
  [{ ...LOCAL, HEDDLE_FAST_API: "rest" }, "HEDDLE_FAST_API must be chat or responses"],
  [{ ...LOCAL, HEDDLE_FAST_CONTEXT_TOKENS: "32k" }, "HEDDLE_FAST_CONTEXT_TOKENS must be a whole number"],
  [{ ...LOCAL, HEDDLE_FAST_CONCURRENCY: "0" }, "HEDDLE_FAST_CONCURRENCY must be a whole number from 1"],
  [{ ...LOCAL, HEDDLE_FAST_MAX_OUTPUT_TOKENS: "200000" }, "must be below HEDDLE_FAST_CONTEXT_TOKENS"],
])("refuses %j", (env, words) => {
  expect(() => connect(env)).toThrow(SettingError);
  expect(() => connect(env)).toThrow(words);
});

test("one model serves both tiers, with its server, key and window", async () => {
  const model = await startModel();
  const { models, ask } = connect({
    OPENAI_API_KEY: "shared",
    HEDDLE_STRONG_MODEL: "only",
    HEDDLE_STRONG_BASE_URL: `${model.env.OPENAI_BASE_URL}/`,
    HEDDLE_STRONG_API_KEY: "own",
    HEDDLE_STRONG_CONTEXT_TOKENS: "16000",
    HEDDLE_STRONG_TIMEOUT_SECONDS: "1800",
    HEDDLE_FAST_MAX_OUTPUT_TOKENS: "500",
  });
  expect(models.limits("strong")).toEqual({ model: "only", contextTokens: 16_000, maxOutputTokens: 4000 });
  expect(models.limits("fast")).toEqual({ model: "only", contextTokens: 16_000, maxOutputTokens: 500 });
  await ask();
  expect(model.calls).toMatchObject([
    { headers: { authorization: "Bearer own" }, body: { model: "only", max_tokens: 500 } },
  ]);
});

test.each([
  ["the shared key", {}],
  ["the key of the tier whose model it borrows", { HEDDLE_FAST_MODEL: "", HEDDLE_STRONG_API_KEY: "private" }],
])("a tier with its own server is not sent %s", async (_name, settings) => {
  for (const name of ["OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID"]) vi.stubEnv(name, "private");
  const own = await startModel();
  const { model, ask } = await setUp({ HEDDLE_FAST_BASE_URL: own.env.OPENAI_BASE_URL, ...settings });
  await Promise.all([ask(), ask({ tier: "strong" })]);
  expect(own.calls[0].headers).not.toHaveProperty("authorization");
  expect(JSON.stringify(own.calls)).not.toContain("private");
  expect(model.calls[0].headers.authorization).toBe(
    `Bearer ${settings.HEDDLE_STRONG_API_KEY ?? model.env.OPENAI_API_KEY}`,
  );
});
