import type { Store } from "../../core/database/store.ts";
import type { QueueName } from "../../core/database/wakes.ts";
import { NO_ANSWER } from "../../core/health/readiness.ts";
import { MINUTE_MS, SECOND_MS } from "../../core/time.ts";
import type { WatchSettings } from "./settings.ts";
import { Stopwatch } from "./stopwatch.ts";

/** The sweep offers work again every ten seconds, so one lost job is no stall. */
const LEAST_STALL_MS = 15 * SECOND_MS;

/** Gives a function to call every few seconds, which keeps `troubles` up to date with what no error would show. */
export function createCheckUp({ db, troubles }: Store, { patienceMs, retryMs }: WatchSettings, hasWorkers: boolean) {
  const stallMs = Math.max(patienceMs / 2, LEAST_STALL_MS);
  const stopwatch = new Stopwatch(Math.max(retryMs, MINUTE_MS));

  /** Work that is due and that no worker takes, though one is free. Strangers' work may wait for their own few. */
  async function findStall(): Promise<string | undefined> {
    const waiting = await db.write<{ queue: QueueName }>`
      SELECT DISTINCT queue FROM "Lease"
      WHERE coalesce("heldUntil", "dueAt") < now() - interval '2 s' AND queue <> 'alone' AND NOT "isBehind"
        AND NOT EXISTS (SELECT FROM "Pause") ORDER BY queue`;
    const stalled = waiting.flatMap(({ queue }) => {
      const flow = troubles.flows.get(queue);
      const isFree = flow ? flow.running < flow.concurrency : hasWorkers;
      return isFree && stopwatch.hasLasted(`${queue} ${flow?.claims ?? 0}`, stallMs) ? queue : [];
    });
    return stalled.length > 0 ? `Work is not moving (${stalled.join(", ")})` : undefined;
  }

  /** Small writes fit in the pages that a full disk has already, so only a new table shows that there is room again. */
  const tryForRoom = () => db.write`CREATE TEMPORARY TABLE room ON COMMIT DROP AS SELECT generate_series(1, 10000)`;

  return async () => {
    // If it fails, that reaches `troubles` as any fault does.
    if (troubles.shortage) await tryForRoom().catch(() => {});
    stopwatch.nextRound();
    troubles.stall = await findStall().catch(() =>
      stopwatch.hasLasted("no answer", stallMs) ? NO_ANSWER : troubles.stall,
    );
  };
}
