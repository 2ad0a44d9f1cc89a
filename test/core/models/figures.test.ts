import { json } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { amountOf } from "../../../core/budgets/amount.ts";
import { typedWhole } from "../../../core/config/numbers.ts";
import { inCatalogue } from "../../../core/models/figures/catalogue.ts";
import { listModels } from "../../../core/models/figures/listing.ts";
import { readModelSettings } from "../../../core/models/settings.ts";
import { roomOf } from "../../../workers/agent/compaction.ts";
import { listen } from "../../support/listen.ts";
import { connect, user } from "./harness.ts";

const said = (content, usage = {}, finish_reason = "stop") => ({
  choices: [{ message: { content }, finish_reason }],
  usage,
});

/** A server that answers just these paths. */
async function serve(routes, port?) {
  const seen = [];
  const server = await listen(async (request, response) => {
    const body = request.method === "POST" ? await json(request) : undefined;
    seen.push({ path: request.url, headers: request.headers, body });
    const route = { "/v1/chat/completions": said("Yes."), ...routes }[request.url];
    const reply = typeof route === "function" ? route(body) : route;
    response.writeHead(reply ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(reply ?? {}));
  }, port);
  return { ...server, seen };
}

const on = (url, more = {}) => ({ HEDDLE_STRONG_BASE_URL: url, HEDDLE_STRONG_MODEL: "m", ...more });
const vllm = (max_model_len) => ({ "/v1/models": { data: [{ id: "m", owned_by: "vllm", max_model_len }] } });

test("Ollama is made to load the model, and its window is the loaded one", async () => {
  let models = [];
  const { url, seen } = await serve({
    "/v1/models": { data: [{ id: "m:latest", owned_by: "library" }] },
    "/api/ps": () => ({ models }),
    "/api/generate": () => (models = [{ name: "m:latest", context_length: 8192 }]),
  });
  const { models: heddle, ask } = connect(on(`${url}/v1`));
  expect(seen).toEqual([]);
  await Promise.all([ask({ tier: "strong" }), ask({ tier: "strong" })]);
  expect(heddle.limits("strong")).toEqual({ model: "m", contextTokens: 8192, maxOutputTokens: 2048 });
  expect(seen.filter(({ path }) => path === "/api/generate").map(({ body }) => body)).toEqual([{ model: "m" }]);
  expect(seen.at(-1).body.max_tokens).toBe(2048);
});

test("a server that was down is asked before its first prompt", async () => {
  const { url, port, close } = await serve({});
  await close();
  const { models } = connect(on(`${url}/v1`));
  expect(await models.learn("strong")).toMatchObject({ contextTokens: 128_000, sources: { contextTokens: "default" } });
  await serve(vllm(16_384), port);
  expect(await models.learn("strong")).toMatchObject({ contextTokens: 16_384, sources: { contextTokens: "server" } });
});

test("a setting wins, and a prompt that then passes the server's window is noticed", async () => {
  const { url } = await serve({ ...vllm(8000), "/v1/chat/completions": said("Yes.", { prompt_tokens: 7900 }) });
  const { models, ask } = connect(on(`${url}/v1`, { HEDDLE_STRONG_CONTEXT_TOKENS: "64k" }));
  expect(await models.learn("strong")).toMatchObject({ contextTokens: 64_000, sources: { contextTokens: "setting" } });
  expect((await ask({ messages: [user("word ".repeat(6000))] })).cut).toBeUndefined();
  expect((await ask({ messages: [user("word ".repeat(10_000))] })).cut).toMatch(
    /window is 8000.*STRONG_CONTEXT_TOKENS/,
  );
});

test("a prompt that was fitted to the first server is not sent to a second that would cut it", async () => {
  const down = await serve({});
  await down.close();
  const { url, seen } = await serve(vllm(8000));
  const { models, ask } = connect(
    on(`${down.url}/v1`, { HEDDLE_FALLBACK_BASE_URL: `${url}/v1`, HEDDLE_FALLBACK_STRONG_MODEL: "m" }),
  );
  await expect(ask({ messages: [user("word ".repeat(7000))] })).rejects.toMatchObject({ kind: "context_too_long" });
  expect([seen.map(({ path }) => path), models.limits("fast").contextTokens]).toEqual([["/v1/models"], 8000]);
});

