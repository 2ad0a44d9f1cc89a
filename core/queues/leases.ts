import type { Db } from "../database/client.ts";

/** The id of a `session`, `coder` or `alert` job is that row's; a `muse` job has a Place's or a report's; the others carry a Thread's. */
export type QueueName = "admission" | "router" | "session" | "coder" | "delivery" | "schedule" | "alert" | "muse";

export type Wake = { queue: QueueName; id: string; at?: Date };

export type Claim = { fence: bigint; attempts: number };

export const LEASE_MS = 8000;

/** Another worker has this work now, or it was stopped, or everything is paused. */
export class FencedError extends Error {
  override readonly name = "FencedError";
}

/** Rows are locked last and in one order, so that two wake-ups never deadlock. */
export async function markDue(db: Db, wakes: Wake[]): Promise<void> {
  if (wakes.length === 0) return;
  await db.$executeRaw`
    INSERT INTO "Lease" (queue, id, "dueAt")
    SELECT queue, id, min(coalesce(at, now()))
    FROM jsonb_to_recordset(${JSON.stringify(wakes)}::jsonb) AS wake (queue text, id text, at timestamptz)
    GROUP BY queue, id ORDER BY queue, id
    ON CONFLICT (queue, id) DO UPDATE SET "dueAt" = least("Lease"."dueAt", excluded."dueAt")`;
}

/** A timer may fire a moment before the database's clock agrees, hence the quarter of a second. */
export async function claim(db: Db, queue: QueueName, id: string): Promise<Claim | undefined> {
  const [claimed] = await db.$queryRaw<Claim[]>`
    UPDATE "Lease"
    SET fence = DEFAULT, "heldUntil" = now() + ${LEASE_MS} * interval '1 ms', "dueAt" = NULL, "sweptAt" = NULL,
      attempts = attempts + 1
    WHERE queue = ${queue} AND id = ${id} AND NOT EXISTS (SELECT FROM "Pause")
      AND ("heldUntil" < now() OR ("heldUntil" IS NULL AND "dueAt" <= now() + interval '250 ms'))
    RETURNING fence, attempts`;
  return claimed;
}

/** A lease outside the queues, which is there for the taking whenever nobody holds it. */
export async function claimAlone(db: Db, name: string): Promise<Claim | undefined> {
  const [claimed] = await db.$queryRaw<Claim[]>`
    INSERT INTO "Lease" (queue, id, "heldUntil") VALUES ('alone', ${name}, now() + ${LEASE_MS} * interval '1 ms')
    ON CONFLICT (queue, id) DO UPDATE SET fence = excluded.fence, "heldUntil" = excluded."heldUntil"
    WHERE "Lease"."heldUntil" < now()
    RETURNING fence, attempts`;
  return claimed;
}

export async function renew(db: Db, { fence, attempts }: Claim): Promise<boolean> {
  const renewed = await db.$executeRaw`
    UPDATE "Lease" SET "heldUntil" = now() + ${LEASE_MS} * interval '1 ms', attempts = ${attempts}
    WHERE fence = ${fence} AND (queue = 'alone' OR NOT EXISTS (SELECT FROM "Pause"))`;
  return renewed > 0;
}

/** Holds off the next claim until this transaction ends, while letting wake-ups and renewals through. */
export async function checkFence(db: Db, { fence }: Claim): Promise<void> {
  const held = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM "Lease" WHERE fence = ${fence} AND NOT EXISTS (SELECT FROM "Pause") FOR KEY SHARE`;
  if (held.length === 0) throw new FencedError("The lease has passed on");
}

/**
 * Lets go, and says when the work is due again. Whoever fills an inbox marks this same row due,
 * so nothing can arrive unseen between a worker's last look and its release.
 */
export async function release(db: Db, { fence, attempts }: Claim, again?: Date): Promise<Date | undefined> {
  if (!again && (await db.$executeRaw`DELETE FROM "Lease" WHERE fence = ${fence} AND "dueAt" IS NULL`) > 0) return;
  const [kept] = await db.$queryRaw<{ dueAt: Date }[]>`
    UPDATE "Lease" SET "heldUntil" = NULL, attempts = ${attempts}, "dueAt" = least("dueAt", ${again}::timestamptz)
    WHERE fence = ${fence} RETURNING "dueAt"`;
  return kept?.dueAt;
}

/** Fences whoever holds the work. Call it before locking any row that the holder writes. */
export async function revoke(db: Db, queue: QueueName, id: string): Promise<void> {
  await db.lease.deleteMany({ where: { queue, id } });
}

/** Work whose holder died, or whose job never reached a worker. A backlog is offered again only now and then. */
export function takeOverdue(db: Db): Promise<Wake[]> {
  return db.$queryRaw`
    UPDATE "Lease" SET "sweptAt" = now()
    WHERE fence IN (
      SELECT fence FROM "Lease"
      WHERE queue <> 'alone' AND NOT EXISTS (SELECT FROM "Pause")
        AND coalesce("heldUntil", "dueAt" + interval '2 s') < now()
        AND ("sweptAt" IS NULL OR "sweptAt" < now() - interval '10 s')
      ORDER BY "sweptAt" NULLS FIRST LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING queue, id`;
}
