import type { Sql } from "../../../core/database/sql.ts";
import type { QueueName } from "../../../core/database/wakes.ts";
import type { WatchSettings } from "../settings.ts";
import type { Stopwatch } from "../stopwatch.ts";

/** What each check is given. Nothing in this folder may load Prisma, BullMQ or an SDK. */
export type Round = { sql: Sql; settings: WatchSettings; stopwatch: Stopwatch };

/** Leaves work for the workers' sweep to find, unless it is due or under way already. */
export async function ensureDue(sql: Sql, queue: QueueName, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await sql`
    INSERT INTO "Lease" (queue, id, "dueAt") SELECT ${queue}, id, now() FROM unnest(${ids}::text[]) id ORDER BY id
    ON CONFLICT (queue, id) DO NOTHING`;
}
