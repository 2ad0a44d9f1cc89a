import type { Db } from "../database/client.ts";
import { only } from "../database/statements.ts";

/** A stranger's day begins with their first request. */
export async function allowanceUsed(db: Db, actor: string): Promise<number> {
  const [row] = await db.read<{ used: number }>`
    SELECT used FROM "Allowance" WHERE actor = ${actor} AND "expiresAt" > now()`;
  return row?.used ?? 0;
}

/** Counts one more request. Its row stays locked, so that requests in many Threads at once are counted one by one. */
export async function useAllowance(db: Db, actor: string): Promise<{ usedBefore: number; expiresAt: Date }> {
  const rows = await db.write<{ usedBefore: number; expiresAt: Date }>`
    INSERT INTO "Allowance" AS old (actor, used, "expiresAt") VALUES (${actor}, 1, now() + interval '1 day')
    ON CONFLICT (actor) DO UPDATE SET used = CASE WHEN old."expiresAt" > now() THEN old.used + 1 ELSE 1 END,
      "expiresAt" = CASE WHEN old."expiresAt" > now() THEN old."expiresAt" ELSE excluded."expiresAt" END
    RETURNING used - 1 AS "usedBefore", "expiresAt"`;
  return only(rows, actor);
}

/** An Event's actor, if admission found them to be a stranger. */
export async function strangerOf(db: Db, eventId: string): Promise<string | undefined> {
  const rows = await db.read<{ actor: string }>`SELECT actor FROM "Event" WHERE id = ${eventId} AND is_strangers(id)`;
  return rows[0]?.actor;
}
