import type { Db } from "../../core/database/client.ts";
import { idsOf } from "../../core/ids.ts";
import { API_PREFIX } from "../../core/people/actors.ts";
import { BATCH, byAge, type Mark, type Sweep } from "./sweep.ts";

/**
 * A message goes only with all its edits and its deletion, or an older wording would come back. One that was
 * forgotten stays, erased, or the Thread's history would bring it in again under a new id.
 */
const spentEvents = (db: Db, ids: string[], cutOff: Date) => db.$queryRaw<{ id: string }[]>`
  WITH version AS MATERIALIZED (
    SELECT old.id AS of, other.* FROM "Event" AS old, LATERAL (
      SELECT id, kind, outcome, "threadId", "receivedAt", "erasedAt" FROM "Event" WHERE key = coalesce(old.subject, old.key)
      UNION ALL
      SELECT id, kind, outcome, "threadId", "receivedAt", "erasedAt" FROM "Event" WHERE subject = coalesce(old.subject, old.key)
    ) AS other
    WHERE old.id = ANY(${ids}::text[])
  ), cited AS MATERIALIZED (
    SELECT unnest(sources) AS id FROM "Memory" WHERE sources && ARRAY(SELECT id FROM version)
    UNION SELECT unnest(sources || "eventId") FROM "Task" WHERE state IN ('open', 'running')
    UNION SELECT "eventId" FROM "Plan" WHERE state IN ('waiting', 'going')
    UNION SELECT "eventId" FROM "Schedule" WHERE "nextAt" IS NOT NULL
    UNION SELECT "eventId" FROM "Effect" WHERE "dueAt" IS NOT NULL
    UNION SELECT "eventId" FROM "ReportOrder" WHERE "doneAt" IS NULL
    UNION SELECT request."eventId" FROM "ReportRequest" AS request JOIN "Session" ON id = "sessionId"
      WHERE state IN ('running', 'waiting')
    UNION SELECT "eventId" FROM "InboxItem" WHERE "readBy" = ANY(ARRAY(
      SELECT id FROM "Turn" WHERE "endedAt" IS NULL UNION SELECT "journalId" FROM "Hold" WHERE "releasedAt" IS NULL))
  )
  SELECT unnest(${ids}::text[]) AS id
  EXCEPT SELECT of FROM version
  WHERE outcome IS NULL OR "receivedAt" >= ${cutOff} OR id IN (SELECT id FROM cited)
    OR ("erasedAt" IS NOT NULL AND of NOT IN (SELECT of FROM version WHERE kind = 'deletion'))
    OR (SELECT true FROM "HiddenSource" WHERE "sourceId" = version.id)
    OR (SELECT true FROM "Undigested" WHERE "eventId" = version.id)
    OR (SELECT true FROM "Session" WHERE "eventId" = version.id LIMIT 1)
    OR (SELECT true FROM "Session" WHERE "threadId" = version."threadId" AND state IN ('running', 'waiting') LIMIT 1)
    OR (SELECT true FROM "InboxItem" AS item WHERE "eventId" = version.id AND ("readBy" IS NULL
      OR (SELECT state IN ('running', 'waiting') FROM "Session" WHERE id = item."readBy")) LIMIT 1)
    OR (kind = 'opened'
      AND (SELECT true FROM "Event" WHERE "threadId" = version."threadId" AND "sentAt" >= ${cutOff} LIMIT 1))`;

const events: Sweep = {
  kind: "events",
  days: "events_days",
  // `seq` rises with the time of arrival, so storing an Event need not keep up an index of that time too.
  async next(db, cutOff, after) {
    const rows = await db.$queryRaw<Mark[]>`
      SELECT id, "receivedAt" AS at, seq FROM "Event" WHERE seq > ${after?.seq ?? 0n} ORDER BY seq LIMIT ${BATCH}`;
    return rows.filter(({ at }) => at < cutOff);
  },
  async prune(db, ids, cutOff) {
    const spent = idsOf(await spentEvents(db, ids, cutOff));
    const [{ count }] = await db.$queryRaw<[{ count: number }]>`
      WITH gone AS (DELETE FROM "Event" WHERE id = ANY(${spent}::text[]) RETURNING id, key, "threadId", "actorKind"),
      mentions AS (DELETE FROM "TopicMention" WHERE "eventId" = ANY(${spent}::text[])),
      orders AS (DELETE FROM "ReportOrder" WHERE "eventId" = ANY(${spent}::text[]) AND "doneAt" IS NOT NULL),
      kept AS (
        INSERT INTO "PrunedEvent" SELECT hashtextextended(key, 0) FROM gone
        WHERE "threadId" IS NOT NULL AND "actorKind" <> 'self' AND NOT starts_with(key, ${API_PREFIX}) ON CONFLICT DO NOTHING)
      SELECT count(*)::int FROM gone`;
    return count;
  },
};

