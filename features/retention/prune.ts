import { alertAdmins } from "../../core/alerts/alerts.ts";
import { idsOf } from "../../core/ids.ts";
import { metrics } from "../../core/metrics/instruments.ts";
import { runAlone } from "../../core/queues/run-alone.ts";
import type { Services } from "../../core/services.ts";
import { DAY_MS, fromNow, HOUR_MS, MINUTE_MS, rest } from "../../core/time.ts";
import { catchUp } from "../recall/index.ts";
import { conversationSweeps } from "./conversations.ts";
import { recordSweeps } from "./records.ts";
import type { Mark, Sweep } from "./sweep.ts";
import { workSweeps } from "./work.ts";

const FIRST_AFTER_MS = 5 * MINUTE_MS;
const EVERY_MS = 6 * HOUR_MS;

/** What holds on to other things goes first. */
const SWEEPS = [...workSweeps, ...recordSweeps, ...conversationSweeps];

/** On one process at a time. Returns a function that stops it here. */
export const startPruning = (services: Services): (() => Promise<void>) =>
  runAlone(services.store.db, services.log, "retention", async (signal) => {
    for (let waitMs = FIRST_AFTER_MS; !signal.aborted; waitMs = EVERY_MS) {
      await rest(waitMs, signal);
      await prune(services, signal);
    }
  });

/** One sweep's failure holds up no other. */
export async function prune(services: Services, signal: AbortSignal): Promise<void> {
  for (const sweep of SWEEPS) {
    try {
      const count = await run(services, sweep, signal);
      if (count > 0) services.log.info({ kind: sweep.kind, count }, "Pruned what the policy no longer keeps");
    } catch (error) {
      const title = `Old ${sweep.kind.replace("_", " ")} could not be pruned`;
      const evidence = `${(error as Error).message.trim()} It is tried again in six hours.`;
      await alertAdmins(services, { key: `retention:${sweep.kind}`, title, evidence });
    }
  }
}

async function run(services: Services, sweep: Sweep, signal: AbortSignal): Promise<number> {
  const { store, live } = services;
  let total = 0;
  for (let after: Mark | undefined; !signal.aborted; ) {
    // Read for each batch, so that putting a mistaken policy right stops the deleting at once.
    const days = sweep.days ? live.policy.retention[sweep.days] : 0;
    if (days === null) break;
    const [began, cutOff] = [Date.now(), fromNow(-days * DAY_MS)];
    const batch = await sweep.next(store.db, cutOff, after);
    if (batch.length === 0) break;
    const count = await store.transaction(async ({ db }) => {
      // It gives way to live work, and compiling a plan would take longer than running it.
      await db.$executeRaw`SELECT set_config('lock_timeout', '500ms', true), set_config('jit', 'off', true)`;
      return sweep.prune(db, idsOf(batch), cutOff);
    });
    metrics.pruned.inc({ kind: sweep.kind }, count);
    [total, after] = [total + count, batch.at(-1)];
    // A search waits for the index to catch up, so pruning must not get ahead of it.
    if (count > 0) await catchUp(services, () => !signal.aborted);
    await rest(Date.now() - began, signal);
  }
  return total;
}
