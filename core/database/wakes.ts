import type { Db } from "./client.ts";

/** Each worker names its own. A job's id is that of the row which it is about: a Thread, a Session, an Alert. */
export type QueueName = string;

export const LEASE_MS = 8000;

export type Claim = { fence: bigint; attempts: number };

export type Wake = {
  queue: QueueName;
  id: string;
  at?: Date | null;
  placeId?: string | null;
  /** All that waits under its lease is for strangers. */
  isBehind?: boolean;
  /** Of its lease, where this process has taken that already. */
  fence?: bigint | null;
};

/**
 * Returns the work that now needs a job: what was due already has one, and what is held gets one on its release.
 * What waits in the strangers' lane gets another, as soon as some of it is for anyone else.
 * A lease that is new and `isWanted` is born claimed, which saves its worker a commit. Nobody else can have held it.
 * Rows are locked last and in one order, so that two wake-ups never deadlock.
 */
export function markDue(db: Db, wakes: (Wake & { isWanted?: boolean })[]): Promise<Wake[]> {
  return db.write`
    WITH due AS MATERIALIZED (
      SELECT queue, id, min(coalesce(at, now())) AS at, is_behind(queue, id) AS "isBehind", bool_or("isWanted") AS "isWanted"
      FROM json_to_recordset(${JSON.stringify(wakes)}) AS wake (queue text, id text, at timestamptz, "isWanted" boolean)
      GROUP BY queue, id
    ), marked AS (
      INSERT INTO "Lease" (queue, id, "isBehind", "dueAt", "heldUntil", attempts)
      SELECT queue, id, "isBehind", CASE WHEN NOT "isTaken" THEN at END,
        CASE WHEN "isTaken" THEN clock_timestamp() + ${LEASE_MS}::int * interval '1 ms' END, "isTaken"::int
      FROM due, LATERAL (SELECT "isWanted" IS TRUE AND NOT "isBehind" AND NOT EXISTS (SELECT FROM "Pause") AS "isTaken") lease
      ORDER BY queue, id
      ON CONFLICT (queue, id) DO UPDATE SET "dueAt" = least("Lease"."dueAt", coalesce(excluded."dueAt", now())),
        "isBehind" = excluded."isBehind" AND ("Lease"."isBehind" OR "Lease"."dueAt" IS NULL)
      WHERE "Lease"."dueAt" IS NULL OR coalesce(excluded."dueAt", now()) < "Lease"."dueAt"
        OR excluded."isBehind" < "Lease"."isBehind"
      RETURNING *)
    SELECT queue, id, CASE WHEN "dueAt" > now() + interval '1 ms' THEN "dueAt" END AS at, place_of(id) AS "placeId",
      "isBehind", CASE WHEN "dueAt" IS NULL THEN fence END AS fence
    FROM marked WHERE "heldUntil" IS NULL OR "dueAt" IS NULL`;
}
