import type { Tx } from "../../core/database/store.ts";
import type { Thread } from "../../core/threads/thread.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import type { Policy } from "../../policies/schema.ts";

/** Admission counts only the Sessions that exist, so a burst of requests could all pass it. Here they take turns. */
export async function hasRoomForStranger({ db }: Tx, { limits }: Policy, { placeId }: Thread): Promise<boolean> {
  await db.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`strangers ${placeId}`}))`;
  const today = await db.session.count({
    where: { placeId, trust: "stranger", parentId: null, updatedAt: { gt: fromNow(-DAY_MS) } },
  });
  return today < limits.stranger_sessions_per_day;
}
