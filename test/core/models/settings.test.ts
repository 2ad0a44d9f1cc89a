import { afterEach, expect, test, vi } from "vitest";
import { addedBy } from "../../../apps/bot/connections/catalogue.ts";
import { SettingError } from "../../../core/config/settings.ts";
import { hasModels } from "../../../core/models/index.ts";
import { readModelSettings } from "../../../core/models/settings.ts";
import { startModel } from "../../support/model.ts";
import { connect, setUp } from "./harness.ts";

const LOCAL = { OPENAI_BASE_URL: "http://127.0.0.1:1/v1", HEDDLE_FAST_MODEL: "small" };
const CLAUDE = {
  HEDDLE_STRONG_PROVIDER: "anthropic",
  HEDDLE_STRONG_BASE_URL: LOCAL.OPENAI_BASE_URL,
  HEDDLE_STRONG_MODEL: "big",
};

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
  [
    { HEDDLE_STRONG_MODEL: "big", HEDDLE_STRONG_PROVIDER: "gemini", OPENAI_API_KEY: "key" },
    "needs HEDDLE_STRONG_API_KEY",
  ],
  [{ HEDDLE_STRONG_MODEL: "big", HEDDLE_STRONG_PROVIDER: "azure" }, "is azure, which needs HEDDLE_STRONG_BASE_URL"],
  [{ HEDDLE_STRONG_MODEL: "big", HEDDLE_STRONG_PROVIDER: "claude" }, "Choose one of openai, anthropic"],
  [{ ...LOCAL, HEDDLE_FAST_TEMPERATURE: "0,7" }, "HEDDLE_FAST_TEMPERATURE must be a number from 0 to 2"],
  [{ ...LOCAL, HEDDLE_FAST_API: "rest" }, "HEDDLE_FAST_API must be chat, responses or messages"],
  [{ ...LOCAL, HEDDLE_FAST_CONTEXT_TOKENS: "32.5" }, "HEDDLE_FAST_CONTEXT_TOKENS must be a whole number"],
  [{ ...LOCAL, HEDDLE_FAST_CONCURRENCY: "0" }, "HEDDLE_FAST_CONCURRENCY must be a whole number from 1"],
  [{ ...LOCAL, HEDDLE_FAST_MAX_OUTPUT_TOKENS: "200000" }, "must be below HEDDLE_FAST_CONTEXT_TOKENS"],
  [
    { ...LOCAL, OPENAI_BASE_URL: "https://127.0.0.1:1/v1", HEDDLE_STRONG_MODEL: "big", HEDDLE_FAST_PROVIDER: "ollama" },
    "is ollama, which needs HEDDLE_FAST_BASE_URL",
  ],
  [{ ...CLAUDE, HEDDLE_EMBEDDING_MODEL: "m", HEDDLE_EMBEDDING_API_KEY: "other" }, "Anthropic makes no embeddings"],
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

test.each(["chat", "responses", "messages"])("the SDK for %s adds no header from the environment", async (api) => {
  for (const maker of ["OPENAI", "ANTHROPIC"]) vi.stubEnv(`${maker}_CUSTOM_HEADERS`, "X-Gateway-Key: private");
  const { model, ask } = await setUp({ HEDDLE_FAST_API: api });
  await ask();
  expect(model.calls[0].headers.authorization).toBe(`Bearer ${model.env.OPENAI_API_KEY}`);
  expect(JSON.stringify(model.calls[0].headers)).not.toContain("private");
});

test("Anthropic is sent neither a voice note nor the key for one", () => {
  expect(connect({ ...CLAUDE, HEDDLE_TRANSCRIPTION_API_KEY: "other" }).models.transcriber).toBeUndefined();
});

test("a saved key is left out when the environment overrides its address", () => {
  const stored = { HEDDLE_STRONG_MODEL: "big", HEDDLE_FAST_BASE_URL: "http://fast.test", HEDDLE_FAST_API_KEY: "own" };
  expect(addedBy({ OPENAI_API_KEY: "key" }, "model", stored)).toEqual({ HEDDLE_STRONG_MODEL: "big" });
  expect(addedBy({ HEDDLE_FAST_BASE_URL: "http://fast.test" }, "model", stored).HEDDLE_FAST_API_KEY).toBe("own");
});

const serverOf = ({ preset, baseUrl, api, apiKey }) => [preset.name, baseUrl, api, apiKey].join(" ").trim();

test.each([
  ["https://api.openai.com", "openai https://api.openai.com/v1 responses key"],
  ["https://eu.api.openai.com/v1/", "openai https://eu.api.openai.com/v1 responses key"],
  ["https://acme.openai.azure.com/", "azure https://acme.openai.azure.com/openai/v1 responses key"],
  ["http://gpu:11434", "ollama http://gpu:11434/v1 chat key"],
  ["https://api.openai.com.example.org/v1", "compatible https://api.openai.com.example.org/v1 chat key"],
])("knows the provider at %s", (url, server) => {
  const { strong } = readModelSettings({ OPENAI_BASE_URL: url, OPENAI_API_KEY: "key", HEDDLE_STRONG_MODEL: "big" });
  expect(serverOf(strong)).toBe(server);
});

const OPENROUTER = "openrouter https://openrouter.ai/api/v1 chat";
const OLLAMA = "ollama http://localhost:11434/v1 chat";
const OWN = { HEDDLE_STRONG_PROVIDER: "openrouter", HEDDLE_STRONG_API_KEY: "own" };

test.each([
  [{ ...OWN, HEDDLE_FAST_MODEL: "small" }, `${OPENROUTER} own`, `${OPENROUTER} own`],
  [{ ...OWN, HEDDLE_FAST_PROVIDER: "ollama" }, OLLAMA, `${OPENROUTER} own`],
  [{ HEDDLE_FAST_PROVIDER: "ollama", OPENAI_API_KEY: "key" }, OLLAMA, "openai https://api.openai.com/v1 responses key"],
  [{ ...LOCAL, HEDDLE_FAST_PROVIDER: "vllm", ...OWN }, "vllm http://127.0.0.1:1/v1 chat", `${OPENROUTER} own`],
])("each key goes only to its own provider: %j", (env, ...servers) => {
  const { fast, strong } = readModelSettings({ HEDDLE_STRONG_MODEL: "big", ...env });
  expect([fast, strong].map(serverOf)).toEqual(servers);
});

test("a plugin's provider comes before a preset of its name", () => {
  const env = { HEDDLE_STRONG_MODEL: "big", HEDDLE_STRONG_PROVIDER: "anthropic" };
  expect(readModelSettings(env, "first", new Set(["anthropic"])).fast.plugin).toBe("anthropic");
  expect(readModelSettings(env).fast.plugin).toBeUndefined();
});
