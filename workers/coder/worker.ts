import { OutsideError } from "../../core/channels/outside-error.ts";
import type { Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { fromNow, SECOND_MS } from "../../core/time.ts";
import { follow } from "./follow.ts";
import { handOver } from "./take-over.ts";

/** Does for a Workspace what takes no model, whether or not its Session is live. */
export function coderWorker(services: Services): Worker {
  return {
    queue: "coder",
    concurrency: 4,
    async run(lease) {
      const workspace = await services.store.db.workspace.findUnique({ where: { id: lease.id } });
      if (workspace?.takeEventId) await handOver(services, lease, workspace, workspace.takeEventId);
      if (!workspace || workspace.takeEventId) return;
      return follow(services, lease, workspace).catch((error: unknown) => {
        if (error instanceof OutsideError && error.isPassing) return fromNow(error.retryAfterMs ?? 10 * SECOND_MS);
        throw error;
      });
    },
  };
}