test.each([
  "max_tokens is too large: 8192. This model supports at most 4096 completion tokens, whereas you provided 8192.",
  "max_tokens: 8192 > 4096, which is the maximum allowed number of output tokens for m-2024-05-13",
  "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]",
])("the output limit is learnt from %j", async (message) => {
  const refusal = { error: { type: "invalid_request_error", message } };
  const { url, seen } = await serve({
    "/v1/chat/completions": (body) => (body.max_tokens > 4096 ? refusal : said("Yes.")),
  });
  const { ask } = connect(on(`${url}/v1`));
  await ask().then(() => ask());
  expect(seen.flatMap(({ body }) => body?.max_tokens ?? [])).toEqual([8192, 4096, 4096]);
});

test("an Azure deployment that has no Responses is asked through Chat Completions", async () => {
  const error = { type: "invalid_request_error", message: "This model is not supported by Responses API." };
  const { url, seen } = await serve({ "/v1/responses": { error } });
  const { ask } = connect(on(`${url}/v1`, { HEDDLE_STRONG_PROVIDER: "azure" }));
  await ask().then(() => ask());
  expect(seen.map(({ path }) => path)).toEqual(["/v1/responses", "/v1/chat/completions", "/v1/chat/completions"]);
});

test("a model that thinks until it is cut off is given all that the prompt leaves", async () => {
  const thinking = ({ max_tokens }) =>
    max_tokens < 4000 ? said("<think>Hm", { prompt_tokens: 3000 }, "length") : said("<think>Hm</think>Yes.");
  const { url, seen } = await serve({ ...vllm(8000), "/v1/chat/completions": thinking });
  expect((await connect(on(`${url}/v1`)).ask()).answer.text).toBe("Yes.");
  expect(seen.flatMap(({ body }) => body?.max_tokens ?? [])).toEqual([2000, 4872]);
  const limited = connect(on(`${url}/v1`, { HEDDLE_STRONG_MAX_OUTPUT_TOKENS: "1000" }));
  expect((await limited.ask()).answer.cutOff).toBe(true);
});

test.each([
  {
    provider: "anthropic",
    model: "claude-sonnet-4-5",
    routes: {
      "/v1/models?limit=1000": { data: [{ id: "claude-sonnet-4-5", max_input_tokens: 1e6, max_tokens: 64_000 }] },
    },
    key: { "x-api-key": "key", "anthropic-version": "2023-06-01" },
    figures: {
      contextTokens: 200_000,
      maxOutputTokens: 32_768,
      price: { input: 3, cache_write: 3.75 },
      sources: { price: "catalogue" },
    },
  },
  {
    provider: "gemini",
    path: "/v1beta/openai",
    model: "gemini-2.0-flash",
    routes: {
      "/v1beta/models?pageSize=1000": {
        models: [
          { name: "models/text-embedding-004", supportedGenerationMethods: ["embedContent"] },
          {
            name: "models/gemini-2.0-flash",
            inputTokenLimit: 1_048_576,
            outputTokenLimit: 8192,
            supportedGenerationMethods: ["generateContent"],
          },
        ],
      },
    },
    key: { "x-goog-api-key": "key" },
    figures: { maxOutputTokens: 8192, price: { input: 0.1 }, sources: { contextTokens: "server" } },
  },
  {
    provider: "openrouter",
    model: "acme/m",
    routes: {
      "/v1/models": {
        data: [
          { id: "acme/no-tools", supported_parameters: [], pricing: { prompt: "-1", completion: "-1" } },
          {
            id: "acme/m",
            context_length: 131_072,
            top_provider: { context_length: 65_536, max_completion_tokens: null },
            supported_parameters: ["tools"],
            pricing: {
              prompt: "0.0000003",
              completion: "0.0000012",
              input_cache_read: "0.00000003",
              internal_reasoning: "0",
            },
          },
        ],
      },
    },
    key: { authorization: "Bearer key" },
    figures: {
      contextTokens: 65_536,
      price: { input: 0.3, output: 1.2, cached_input: 0.03, cache_write: 0.3, reasoning: undefined },
      sources: { price: "server", maxOutputTokens: "default" },
    },
  },
])(
  "$provider lists its models, and tells their figures",
  async ({ provider, path = "/v1", model, routes, key, figures }) => {
    const { url, seen } = await serve(routes);
    const env = on(url + path, {
      HEDDLE_STRONG_PROVIDER: provider,
      HEDDLE_STRONG_MODEL: model,
      HEDDLE_STRONG_API_KEY: "key",
    });
    expect((await listModels(readModelSettings(env).strong)).map(({ name }) => name)).toEqual([model]);
    expect(await connect(env).models.learn("strong")).toMatchObject(figures);
    expect(seen[0].headers).toMatchObject(key);
  },
);

