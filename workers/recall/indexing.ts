import { setTimeout as sleep } from "node:timers/promises";
import { runAlone } from "../../core/queues/run-alone.ts";
import { catchUp } from "../../core/recall/catch-up.ts";
import type { Services } from "../../core/services.ts";
import { keepEmbedded } from "./embedding.ts";

/** Long enough to gather a batch, and short enough to leave a search little to catch up on. */
const INDEX_EVERY_MS = 250;

/** Keeps recall's index up to date, on one process at a time. Returns a function that stops it here. */
export function startIndexing(services: Services): () => Promise<unknown> {
  const { store, log, models } = services;
  const { embedder } = models;
  const stopWords = runAlone(store.db, log, "recall:words", async (signal) => {
    while (!signal.aborted) {
      await catchUp(services, signal);
      await sleep(INDEX_EVERY_MS, undefined, { signal }).catch(() => {});
    }
  });
  const stopVectors =
    embedder && runAlone(store.db, log, "recall:vectors", (signal) => keepEmbedded(services, embedder, signal));
  return () => Promise.all([stopWords(), stopVectors?.()]);
}
