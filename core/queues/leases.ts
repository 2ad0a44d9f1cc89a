import type { Db } from "../database/client.ts";
import { refusalIn } from "../database/statements.ts";
import type { Store, Transact } from "../database/store.ts";
import { type Claim, LEASE_MS, type QueueName, type Wake } from "../database/wakes.ts";

export type Lane = string;

export const laneOf = ({ queue, isBehind }: Pick<Wake, "queue" | "isBehind">): Lane =>
  isBehind ? `${queue}-strangers` : queue;

// A pause stops every queue but `progress`, which then does nothing but have each status say so.

/** Another worker has this work now, or it was stopped, or everything is paused. */
export class FencedError extends Error {
  override readonly name = "FencedError";
}

/** A timer may fire a moment before the database's clock agrees, hence the quarter of a second. */
export async function claim(db: Db, queue: QueueName, id: string): Promise<Claim | undefined> {
  const [claimed] = await db.write<Claim>`
    UPDATE "Lease"
    SET fence = DEFAULT, "heldUntil" = now() + ${LEASE_MS}::int * interval '1 ms', "dueAt" = NULL, "sweptAt" = NULL,
      -- A lease that a restart of the database cut off says nothing against its work.
      attempts = CASE WHEN "heldUntil" - ${LEASE_MS}::int * interval '1 ms' < pg_postmaster_start_time()
        THEN attempts ELSE attempts + 1 END
    WHERE queue = ${queue} AND id = ${id} AND (queue = 'progress' OR NOT EXISTS (SELECT FROM "Pause"))
      AND ("heldUntil" < now() OR ("heldUntil" IS NULL AND "dueAt" <= now() + interval '250 ms'))
    RETURNING fence, attempts`;
  return claimed;
}

/** A lease outside the queues, which is there for the taking whenever nobody holds it. */
export async function claimAlone(db: Db, name: string): Promise<Claim | undefined> {
  const [claimed] = await db.write<Claim>`
    INSERT INTO "Lease" (queue, id, "heldUntil") VALUES ('alone', ${name}, now() + ${LEASE_MS}::int * interval '1 ms')
    ON CONFLICT (queue, id) DO UPDATE SET fence = excluded.fence, "heldUntil" = excluded."heldUntil"
    WHERE "Lease"."heldUntil" < now()
    RETURNING fence, attempts`;
  return claimed;
}

export async function renew(db: Db, { fence, attempts }: Claim): Promise<boolean> {
  const renewed = await db.write`
    UPDATE "Lease" SET "heldUntil" = now() + ${LEASE_MS}::int * interval '1 ms', attempts = ${attempts}
    WHERE fence = ${fence} AND (queue IN ('alone', 'progress') OR NOT EXISTS (SELECT FROM "Pause")) RETURNING 1`;
  return renewed.length > 0;
}

/** Holds off the next claim until this transaction ends, while letting wake-ups and renewals through. */
export function fenced(store: Store, { fence }: Claim): Transact {
  return (work) =>
    store
      .transaction(async (tx) => {
        await tx.db.send`
          WITH held AS (SELECT FROM "Lease"
            WHERE fence = ${fence} AND (queue = 'progress' OR NOT EXISTS (SELECT FROM "Pause")) FOR KEY SHARE)
          SELECT refuse('fenced') WHERE NOT EXISTS (SELECT FROM held)`;
        return work(tx);
      })
      .catch((error: unknown) => {
        throw refusalIn(error) === "fenced" ? new FencedError("The lease has passed on") : error;
      });
}

/**
 * Lets go, and says when the work is due again. Whoever fills an inbox marks this same row due,
 * so nothing can arrive unseen between a worker's last look and its release.
 * Deleting does not wait for the disk: a row that a crash brings back runs out, and its next holder finds nothing to do.
 */
export async function release(db: Db, { fence, attempts }: Claim, again?: Date): Promise<Wake | undefined> {
  const gone = again
    ? []
    : await db.write`
      DELETE FROM "Lease" WHERE fence = ${fence} AND "dueAt" IS NULL
      RETURNING set_config('synchronous_commit', 'off', true)`;
  if (gone.length > 0) return;
  const [kept] = await db.write<Wake>`
    UPDATE "Lease" SET "heldUntil" = NULL, attempts = ${attempts}, "dueAt" = least("dueAt", ${again}::timestamptz),
      "isBehind" = ("isBehind" OR "dueAt" IS NULL) AND is_behind(queue, id)
    WHERE fence = ${fence} RETURNING queue, id, "dueAt" AS at, place_of(id) AS "placeId", "isBehind"`;
  return kept;
}

/** Whoever holds the work commits nothing until this transaction ends. */
export async function holdStill(db: Db, queue: QueueName, id: string): Promise<void> {
  await db.send`SELECT FROM "Lease" WHERE queue = ${queue} AND id = ${id} FOR UPDATE`;
}

/** Fences whoever holds the work. Call it before locking any row that the holder writes. */
export async function revoke(db: Db, queue: QueueName, id: string): Promise<void> {
  await db.lease.deleteMany({ where: { queue, id } });
}

/** Work whose holder died, or whose job never reached a worker. A backlog is offered again only now and then. */
export function takeOverdue(db: Db): Promise<Wake[]> {
  return db.write`
    UPDATE "Lease" SET "sweptAt" = now()
    WHERE fence IN (
      SELECT fence FROM "Lease"
      WHERE queue <> 'alone' AND (queue = 'progress' OR NOT EXISTS (SELECT FROM "Pause"))
        AND coalesce("heldUntil", "dueAt" + interval '2 s') < now()
        AND ("sweptAt" IS NULL OR "sweptAt" < now() - interval '10 s')
      ORDER BY "isBehind", "sweptAt" NULLS FIRST LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING queue, id, place_of(id) AS "placeId", "isBehind"`;
}