test("the catalogue fetches nothing, and prices a name only at its own provider", () => {
  const fetched = vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("No fetching"));
  const at = (url, model) => inCatalogue(readModelSettings(on(url, { HEDDLE_STRONG_API_KEY: "k" })).strong, model);
  expect(at("https://api.openai.com/v1", "gpt-5")).toMatchObject({ contextTokens: 400_000, price: { output: 10 } });
  expect(at("https://api.groq.com/openai/v1", "llama-3.3-70b-versatile").price.input).toBeGreaterThan(0);
  expect(at("https://models.example.com/v1", "gpt-5")).toEqual({});
  expect(at("https://api.openai.com/v1", "gpt-transcribe").price).toBeUndefined();
  const { models } = connect({ OPENAI_API_KEY: "k", HEDDLE_STRONG_MODEL: "gpt-5", HEDDLE_FAST_MODEL: "gpt-4o" });
  expect([models.limits("strong"), models.limits("fast")]).toMatchObject([
    { contextTokens: 200_000, maxOutputTokens: 32_768 },
    { contextTokens: 128_000, maxOutputTokens: 16_384 },
  ]);

  const { price } = at("https://api.anthropic.com/v1", "claude-sonnet-4-5");
  const costOf = (inputTokens) => amountOf({ inputTokens, cachedTokens: 0, outputTokens: 0 }, price).microUsd;
  expect([costOf(200_000), costOf(300_000)]).toEqual([600_000, 1_800_000]);
  expect(fetched).not.toHaveBeenCalled();
  fetched.mockRestore();
});

test("cached reads, cache writes and reasoning each have their price", () => {
  const usage = { inputTokens: 1000, cachedTokens: 600, cacheWriteTokens: 300, outputTokens: 50, reasoningTokens: 40 };
  const price = { input: 4, cached_input: 1, output: 20 };
  expect(amountOf(usage, price)).toEqual({ tokens: 1050, microUsd: 400 + 600 + 1500 + 1000 });
  expect(amountOf(usage, { ...price, cache_write: 8, reasoning: 10 }).microUsd).toBe(400 + 600 + 2400 + 200 + 400);
});

test("numbers are read as people type them", () => {
  const whole = (text) => typedWhole(16, 1e8).safeParse(text).data;
  for (const text of ["32768", "32,768", "32.768", "32 768", "32\u202f768", "32'768", "32_768"])
    expect(whole(text)).toBe(32_768);
  expect(["32k", "128 K", "1M", "1,5m", "1,000,000", "1e5"].map(whole)).toEqual([32e3, 128e3, 1e6, 1.5e6, 1e6, 1e5]);
  expect(["32.5", "3,27", "many", "-100"].map(whole)).toEqual(Array(4).fill(undefined));
});

test("an overflow narrows a Session only until it has a larger window", () => {
  const steps = [{ kind: "overflow", promptTokens: 10_000, contextTokens: 8000 }];
  const rooms = [8000, 128_000].map((contextTokens) => roomOf(steps, { contextTokens, maxOutputTokens: 500 }));
  expect(rooms).toEqual([7000, 127_500]);
});
