import type { Db } from "./client.ts";

/** Each worker names its own. A job's id is that of the row which it is about: a Thread, a Session, an Alert. */
export type QueueName = string;

/** `isBehind`: all that waits under its lease is for strangers. */
export type Wake = { queue: QueueName; id: string; at?: Date | null; placeId?: string | null; isBehind?: boolean };

/**
 * Returns the work that now needs a job: what was due already has one, and what is held gets one on its release.
 * What waits in the strangers' lane gets another, as soon as some of it is for anyone else.
 * Rows are locked last and in one order, so that two wake-ups never deadlock.
 */
export function markDue(db: Db, wakes: Wake[]): Promise<Wake[]> {
  return db.write`
    WITH marked AS (
      INSERT INTO "Lease" (queue, id, "dueAt", "isBehind")
      SELECT queue, id, min(coalesce(at, now())), is_behind(queue, id)
      FROM json_to_recordset(${JSON.stringify(wakes)}) AS wake (queue text, id text, at timestamptz)
      GROUP BY queue, id ORDER BY queue, id
      ON CONFLICT (queue, id) DO UPDATE SET "dueAt" = least("Lease"."dueAt", excluded."dueAt"),
        "isBehind" = excluded."isBehind" AND ("Lease"."isBehind" OR "Lease"."dueAt" IS NULL)
      WHERE "Lease"."dueAt" IS NULL OR excluded."dueAt" < "Lease"."dueAt" OR excluded."isBehind" < "Lease"."isBehind"
      RETURNING *)
    SELECT queue, id, CASE WHEN "dueAt" > now() + interval '1 ms' THEN "dueAt" END AS at, place_of(id) AS "placeId",
      "isBehind"
    FROM marked WHERE "heldUntil" IS NULL`;
}
