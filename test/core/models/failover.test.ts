import { afterEach, expect, test, vi } from "vitest";
import { findReceipts, showCost } from "../../../core/receipts/receipts.ts";
import { gate, startHeddle, until } from "../../support/heddle.ts";
import { http, startModel } from "../../support/model.ts";
import { after, connect, saying, user } from "./harness.ts";

const AT_ONCE = { "retry-after-ms": "1" };
const down = () => http(503, { error: { message: "Overloaded" } }, AT_ONCE);

const fallbackTo = (second) => ({
  HEDDLE_FALLBACK_BASE_URL: second.env.OPENAI_BASE_URL,
  HEDDLE_FALLBACK_STRONG_MODEL: "spare",
});

async function setUp(settings = {}) {
  const [first, second] = await Promise.all([startModel(), startModel()]);
  first.script = () => "First.";
  second.script = () => "Second.";
  const connected = connect({ ...first.env, ...fallbackTo(second), ...settings });
  const say = async (request?) => (await connected.ask(request)).answer.text;
  return { first, second, say, ...connected };
}

const skip = (ms) => vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms });
afterEach(() => vi.useRealTimers());

test("the second server takes over, the first rests, and one request finds that it is back", async () => {
  const { first, second, say, models } = await setUp({ HEDDLE_FALLBACK_STRONG_CONTEXT_TOKENS: "8000" });
  expect(await say()).toBe("First.");
  first.script = down;
  expect([await say({ model: "named-by-policy" }), await say()]).toEqual(["Second.", "Second."]);
  expect(first.calls).toHaveLength(3);
  expect(second.calls.map(({ body }) => body.model)).toEqual(["spare", "spare"]);
  expect(models.limits("fast").contextTokens).toBe(8000);

  const held = gate();
  first.script = () => held.opened.then(() => "First.");
  skip(16_000);
  const probe = say();
  expect(await say()).toBe("Second.");
  held.open();
  expect([await probe, await say()]).toEqual(["First.", "First."]);
  expect(models.limits("fast").contextTokens).toBe(128_000);
});

test.each([
  ["a spent quota", http(429, { error: { code: "insufficient_quota" } })],
  ["a long rate limit", http(429, {}, { "retry-after": "50" })],
  ["a refused key", http(401)],
  ["a missing model", http(404, { error: { code: "model_not_found" } })],
])("%s fails over after one try", async (_, reply) => {
  const { first, say } = await setUp();
  first.script = () => reply;
  expect([await say(), first.calls.length]).toEqual(["Second.", 1]);
});

test("a server that hangs is not waited for twice", async () => {
  const { first, say } = await setUp({ HEDDLE_FAST_TIMEOUT_SECONDS: "1" });
  first.script = () => gate().opened;
  expect([await say(), first.calls.length]).toEqual(["Second.", 1]);
});

test.each([
  ["invalid", http(400, { error: { message: "Bad tool schema" } })],
  ["filtered", http(403, { error: { message: "Your input was flagged for violence" } })],
  ["context_too_long", http(400, { error: { code: "context_length_exceeded" } })],
])("a refusal of the request (%s) stays with the first server", async (kind, reply) => {
  const { first, second, say } = await setUp();
  first.script = () => reply;
  await expect(say()).rejects.toMatchObject({ kind });
  first.script = () => "First.";
  expect([await say(), second.calls.length]).toEqual(["First.", 0]);
});

test("a broken second server costs the first none of its patience, and admins hear of both", async () => {
  const { first, second, say } = await setUp();
  second.script = () => http(401);
  first.script = () => (first.calls.length < 6 ? down() : "First.");
  expect(await say()).toBe("First.");
  first.script = down;
  const detail = expect.stringMatching(/Overloaded.*second server failed too.*HEDDLE_FALLBACK_API_KEY/);
  await expect(say()).rejects.toMatchObject({ kind: "unavailable", detail });
});

test.each([
  [{}, undefined],
  [{ HEDDLE_FALLBACK_API_KEY: "its-own" }, "Bearer its-own"],
])("the second server gets its own key or none, and not the first's reasoning", async (settings, key) => {
  const same = { HEDDLE_FAST_API_KEY: "of-the-tier", HEDDLE_FALLBACK_STRONG_MODEL: "test-fast" };
  const { first, second, ask } = await setUp({ ...same, ...settings });
  first.script = () => saying({ content: "Hm.", reasoning_content: "private thoughts" });
  const messages = after((await ask({ messages: [user("Hello")] })).answer);
  first.script = down;
  await ask({ messages });
  expect(JSON.stringify(first.calls.at(-1).body)).toContain("private thoughts");
  expect(second.calls[0].headers.authorization).toBe(key);
  expect(JSON.stringify(second.calls[0])).not.toMatch(/private thoughts|of-the-t/);
});

const FIRST = { OPENAI_API_KEY: "key", HEDDLE_FAST_MODEL: "one" };
const LOCAL = { HEDDLE_FALLBACK_BASE_URL: "http://127.0.0.1:1/v1" };

test.each([
  [{ ...FIRST, ...LOCAL }, /BASE_URL is set, but no model is: set HEDDLE_FALLBACK_FAST_MODEL/],
  [{ ...FIRST, HEDDLE_FALLBACK_FAST_MODEL: "two" }, /needs HEDDLE_FALLBACK_API_KEY for OpenAI/],
  [{ ...LOCAL, HEDDLE_FALLBACK_FAST_MODEL: "two" }, /HEDDLE_FALLBACK_FAST_MODEL is set, but no first model/],
])("a half-given second server stops the start", (env, message) => expect(() => connect(env)).toThrow(message));

test("the record says which server served, and admins are told", async () => {
  const second = await startModel();
  const { github, model, db } = await startHeddle(fallbackTo(second));
  model.script = down;
  const issue = await github.repo().issue();
  await issue.comment("@heddle why?");
  await until(() => issue.answers.includes("An answer."));
  expect(await db.modelCall.findMany({ orderBy: { createdAt: "asc" } })).toMatchObject([
    { model: "test-fast", isFallback: false, error: "unavailable", reservation: null },
    { model: "spare", isFallback: true, error: null, reservation: null },
  ]);
  const [{ cost }] = await findReceipts(db, (await db.modelCall.findFirst()).eventId);
  expect(showCost(cost)).toContain("2 model calls (1 answered by the second server)");
  expect(await db.alert.findMany({ where: { key: "fallback:fast" } })).toMatchObject([
    { evidence: expect.stringContaining("Overloaded") },
  ]);
});