/** A review's summary is edited in place through its Effects, for as long as its pull request has Events. */
const effects: Sweep = {
  kind: "effects",
  days: "events_days",
  next: byAge("Effect"),
  prune: (db, ids) => db.$executeRaw`
    DELETE FROM "Effect" AS effect WHERE id = ANY(${ids}::text[]) AND "dueAt" IS NULL
      AND NOT EXISTS (SELECT FROM "Session" WHERE id = effect."journalId")
      AND (slot IS DISTINCT FROM 'summary'
        OR (SELECT true FROM "Event" WHERE "threadId" = effect."threadId" LIMIT 1) IS NULL)`,
};

/** A Thread goes once nothing is left in it, and nothing points at it. */
const threads: Sweep = {
  kind: "threads",
  days: "events_days",
  next: byAge("Thread"),
  async prune(db, ids) {
    // Locked first, and looked at after: an Event that is being stored holds its Thread's row.
    const empty = await db.$queryRaw<{ id: string }[]>`
      SELECT id FROM "Thread" AS thread
      WHERE id = ANY(${ids}::text[]) AND kind NOT IN ('chat', 'repository') AND NOT muted AND NOT "reviewsPaused"
        AND (SELECT true FROM "Event" WHERE "threadId" = thread.id LIMIT 1) IS NULL
      FOR UPDATE SKIP LOCKED`;
    if (empty.length === 0) return 0;
    const gone = await db.$queryRaw<{ id: string }[]>`
      DELETE FROM "Thread" AS thread WHERE id = ANY(${idsOf(empty)}::text[]) AND coalesce(
        (SELECT true FROM "Event" WHERE "threadId" = thread.id LIMIT 1),
        (SELECT true FROM "Effect" WHERE "threadId" = thread.id LIMIT 1),
        (SELECT true FROM "Session" WHERE "threadId" = thread.id LIMIT 1),
        (SELECT true FROM "Subscription" WHERE "threadId" = thread.id LIMIT 1),
        (SELECT true FROM "ReportRequest" WHERE "threadId" = thread.id LIMIT 1),
        (SELECT true FROM "Workspace" WHERE "pullThreadId" = thread.id LIMIT 1),
        (SELECT true FROM "Thread" WHERE "placeId" = thread."placeId" AND number = thread.number AND "parentId" = thread.id LIMIT 1),
        (SELECT true FROM "Lease" WHERE queue IN ('admission', 'router', 'delivery', 'schedule') AND id = thread.id LIMIT 1),
        (SELECT true FROM "Schedule" WHERE "placeId" = thread."placeId" AND "nextAt" IS NOT NULL AND "threadId" = thread.id LIMIT 1),
        (SELECT true FROM "Task" WHERE "placeId" = thread."placeId" AND "threadId" = thread.id LIMIT 1),
        (SELECT true FROM "Plan" WHERE "placeId" = thread."placeId" AND "threadId" = thread.id LIMIT 1),
        (SELECT true FROM "Memory" WHERE "placeId" = thread."placeId" AND "threadId" = thread.id LIMIT 1),
        (SELECT strpos(source, thread.id) > 0 FROM "PolicyVersion" ORDER BY version DESC LIMIT 1),
        false) IS FALSE
      RETURNING id`;
    const where = { threadId: { in: idsOf(gone) } };
    await db.finding.deleteMany({ where });
    await db.review.deleteMany({ where });
    await db.head.deleteMany({ where });
    await db.apiDelivery.deleteMany({ where });
    return gone.length;
  },
};

export const conversationSweeps: Sweep[] = [events, effects, threads];
