import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "../database/store.ts";
import type { QueueName } from "../database/wakes.ts";
import { machineFaultOf } from "../errors/machine.ts";
import { MINUTE_MS, SECOND_MS } from "../time.ts";
import type { WatchSettings } from "./settings.ts";
import { Stopwatch } from "./stopwatch.ts";

/** Time for a silent connection to be found and replaced. */
const ANSWER_MS = 4500;
/** The sweep offers work again every ten seconds, so one lost job is no stall. */
const LEAST_STALL_MS = 15 * SECOND_MS;

const NO_ANSWER = "The database does not answer";

/** Gives a function that says why this process cannot take Events and work on them, in words that anyone may read. */
export function createReadiness({ db, troubles }: Store): () => Promise<string | undefined> {
  let asking: Promise<string | undefined> | undefined;
  return async () => {
    if (troubles.problem) return troubles.problem;
    // It changes nothing, but a database that is read-only refuses it.
    asking ??= db.write`DELETE FROM "Pause" WHERE false`
      .then(
        () => undefined,
        (error: unknown) => machineFaultOf(error)?.reason ?? NO_ANSWER,
      )
      .finally(() => (asking = undefined));
    return Promise.race([asking, sleep(ANSWER_MS, NO_ANSWER, { ref: false })]);
  };
}

/** Gives a function to call every few seconds, which keeps `troubles` up to date with what no error would show. */
export function createCheckUp(
  { db, troubles }: Store,
  { patienceMs, retryMs }: WatchSettings,
  hasWorkers: boolean,
): () => Promise<void> {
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
