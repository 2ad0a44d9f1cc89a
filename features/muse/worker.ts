import type { Lease, Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { soonest } from "../../core/time.ts";
import { expireNotes } from "../memory/index.ts";
import { nextBatch } from "./batches.ts";
import { digest } from "./digest.ts";
import { giveUpReport, writeReport } from "./write-report.ts";

const isReport = ({ id }: Lease) => id.startsWith("rpt_");

/** One reader at a time in each Place, so that each conversation is read knowing what the last one left. */
export function museWorker(services: Services): Worker {
  return {
    queue: "muse",
    concurrency: 4,
    async run(lease) {
      if (isReport(lease)) return writeReport(services, lease);
      const expiry = await lease.transaction(({ db }) => expireNotes(db, lease.id));
      const batch = await nextBatch(services, lease.id);
      if (!batch || batch instanceof Date) return soonest([batch, expiry]);
      await digest(services, lease, batch);
      // Other Places and reports get their turn between batches.
      return new Date();
    },
    // A batch counts its own tries.
    setAside: async (lease) => (isReport(lease) ? giveUpReport(services, lease) : undefined),
  };
}
