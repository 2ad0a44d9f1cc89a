import { createEffect } from "../../core/effects/effects.ts";
import { outside } from "../../core/events/exposure.ts";
import { takeUntold, toNews } from "../../core/health/alert-news.ts";
import { directThreads } from "../../core/messages/direct.ts";
import type { Worker } from "../../core/queues/worker.ts";
import { listAdmins } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";

/** Takes an Alert's opening or closing to each admin who has a DM, unless the watchdog has had to. */
export function alertWorker(services: Services): Worker {
  return {
    queue: "alert",
    concurrency: 2,
    async run({ id, transaction }) {
      const threads = await directThreads(services, await listAdmins(services));
      if (threads.length === 0) return;
      await transaction(async (tx) => {
        const untold = await takeUntold(tx.db.write, "told", { id });
        if (!untold) return;
        const { title, body } = toNews(untold, services.redact);
        const text = paragraphs(`**${title}**`, body);
        for (const thread of threads) {
          const origin = { thread, eventId: id, requester: thread.place.owner, exposure: outside("unknown") };
          await createEffect(tx, origin, { kind: "message", text });
        }
      });
    },
  };
}
