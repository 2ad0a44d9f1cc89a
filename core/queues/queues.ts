import { setMaxListeners } from "node:events";
import type { Store } from "../database/store.ts";
import type { Wake } from "../database/wakes.ts";
import type { Log } from "../logs/log.ts";
import type { Backend } from "./backend.ts";
import { behindIf, strangersShareOf } from "./behind.ts";
import { laneOf, takeOverdue } from "./leases.ts";
import { runLeased, type Worker } from "./worker.ts";

const SWEEP_EVERY_MS = 1000;
/** Work due later than this gets no job of its own: the sweep finds it, two seconds late at most. */
const MAX_DELAY_MS = 60_000;
const DRAIN_MS = 3000;

/** Never waits or fails: the work is already marked due, and the sweep makes up for a job that is lost. */
export function announce(backend: Backend, log: Log, wake: Wake): void {
  const { queue, id, at } = wake;
  const delayMs = at ? Math.max(0, at.getTime() - Date.now()) : 0;
  if (delayMs > MAX_DELAY_MS) return;
  backend.add(wake, delayMs).catch((err: unknown) => log.warn({ err, queue, id }, "Could not queue a job"));
}

/** Stopping lets short work finish, then interrupts the rest and leaves it due for the next worker. */
export function startWorkers(workers: Worker[], backend: Backend, store: Store, log: Log) {
  const interrupt = new AbortController();
  setMaxListeners(0, interrupt.signal);
  const given = { store, log, stopping: interrupt.signal };

  const consumers = workers.flatMap((worker) => {
    const { queue, concurrency } = worker;
    async function handle(id: string, fence?: Wake["fence"]): Promise<void> {
      try {
        // A job that is handed over would otherwise be behind because the work that woke it was.
        const again = await behindIf(false, () => runLeased(worker, id, given, fence));
        if (again) announce(backend, log, again);
      } catch (err) {
        log.warn({ err, queue, id }, "Could not reach a lease; the sweep will retry");
      }
    }
    return (worker.hasStrangersLane ? [false, true] : [false]).map((isBehind) =>
      backend.consume(laneOf({ queue, isBehind }), isBehind ? strangersShareOf(concurrency) : concurrency, handle),
    );
  });

  const sweep = setInterval(() => {
    takeOverdue(store.db).then(
      (wakes) => {
        for (const wake of wakes) announce(backend, log, wake);
      },
      (err: unknown) => log.warn({ err }, "The sweep could not reach the database"),
    );
  }, SWEEP_EVERY_MS);

  return {
    async stop(this: void) {
      clearInterval(sweep);
      const patience = setTimeout(() => interrupt.abort(), DRAIN_MS);
      await Promise.all(consumers.map((consumer) => consumer.close()));
      clearTimeout(patience);
    },
  };
}
