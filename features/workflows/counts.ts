import type { Db } from "../../core/database/client.ts";

type AttemptCounts = { made: number; offered: number; takenUp: number };

/** Of the attempts that were begun since then, in these Places or in all. */
export async function countAttempts(db: Db, since?: Date, placeIds?: string[]): Promise<AttemptCounts> {
  const { _all, offeredAt, takenAt } = await db.attempt.count({
    where: { createdAt: { gte: since }, placeId: { in: placeIds } },
    select: { _all: true, offeredAt: true, takenAt: true },
  });
  return { made: _all, offered: offeredAt, takenUp: takenAt };
}
