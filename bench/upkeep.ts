// npm run bench:upkeep [-- EVENTS]: what a scrape and retention cost on a large database, on the private PostgreSQL.
import { readState } from "../apps/bot/metrics-state.ts";
import { openServices } from "../apps/bot/services.ts";
import type { Db } from "../core/database/client.ts";
import type { Services } from "../core/services.ts";
import { catchUp } from "../features/recall/catch-up.ts";
import { prune } from "../features/retention/prune.ts";
import { machine, percentile, timeRuns } from "./measure.ts";
import { withPrivateHome } from "./private-home.ts";

const count = Number(process.argv[2] ?? 100_000);
if (!Number.isInteger(count) || count < 20_000) throw new Error("Give a number of Events, 20000 or more.");

const EXPIRED = 5000;

/** Threads of twenty Events. One Event in ten is a request, with a Turn, a model call and an Effect. */
async function fill(db: Db) {
  await db.$executeRaw`
    INSERT INTO "Place" (id, channel, name, visibility, address, "asOf") VALUES ('p', 'slack', 'p', 'team', '{}', now())`;
  await db.$executeRaw`
    INSERT INTO "Thread" (id, key, "placeId", kind, title, address)
    SELECT 't' || n, 't' || n, 'p', 'thread', '', '{}' FROM generate_series(0, ${count}::int / 20) AS n`;
  await db.$executeRaw`ALTER TABLE "Event" DISABLE TRIGGER ALL`;
  await db.$executeRaw`
    INSERT INTO "Event" (id, key, channel, "threadId", kind, actor, "actorName", "actorKind", text, addressed,
      details, "sentAt", outcome)
    SELECT 'e' || n, 'e' || n, 'slack', 't' || n / 20, 'message', 'ada', 'ada', 'person',
      'The build of service ' || n % 1000 || ' failed again after deploy ' || n, false, '{}', now(),
      CASE n % 10 WHEN 0 THEN 'request' ELSE 'ignore' END::"Outcome"
    FROM generate_series(0, ${count}::int - 1) AS n`;
  await db.$executeRaw`ALTER TABLE "Event" ENABLE TRIGGER ALL`;
  await db.$executeRaw`
    WITH asked AS (SELECT id, "threadId" FROM "Event" WHERE outcome = 'request'),
    turns AS (
      INSERT INTO "Turn" (id, "threadId", "eventId", trust, "endedAt") SELECT id, "threadId", id, 'trusted', now() FROM asked),
    calls AS (
      INSERT INTO "ModelCall" (id, "journalId", "eventId", tier, model, "inputTokens", "cachedTokens", "outputTokens", "durationMs")
      SELECT id, id, id, 'fast', 'm', 1, 0, 1, 1 FROM asked)
    INSERT INTO "Effect" (id, "threadId", "eventId", content, "madeBy", state)
    SELECT id, "threadId", id, '{"kind":"message"}', '{}', 'sent' FROM asked`;
}

/** The first Events are indexed, and they and all that belongs to them become two years old. */
async function expire(services: Services) {
  await services.store.db.$executeRaw`
    WITH past AS (SELECT now() - interval '2 years' AS at),
    old AS (UPDATE "Event" SET "receivedAt" = at, "sentAt" = at FROM past WHERE seq <= ${EXPIRED} RETURNING id, "threadId"),
    turns AS (UPDATE "Turn" SET "createdAt" = at FROM past WHERE id IN (SELECT id FROM old)),
    calls AS (UPDATE "ModelCall" SET "createdAt" = at FROM past WHERE id IN (SELECT id FROM old)),
    effects AS (UPDATE "Effect" SET "createdAt" = at FROM past WHERE id IN (SELECT id FROM old)),
    threads AS (UPDATE "Thread" SET "createdAt" = at FROM past WHERE id IN (SELECT "threadId" FROM old))
    INSERT INTO "Unindexed" ("sourceId") SELECT id FROM old`;
  await catchUp(services);
}

const medianMs = async (work: () => Promise<unknown>) => percentile(await timeRuns(9, work), 0.5);

async function run(services: Services) {
  const { store } = services;
  const { db } = store;
  const { signal } = new AbortController();
  await fill(db);
  await db.$executeRaw`ANALYZE`;
  const scrapeMs = await medianMs(() => readState(db, []));
  const idlePassMs = await medianMs(() => prune(services, signal));

  await expire(services);
  let longestMs = 0;
  const transaction: typeof store.transaction = (work) => {
    const began = performance.now();
    return store.transaction(work).finally(() => (longestMs = Math.max(longestMs, performance.now() - began)));
  };
  const [passMs] = await timeRuns(1, () => prune({ ...services, store: { ...store, transaction } }, signal));
  const pruned = count - (await db.event.count());
  console.table({ events: count, scrapeMs, idlePassMs, pruned, passMs, longestTransactionMs: Math.round(longestMs) });
  console.log(machine());
}

await withPrivateHome(async (home) => {
  const { services, close } = await openServices({ HEDDLE_HOME: home });
  await run(services).finally(close);
});
