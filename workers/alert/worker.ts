import { createEffect } from "../../core/effects/effects.ts";
import { directThreads } from "../../core/people/direct.ts";
import { listAdmins } from "../../core/people/trust.ts";
import type { Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { clip, paragraphs } from "../../core/text.ts";

/** Takes an Alert to each admin who has a DM. */
export function alertWorker(services: Services): Worker {
  const { store, redact } = services;
  return {
    queue: "alert",
    concurrency: 2,
    async run(lease) {
      const { id, title, evidence, updatedAt } = await store.db.alert.findUniqueOrThrow({ where: { id: lease.id } });
      if ((await store.db.effect.count({ where: { eventId: id, createdAt: { gte: updatedAt } } })) > 0) return;
      const threads = await directThreads(services, await listAdmins(services));
      const text = redact(paragraphs(`**${title}**`, clip(evidence, 2000)));
      await lease.transaction(async (tx) => {
        for (const thread of threads)
          await createEffect(tx, { thread, eventId: id, requester: thread.place.owner }, { kind: "message", text });
      });
    },
  };
}
