import type { Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { follow } from "./follow.ts";
import { handOver } from "./hand-over.ts";

/** Does for a Workspace what takes no model, whether or not its Session is live. */
export function coderWorker(services: Services): Worker {
  return {
    queue: "coder",
    concurrency: 4,
    async run(lease) {
      const workspace = await services.store.db.workspace.findUnique({ where: { id: lease.id } });
      if (workspace?.takeEventId) return handOver(services, lease, workspace, workspace.takeEventId);
      if (!workspace) return;
      // A Run leaves its pull request to another Session, which is woken in its turn.
      if ((await services.store.db.run.count({ where: { id: lease.id } })) > 0) return;
      return follow(services, lease, workspace);
    },
  };
}
