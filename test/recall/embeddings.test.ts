import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, inject, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { createModels } from "../../core/models/index.ts";
import { savePolicy } from "../../core/rights/save-policy.ts";
import { catchUp } from "../../features/recall/catch-up.ts";
import { startIndexing } from "../../features/recall/indexing.ts";
import { eventually, until } from "../support/heddle.ts";
import { listen } from "../support/listen.ts";
import { query } from "../support/servers.ts";
import { openRecall } from "./setup.ts";

const MEANINGS = [/dog|puppy/i, /car|vehicle/i, /rain|weather/i];

const offered = await query(inject("postgresUrl"), "SELECT FROM pg_available_extensions WHERE name = 'vector'");

/** A server whose model knows three meanings, and refuses the word "poison". */
async function startEmbeddings() {
  const fake = { inputs: [], status: 200, env: {} };
  const { url } = await listen(async (request, response) => {
    const { input, model } = await json(request);
    fake.inputs.push(...input);
    if (!fake.status) return;
    const vectorOf = (text) => [
      ...MEANINGS.map((words) => (words.test(text) ? 1 : -0.1)),
      ...(model === "wide" ? [0] : []),
    ];
    const data = input.map((text, index) => ({ index, embedding: vectorOf(text) })).reverse();
    const status = input.some((text) => text.includes("poison")) ? 400 : fake.status;
    response.writeHead(status, { "content-type": "application/json" });
    response.end(JSON.stringify(status === 200 ? { data, usage: { prompt_tokens: 7 } } : { error: { message: "No" } }));
  });
  fake.env = { OPENAI_BASE_URL: `${url}/v1`, HEDDLE_FAST_MODEL: "fast", HEDDLE_EMBEDDING_MODEL: "narrow" };
  return fake;
}

async function open(fake, env = {}) {
  const opened = await openRecall({ ...fake.env, ...env });
  const { services, db } = opened;
  async function embedUntil(check) {
    await catchUp(services);
    const stop = startIndexing(services);
    await until(check).finally(stop);
  }
  const where = { model: services.models.embedder.model };
  return {
    ...opened,
    embedUntil,
    embedded: (count) => embedUntil(async () => (await db.embedding.count({ where })) === count),
  };
}

test("finds by meaning, within the Audience, without chatter or secrets, and on record", async () => {
  const fake = await startEmbeddings();
  const { say, index, texts, from, db, embedded } = await open(fake);
  await say("Chatter about a vehicle");
  const { eventId } = await say("Is the puppy allowed in?", { place: "restricted:board" });
  expect(await texts("dog")).toEqual([]);
  expect(fake.inputs).toEqual([]);

  await db.event.update({ where: { id: eventId }, data: { outcome: "request" } });
  await index("mem_1", `The weather service takes sk-${"a".repeat(30)}`);
  await index("mem_2", "poison");
  await embedded(2);
  expect((await texts("dog"))[0]).toBe("Is the puppy allowed in?");
  expect(await texts("dog", await from("public:repo"))).not.toContain("Is the puppy allowed in?");
  expect(await texts("chatter")).toContain("Chatter about a vehicle");
  expect(fake.inputs.join()).not.toMatch(/vehicle|sk-a/);

  const calls = await db.modelCall.count({ where: { tier: "embedding", model: "narrow", error: null } });
  expect(calls).toBeGreaterThan(3);
  expect((await db.spend.findFirstOrThrow({ where: { budget: "total" } })).tokens).toBeGreaterThanOrEqual(7 * calls);
});

test("a new model embeds everything again, while words go on working", async () => {
  const fake = await startEmbeddings();
  const before = await open(fake, { HEDDLE_EMBEDDING_SCOPE: "everything" });
  for (const text of ["A puppy", "A vehicle"]) await before.say(text);
  await before.embedded(2);
  const after = await open(fake, {
    DATABASE_URL: before.databaseUrl,
    HEDDLE_EMBEDDING_MODEL: "wide",
    HEDDLE_EMBEDDING_SCOPE: "everything",
  });
  expect(await after.texts("puppy car")).toEqual(["A puppy"]);
  await after.embedded(2);
  expect((await after.texts("car"))[0]).toBe("A vehicle");
});

test.each([
  ["fails", 500],
  ["refuses everything", 400],
  ["never answers", 0],
])("a server that %s fails no recall, and loses no work", async (_, status) => {
  const fake = await startEmbeddings();
  const { say, index, texts, embedded, embedUntil } = await open(fake);
  await say("Hello");
  await index("mem_1", "A puppy");
  await embedded(1);
  fake.status = status;
  expect(await texts("puppy")).toEqual(["A puppy"]);
  const asked = fake.inputs.length;
  expect(await texts("puppy")).toEqual(["A puppy"]);
  expect(fake.inputs).toHaveLength(asked);

  await index("mem_2", "A vehicle");
  await embedUntil(() => fake.inputs.length > asked + (status ? 2 : 0));
  fake.status = 200;
  await embedded(2);
});

test("leaves half of the total budget for answering people", async () => {
  const fake = await startEmbeddings();
  const { services, say, index, db } = await open(fake);
  const allow = (tokens) =>
    savePolicy(services, { source: stringify({ rules: [], budgets: { total: { day: { tokens } } } }), author: "test" });
  await allow(1000);
  const spent = { tokens: 501, microUsd: 0, reservedTokens: 0, reservedMicroUsd: 0 };
  await db.spend.create({ data: { budget: "total", period: new Date().toISOString().slice(0, 10), ...spent } });
  await say("Hello");
  await index("mem_1", "A puppy");
  onTestFinished(startIndexing(services));
  await sleep(700);
  expect(fake.inputs).toEqual([]);
  await allow(2000);
  await eventually(() => db.embedding.count()).toBe(1);
});

test.runIf(offered.length > 0 || process.env.CI)("uses pgvector where the server has it", async () => {
  const fake = await startEmbeddings();
  const { say, index, texts, from, db, embedded } = await open(fake);
  await say("Hello");
  await say("Hello", { place: "restricted:board" });
  await index("mem_open", "A puppy in the weather");
  for (let n = 0; n < 100; n++)
    await index(`mem_${n}`, n % 2 ? "A puppy" : "A vehicle", { placeId: "restricted:board" });
  await embedded(101);
  expect(await texts("dog", await from("public:repo"))).toEqual(["A puppy in the weather"]);
  await eventually(async () => {
    expect((await texts("car"))[0]).toBe("A vehicle");
    const [{ scans }] = await db.$queryRaw`
      SELECT sum(idx_scan)::int AS scans FROM pg_stat_user_indexes WHERE indexrelname LIKE 'embedding_near_%'`;
    return scans;
  }).toBeGreaterThan(0);
});

test.each([
  [{ HEDDLE_EMBEDDING_SCOPE: "all" }, "HEDDLE_EMBEDDING_SCOPE must be handled or everything"],
  [{ HEDDLE_EMBEDDING_API_KEY: "key" }, "set HEDDLE_EMBEDDING_MODEL"],
  [{ HEDDLE_EMBEDDING_MODEL: "narrow" }, "set HEDDLE_STRONG_MODEL"],
])("%j stops the start", (env, message) => {
  expect(() => createModels(env, console)).toThrow(message);
});
