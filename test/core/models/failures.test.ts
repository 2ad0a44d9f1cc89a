import { expect, test } from "vitest";
import { pauseAfter } from "../../../core/models/retry.ts";
import { findFreePort } from "../../support/free-port.ts";
import { listen } from "../../support/listen.ts";
import { http } from "../../support/model.ts";
import { connect, setUp } from "./harness.ts";

const AT_ONCE = { "retry-after-ms": "0" };

test.each([
  ["quota", 429, { error: { type: "insufficient_quota", code: "spend_limit" } }],
  ["quota", 402, { error: { message: "No credit" } }],
  ["quota", 200, { error: { code: 402, message: "No credit" } }],
  ["authentication", 401, { error: "Unauthorized" }],
  ["authentication", 400, [{ error: { code: 400, message: "API key not valid" } }]],
  ["unknown_model", 403, { error: { code: "model_not_found" } }],
  ["unknown_model", 404, { error: { message: 'model "x" not found, try pulling it first' } }],
  ["context_too_long", 400, { error: { code: "context_length_exceeded" } }],
  ["context_too_long", 500, { error: { type: "exceed_context_size_error" } }],
  ["context_too_long", 400, { object: "error", message: "This model's maximum context length is 4096 tokens." }],
  ["context_too_long", 200, { choices: [{ error: { code: 400, message: "prompt is too long" } }] }],
  ["invalid", 400, { error: { message: "x does not support tools" } }],
  ["invalid", 404, "404 page not found"],
  ["invalid", 200, "<html>Sign in</html>"],
])("%s is not retried: %i %j", async (kind, status, body) => {
  const { model, ask } = await setUp();
  model.script = () => http(status, body);
  await expect(ask()).rejects.toMatchObject({ name: "ModelError", kind });
  expect(model.calls).toHaveLength(1);
});

test.each([
  [429, { error: { message: "Quota exceeded for this minute, whatever the context length" } }],
  [502, "<html>Bad gateway</html>"],
  [200, { choices: [] }],
  [200, { error: { code: 502, message: "Upstream failed" } }],
  [200, { choices: [{ finish_reason: "error", message: { content: "Half an" } }] }],
])("%i %j is retried", async (status, body) => {
  const { model, ask } = await setUp();
  model.script = () => (model.calls.length === 1 ? http(status, body, AT_ONCE) : "Yes.");
  expect((await ask()).answer.text).toBe("Yes.");
});

const said = (message, rest = {}) => ({ error: { message, ...rest } });
const claude = (type, message, details?) => ({ type: "error", error: { type, message, details } });
const gemini = (...details) => [said("You exceeded your current quota.", { code: 429, details })];
const quotaId = (period) => ({ violations: [{ quotaId: `GenerateRequestsPer${period}PerProjectPerModel-FreeTier` }] });
const TOO_LARGE = "Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 14368";

test.each([
  ["Anthropic", "context_too_long", 400, claude("invalid_request_error", "prompt is too long: 213462 tokens > 200000")],
  ["Anthropic", "context_too_long", 413, claude("request_too_large", "Request exceeds the maximum size")],
  ["Anthropic", "quota", 400, claude("invalid_request_error", "Your credit balance is too low")],
  ["Anthropic", "quota", 400, claude("invalid_request_error", "You have reached your specified API usage limits.")],
  ["Anthropic", "quota", 429, claude("rate_limit_error", "No.", { error_code: "enforced_spend_limit_reached" })],
  ["Anthropic", "unknown_model", 404, claude("not_found_error", "model: claude-0")],
  ["Anthropic", "invalid", 404, "404 page not found"],
  ["Azure", "filtered", 400, said("The response was filtered.", { code: "content_filter" })],
  ["Bedrock", "context_too_long", 400, { message: "Input is too long for requested model." }],
  ["Gemini", "context_too_long", 400, [said("The input token count (9) exceeds the maximum number of tokens allowed")]],
  ["Gemini", "quota", 429, gemini(quotaId("Day"), { retryDelay: "20s" })],
  ["Groq", "context_too_long", 413, said(TOO_LARGE, { type: "tokens", code: "rate_limit_exceeded" })],
  ["Groq", "context_too_long", 400, said("Please reduce the length of the messages or completion.")],
  ["Kimi", "context_too_long", 400, said("Invalid request: Your request exceeded model token limit: 262144")],
  ["Kimi", "quota", 429, said("Your account is suspended.", { type: "exceeded_current_quota_error" })],
  ["OpenRouter", "filtered", 403, said("m requires moderation on OpenAI. Your input was flagged", { code: 403 })],
  ["OpenRouter", "context_too_long", 400, said("Provider returned error", { metadata: { raw: "prompt is too long" } })],
  ["xAI", "context_too_long", 400, { code: "Invalid argument", error: "This model's maximum prompt length is 131072" }],
  ["xAI", "quota", 429, { error: "Your team has either used all available credits or reached its monthly limit." }],
])("%s: %s is not retried: %i %j", async (provider, kind, status, body) => {
  const { model, ask } = await setUp({ HEDDLE_FAST_API: provider === "Anthropic" ? "messages" : "chat" });
  model.script = () => http(status, body);
  await expect(ask()).rejects.toMatchObject({ kind });
  expect(model.calls).toHaveLength(1);
});

