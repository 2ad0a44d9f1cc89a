import { inQueue } from "../logs/traces.ts";
import { FencedError } from "../queues/leases.ts";
import type { Worker } from "../queues/worker.ts";
import { metrics } from "./instruments.ts";

/** The same worker, with its jobs timed and their spans named after its queue. */
export function observed(worker: Worker): Worker {
  const { queue } = worker;
  return {
    ...worker,
    async run(lease) {
      const end = metrics.jobs.startTimer({ queue });
      try {
        const again = await inQueue(queue, () => worker.run(lease));
        end({ result: "done" });
        return again;
      } catch (error) {
        const isCutOff = lease.signal.aborted || error instanceof FencedError;
        end({ result: isCutOff ? "interrupted" : "failed" });
        throw error;
      }
    },
    setAside:
      worker.setAside &&
      (async (lease) => {
        await worker.setAside?.(lease);
        metrics.setAside.inc({ queue });
      }),
  };
}
