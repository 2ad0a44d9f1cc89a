import PQueue from "p-queue";
import { keptOf } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import type { Store } from "../../core/database/store.ts";
import type { Redact } from "../../core/secrets/redact.ts";
import type { Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { messageSource, messagesOf } from "./messages.ts";
import { BY_INDEX } from "./scope.ts";
import { indexSources, removeSources, type Source } from "./sources.ts";

const BATCH = 500;
/** So that a run of long messages holds up neither the process nor its transaction. */
const BATCH_BYTES = 200_000;

/**
 * Indexes every change that had committed when it was called. The changes are rows, written by triggers
 * in the transaction that made them, so one that commits late is not passed over as it would be by a high-water mark.
 */
export async function catchUp({ store, redact }: Services, goesOn = () => true): Promise<void> {
  const [{ last }] = await store.db.$queryRaw<[{ last: bigint | null }]>`SELECT max(id) AS last FROM "Unindexed"`;
  if (last === null) return;
  for (let hasMore = true; hasMore && goesOn(); ) hasMore = await alone(store, (db) => indexBatch(db, last, redact));
}

const indexers = new WeakMap<Store, PQueue>();

/** One indexer at a time among all processes. Those of one process wait here, where they hold no connection. */
function alone<Result>(store: Store, work: (db: Db) => Promise<Result>): Promise<Result> {
  const queue = indexers.get(store) ?? new PQueue({ concurrency: 1 });
  indexers.set(store, queue);
  return queue.add(() =>
    store.transaction(async ({ db }) => {
      await db.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('recall')), ${BY_INDEX}`;
      return work(db);
    }),
  );
}

const takeBatch = (db: Db, last: bigint) => db.$queryRaw<{ id: bigint; sourceId: string }[]>`
  WITH next AS MATERIALIZED (
    SELECT id, coalesce((SELECT octet_length(text) FROM "Event" WHERE id = "sourceId"),
      (SELECT octet_length(concat(brief, result)) FROM "Session" WHERE id = "sourceId"), 0) AS bytes
    FROM "Unindexed" WHERE id <= ${last} ORDER BY id LIMIT ${BATCH})
  DELETE FROM "Unindexed" WHERE id = ANY(ARRAY(
    SELECT id FROM (SELECT id, sum(bytes) OVER (ORDER BY id) - bytes AS ahead FROM next) AS sized
    WHERE ahead < ${BATCH_BYTES}))
  RETURNING id, "sourceId"`;

/** Says whether there may be more. */
async function indexBatch(db: Db, last: bigint, redact: Redact): Promise<boolean> {
  const taken = await takeBatch(db, last);
  if (taken.length === 0) return false;
  const ids = taken.map(({ sourceId }) => sourceId);
  const messages = await messagesOf(db, ids);
  const touched = [...ids, ...messages.flat().map(({ id }) => id)];
  const rows = await db.hiddenSource.findMany({ where: { sourceId: { in: touched } } });
  const hidden = new Set(rows.map(({ sourceId }) => sourceId));

  const shown = messages.filter((versions) => !versions.some(({ id }) => hidden.has(id)));
  const written = [...shown.flatMap(messageSource), ...(await sessionSources(db, ids))];
  const sources = written.map((source) => ({ ...source, text: redact(source.text) }));
  const kept = new Set(sources.map(({ id }) => id));
  const stale = touched.filter((id) => !kept.has(id));
  await removeSources(db, stale);
  await indexSources(db, sources);
  return !taken.some(({ id }) => id === last);
}

async function sessionSources(db: Db, ids: string[]): Promise<Source[]> {
  const sessions = await db.session.findMany({ where: { id: { in: ids } } });
  return sessions.map(({ id, brief, result, threadId, updatedAt: at, ...session }) => ({
    id,
    kind: "session",
    text: paragraphs(brief, result),
    ...keptOf(session),
    threadId,
    at,
  }));
}
