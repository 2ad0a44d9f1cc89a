import { alertAdmins, alertOfSetAside, noteFailure } from "../alerts/alerts.ts";
import type { Store, Transact } from "../database/store.ts";
import { type Claim, LEASE_MS, type QueueName, type Wake } from "../database/wakes.ts";
import type { MachineFault } from "../errors/machine.ts";
import { OutsideError } from "../errors/outside-error.ts";
import type { Log } from "../logs/log.ts";
import { backoffMs, fromNow, MINUTE_MS, SECOND_MS } from "../time.ts";
import { claim, FencedError, fenced, release, renew } from "./leases.ts";

export type Lease = {
  id: string;
  /** Aborts when the lease is lost, or the process is stopping. */
  signal: AbortSignal;
  /** Commits only while the lease is still this worker's. */
  transaction: Transact;
  /** Work that moves forward is not poisonous, however often it has been cut off. */
  progressed(): void;
};

export type Worker = {
  queue: QueueName;
  concurrency: number;
  /** It has a second lane, with workers of its own, for what only strangers wait for. See `is_behind` in SQL. */
  hasStrangersLane?: boolean;
  /** Does whatever the database says is to be done for `lease.id`. Returns when to run again, if at all. */
  run(lease: Lease): Promise<Date | undefined>;
  /** Puts aside the piece of work that keeps failing, so that the rest can go on. Without this, the job is dropped. */
  setAside?(lease: Lease): Promise<void>;
};

const MAX_ATTEMPTS = 6;
const OUTAGE_WAIT_MS = 10 * SECOND_MS;
const LONG_HOLD_MS = 5 * MINUTE_MS;

type Given = { store: Store; log: Log; stopping: AbortSignal };

/** Runs a worker under the lease of that `fence`, or else one that it can claim. Returns when the work is due again. */
export async function runLeased(
  worker: Worker,
  id: string,
  given: Given,
  fence?: Wake["fence"],
): Promise<Wake | undefined> {
  const { db, troubles } = given.store;
  const flow = troubles.flowOf(worker);
  const held = fence ? { fence, attempts: 1 } : await claim(db, worker.queue, id);
  if (!held) return;
  // The fault that it was held for may also have kept its lease from being let go, which then looks like a death.
  if (troubles.isHeld(worker.queue, id)) held.attempts = 1;
  flow.claims++;
  flow.running++;
  return runClaimed(worker, id, held, given).finally(() => flow.running--);
}

async function runClaimed(worker: Worker, id: string, held: Claim, given: Given): Promise<Wake | undefined> {
  const { store, log, stopping } = given;
  const { troubles } = store;
  const abort = new AbortController();
  const stop = () => abort.abort(stopping.reason);
  stopping.addEventListener("abort", stop);
  const renewal = setInterval(() => {
    renew(store.db, held).then(
      (kept) => kept || abort.abort(new FencedError("The lease has passed on")),
      (err: unknown) => log.warn({ err, id }, "Could not renew a lease"),
    );
  }, LEASE_MS / 4);

  const lease: Lease = {
    id,
    signal: abort.signal,
    transaction: fenced(store, held),
    progressed() {
      held.attempts = 1;
      troubles.letGo(worker.queue, id);
    },
  };

  try {
    const isPoisonous = held.attempts > MAX_ATTEMPTS;
    if (isPoisonous) {
      await lease.transaction((tx) => alertOfSetAside(tx, log, worker.queue, id));
      await worker.setAside?.(lease);
    }
    const again = isPoisonous && !worker.setAside ? undefined : await worker.run(lease);
    troubles.letGo(worker.queue, id);
    troubles.flowOf(worker).doneAt = Date.now();
    return await release(store.db, { ...held, attempts: 0 }, again);
  } catch (err) {
    // Releasing does nothing where another has the lease, and otherwise leaves the work due.
    if (err instanceof FencedError || stopping.aborted)
      return await release(store.db, { ...held, attempts: held.attempts - 1 }, new Date());
    // Neither the machine's fault nor another's outage is this work's, however long it lasts.
    const fault = troubles.note(err);
    if (fault) {
      log.warn({ err, queue: worker.queue, id }, `${fault.reason}, so a job is held`);
      const again = await hold(worker, id, fault, given);
      return await release(store.db, { ...held, attempts: 0 }, again);
    }
    troubles.letGo(worker.queue, id);
    if (err instanceof OutsideError && err.isPassing) {
      log.warn({ err, queue: worker.queue, id }, "A job waits for an outside service");
      return await release(store.db, { ...held, attempts: 0 }, fromNow(err.retryAfterMs ?? OUTAGE_WAIT_MS));
    }
    noteFailure(worker.queue, id, err);
    log.error({ err, queue: worker.queue, id, attempts: held.attempts }, "A job failed and will be tried again");
    return await release(store.db, held, fromNow(backoffMs(held.attempts)));
  } finally {
    clearInterval(renewal);
    stopping.removeEventListener("abort", stop);
  }
}

/** Returns when to try again. While other work moves, nothing else would tell admins of a piece that does not. */
async function hold({ queue }: Worker, id: string, fault: MachineFault, { store, log }: Given) {
  const { troubles } = store;
  const { heldMs, waitMs } = troubles.hold(queue, id, fault);
  if (heldMs > LONG_HOLD_MS && !fault.isShortage) {
    const title = `A job in the ${queue} queue is still held`;
    const evidence = `${id}: ${fault.reason}.`;
    const alert = { key: `held:${queue}`, title, evidence, done: "It is tried each minute." };
    await alertAdmins({ store, log }, alert).catch(troubles.note);
  }
  return fromNow(waitMs);
}