test.each([
  [23_000, "chat", gemini(quotaId("Minute"), { retryDelay: "23s" })],
  [62_500, "chat", said("Rate limit reached on tokens per minute (TPM). Please try again in 1m2.5s.")],
  [26_000, "responses", said("Requests have exceeded the token rate limit. Please retry after 26 seconds.")],
  [41_000, "messages", claude("rate_limit_error", "Slow down."), { "retry-after": "41" }],
])("waits %i ms on %s after %j", async (waitMs, api, body, headers?) => {
  const { model, ask, logged } = await setUp({ HEDDLE_FAST_API: api });
  model.script = () => http(429, body, headers);
  const stop = new AbortController();
  const waiting = ask({ signal: stop.signal });
  await expect.poll(() => logged, { timeout: 10_000 }).toMatchObject([{ waitMs }]);
  stop.abort("stopped");
  await expect(waiting).rejects.toBe("stopped");
});

test.each([undefined, 1000])(
  "the pauses after a rate limit that names the wait %s outlast its minute",
  (retryAfterMs) => {
    const pauses = [1, 2, 3, 4, 5, 6].map((tries) => pauseAfter({ kind: "rate_limit", retryAfterMs }, tries));
    expect(pauses.reduce((sum, pause) => sum + pause)).toSatisfy((total) => total > 60_000 && total < 90_000);
  },
);

test("a quirk that did not help is not remembered", async () => {
  const { model, ask } = await setUp({ HEDDLE_FAST_TEMPERATURE: "0" });
  model.script = () => http(400, said("The tool's argument temperature is wrong."));
  await expect(ask()).rejects.toMatchObject({ kind: "invalid" });
  model.script = () => "Yes.";
  await ask();
  expect(model.calls.map(({ body }) => body.temperature)).toEqual([0, undefined, 0]);
});

test("a failed response is an error, though it is a 200", async () => {
  const { model, ask } = await setUp({ HEDDLE_FAST_API: "responses" });
  model.script = () => http(200, { object: "response", output: [], error: { code: "context_length_exceeded" } });
  await expect(ask()).rejects.toMatchObject({ kind: "context_too_long" });
});

test("keeps the server's words for admins, and the key from everyone", async () => {
  const { model, ask } = await setUp();
  model.script = () => http(401, { error: { message: `Wrong key ${model.env.OPENAI_API_KEY}.` } });
  await expect(ask()).rejects.toMatchObject({
    message: "the model provider refused Heddle's key",
    detail: expect.stringMatching(/^127\.0\.0\.1:\d+: 401 Wrong key \[redacted]\. Check OPENAI_API_KEY\.$/),
  });
});

test.each([
  [7, AT_ONCE],
  [7, { "retry-after": new Date(0).toUTCString() }],
  [1, { "retry-after": "3600" }],
])("gives up after %i tries when told %j", async (tries, headers) => {
  const { model, ask } = await setUp();
  model.script = () => http(429, {}, headers);
  await expect(ask()).rejects.toMatchObject({ kind: "rate_limit" });
  expect(model.calls).toHaveLength(tries);
});

test("waits as long as it is told, holds no slot meanwhile, and stops when asked", async () => {
  const { model, ask, logged } = await setUp({ HEDDLE_FAST_CONCURRENCY: "1" });
  model.script = () => (model.calls.length === 1 ? http(429, {}, { "retry-after": "80" }) : "Yes.");
  const stop = new AbortController();
  const waiting = ask({ signal: stop.signal });
  await expect.poll(() => logged).toMatchObject([{ waitMs: 80_000 }]);
  expect((await ask()).answer.text).toBe("Yes.");
  stop.abort("stopped");
  await expect(waiting).rejects.toBe("stopped");
});

test("outlasts a server that is down, then breaks off, then stalls after its headers", async () => {
  const port = await findFreePort();
  const url = `http://127.0.0.1:${port}/v1`;
  const { ask, logged } = connect({ OPENAI_BASE_URL: url, HEDDLE_FAST_MODEL: "m", HEDDLE_FAST_TIMEOUT_SECONDS: "1" });
  const asked = ask();
  await expect.poll(() => logged[0]?.msg).toContain("ECONNREFUSED");

  let requests = 0;
  function answer(_request, response) {
    response.setHeader("content-type", "application/json");
    if (++requests === 1) response.write("{", () => response.destroy());
    else if (requests === 2) response.write(" ");
    else response.end(JSON.stringify({ choices: [{ message: { content: "Back." } }] }));
  }
  await listen(answer, port);
  expect((await asked).answer.text).toBe("Back.");
  expect(logged.at(-1).msg).toContain("raise HEDDLE_FAST_TIMEOUT_SECONDS");
  expect(logged[1].waitMs).toBeGreaterThan(logged[0].waitMs);
});
