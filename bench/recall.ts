// npm run bench:recall [-- EVENTS]: how fast recall indexes and searches, on the private PostgreSQL as it ships.
import { openServices } from "../apps/bot/services.ts";
import type { Services } from "../core/services.ts";
import { catchUp } from "../features/recall/catch-up.ts";
import { findHits, type RecallQuery } from "../features/recall/recall.ts";
import { indexSources } from "../features/recall/sources.ts";
import { machine, timeMs } from "./measure.ts";
import { withPrivateHome } from "./private-home.ts";
import { createWriter } from "./recall-text.ts";

const count = Number(process.argv[2] ?? 100_000);
if (!Number.isInteger(count) || count < 1000) throw new Error("Give a number of Events, 1000 or more.");

const PLACES = 200;
const THREADS = Math.ceil(count / 20);
const MEMORIES = 2000;
const QUERIES = 200;
const CHUNK = 10_000;
const writer = createWriter(1);

/** Thread 0 is one long chat, with a fifth of all Events. The rest come and go, fifty at a time. */
const threadOf = (index: number) =>
  writer.below(5) === 0 ? 0 : 1 + ((Math.floor((index / count) * THREADS) + writer.below(50)) % (THREADS - 1));

async function fill({ store: { db } }: Services) {
  await db.$executeRaw`
    INSERT INTO "Place" (id, channel, name, visibility, address, "asOf")
    SELECT 'p' || n, 'api', 'p' || n,
      (ARRAY['team', 'restricted', 'restricted', 'team'])[n % 4 + 1]::"Visibility", '{}', now()
    FROM generate_series(0, ${PLACES - 1}::int) AS n`;
  await db.$executeRaw`
    INSERT INTO "Thread" (id, key, "placeId", kind, title, address)
    SELECT 't' || n, 't' || n, 'p' || n % ${PLACES}::int, 'thread', '', '{}'
    FROM generate_series(0, ${THREADS - 1}::int) AS n`;
  for (let from = 0; from < count; from += CHUNK) {
    const rows = Array.from({ length: Math.min(CHUNK, count - from) }, (_, offset) => {
      const thread = threadOf(from + offset);
      const text = writer.message(thread || Math.floor((from + offset) / 30));
      return { n: from + offset, thread, author: `person${writer.zipf(300)}`, text };
    });
    await db.$executeRaw`
      INSERT INTO "Event" (id, key, channel, "threadId", kind, actor, "actorName", "actorKind", text, addressed,
        details, "sentAt", outcome)
      SELECT 'e' || n, 'e' || n, 'api', 't' || thread, 'message', author, author, 'person', text, false, '{}',
        now() - interval '2 years' * (1 - n::float8 / ${count}), 'ignore'
      FROM json_to_recordset(${JSON.stringify(rows)}::json) AS given (n int, thread int, author text, text text)`;
  }
}

/** Asks after Events that the scope holds, and counts how often the one asked after is among the ten. */
async function measure(services: Services, scope: Partial<RecallQuery>) {
  const { reach, within, kinds } = scope;
  const asked = await services.store.db.$queryRaw<{ id: string; text: string }[]>`
    SELECT event.id, text FROM "Event" AS event JOIN "Thread" AS thread ON thread.id = "threadId"
      JOIN "Place" AS place ON place.id = thread."placeId"
    WHERE thread.id = coalesce(${within}, thread.id) AND (${!reach} OR place.id = ANY(${reach?.placeIds ?? []}::text[])
      OR visibility::text = ANY(${reach?.visibilities ?? []}::text[]))
    ORDER BY md5(event.id) LIMIT ${QUERIES}`;
  const times: number[] = [];
  let found = 0;
  for (let turn = 0; turn < QUERIES; turn++) {
    const { id, text } = asked[turn % asked.length] ?? { text: "" };
    const query = kinds ? text : writer.question(text);
    const began = performance.now();
    const hits = await findHits(services, { query, limit: 10, ...scope });
    times.push(performance.now() - began);
    if (hits.some((hit) => hit.id === id)) found++;
  }
  times.sort((a, b) => a - b);
  const at = (share: number) => Number(times[Math.floor(QUERIES * share)]?.toFixed(1));
  return { "p50 ms": at(0.5), "p95 ms": at(0.95), ...(!kinds && { "found %": (100 * found) / QUERIES }) };
}

async function run(services: Services) {
  const { db } = services.store;
  await fill(services);
  const perSecond = Math.round((1000 * count) / (await timeMs(() => catchUp(services))));
  // As autovacuum would have, over the months in which so much is said.
  await db.$executeRaw`VACUUM ANALYZE`;
  const [{ size }] = await db.$queryRaw<[{ size: string }]>`
    SELECT pg_size_pretty(pg_total_relation_size('"Passage"') + pg_total_relation_size('"Posting"')) AS size`;
  console.log(`Indexed ${count} Events at ${perSecond} a second, into ${size}.`);

  const team: RecallQuery["reach"] = { visibilities: ["public", "team"], placeIds: ["p0"] };
  const results: Record<string, object> = {
    everything: await measure(services, {}),
    "half the Places": await measure(services, { reach: team }),
    "one Place in 200": await measure(services, { reach: { visibilities: ["public"], placeIds: ["p1"] } }),
    "one long chat": await measure(services, { reach: team, within: "t0" }),
    "one short Thread": await measure(services, { reach: team, within: "t4" }),
    "Memories, of none": await measure(services, { reach: team, kinds: ["memory"] }),
  };
  const memories = Array.from({ length: MEMORIES }, (_, n) => ({ id: `m${n}`, text: writer.message(n) }));
  const shared = { kind: "memory", placeId: "p0", visibility: "team", at: new Date() } as const;
  await indexSources(
    db,
    memories.map((memory) => ({ ...memory, ...shared })),
  );
  results[`Memories, of ${MEMORIES}`] = await measure(services, { reach: team, kinds: ["memory"] });
  console.table(results);
  console.log(machine());
}

await withPrivateHome(async (home) => {
  const { services, close } = await openServices({ HEDDLE_HOME: home });
  await run(services).finally(close);
});
