import { type Kept, keptOf } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import type { Undigested } from "../../core/database/generated/client.ts";
import type { Services } from "../../core/services.ts";
import { fromNow, MINUTE_MS } from "../../core/time.ts";

/** A conversation that never rests is read after this long all the same. */
const MAX_WAIT_MINUTES = 360;
const MAX_EVENTS = 20;
/** After this many tries, a batch's Events are tried one at a time. */
const TRIES_TOGETHER = 2;
/** With waits that double, the last comes 21 hours after the first. */
const MAX_TRIES = 8;
const FIRST_RETRY_MS = 10 * MINUTE_MS;

/** Events of one Thread that were said to one Audience. */
export type Batch = { threadId: string; audience: Kept; eventIds: string[]; attempts: number };

type Waiting = Kept & Pick<Undigested, "threadId" | "retryAt"> & { dueAt: Date };

/** The Place's next batch; or when that is due; or nothing, where none waits. */
export async function nextBatch({ store: { db }, live }: Services, placeId: string): Promise<Batch | Date | undefined> {
  const [waiting] = await db.$queryRaw<Waiting[]>`
    SELECT "placeId", "threadId", visibility, "hasOutsiders", "retryAt", coalesce("retryAt", least(
      max(at) + ${live.policy.muse.quiet_minutes} * interval '1 minute',
      min(at) + ${MAX_WAIT_MINUTES} * interval '1 minute')) AS "dueAt"
    FROM "Undigested" WHERE "placeId" = ${placeId} GROUP BY 1, 2, 3, 4, 5 ORDER BY "dueAt" LIMIT 1`;
  if (!waiting || waiting.dueAt > new Date()) return waiting?.dueAt;
  const { dueAt: _, ...where } = waiting;
  const rows = await db.undigested.findMany({ where, orderBy: { at: "asc" }, take: MAX_EVENTS });
  const attempts = rows[0]?.attempts ?? 0;
  const eventIds = rows.slice(0, attempts < TRIES_TOGETHER ? MAX_EVENTS : 1).map(({ eventId }) => eventId);
  return { threadId: waiting.threadId, audience: keptOf(waiting), eventIds, attempts };
}

const rowsOf = ({ eventIds }: Batch) => ({ eventId: { in: eventIds } });

export const isOutOfTries = ({ attempts }: Batch): boolean => attempts >= MAX_TRIES;

/** Counts a try before it is made. However it fails, the batch is then out of the others' way. */
export async function beginTry(db: Db, batch: Batch): Promise<void> {
  const data = { attempts: batch.attempts + 1, retryAt: fromNow(FIRST_RETRY_MS * 2 ** batch.attempts) };
  await db.undigested.updateMany({ where: rowsOf(batch), data });
}

/** Takes the try back, since what went wrong was no fault of these Events. */
export async function putOff(db: Db, batch: Batch, retryAt: Date): Promise<void> {
  await db.undigested.updateMany({ where: rowsOf(batch), data: { attempts: batch.attempts, retryAt } });
}

export const splitUp = (db: Db, batch: Batch) => putOff(db, { ...batch, attempts: TRIES_TOGETHER }, new Date());

export async function closeBatch(db: Db, batch: Batch): Promise<void> {
  await db.undigested.deleteMany({ where: rowsOf(batch) });
}
