import { performance } from "node:perf_hooks";
import { runAlone } from "../../core/queues/run-alone.ts";
import type { Services } from "../../core/services.ts";
import { rest, SECOND_MS } from "../../core/time.ts";
import { catchUp } from "./catch-up.ts";
import { keepEmbedded } from "./embedding.ts";

/** Long enough to gather a batch, and short enough to leave a search little to catch up on. */
const INDEX_EVERY_MS = 1000;
/** Of the event loop's time. A process that is busier is taking in a burst, and that comes first. */
const BUSY = 0.6;
const MAX_PUT_OFF_MS = 5000;

/** Keeps recall's index up to date, on one process at a time. Returns a function that stops it here. */
export function startIndexing(services: Services): () => Promise<unknown> {
  const { store, log, models } = services;
  const { embedder } = models;
  const stopWords = runAlone(store.db, log, "recall:words", (signal) => keepIndexed(services, signal));
  const stopVectors =
    embedder && runAlone(store.db, log, "recall:vectors", (signal) => keepEmbedded(services, embedder, signal));
  return () => Promise.all([stopWords(), stopVectors?.()]);
}

async function keepIndexed(services: Services, signal: AbortSignal): Promise<void> {
  for (let indexedAt = 0; !signal.aborted; ) {
    const before = performance.eventLoopUtilization();
    await rest(INDEX_EVERY_MS, signal);
    const isBusy = performance.eventLoopUtilization(before).utilization > BUSY;
    if (isBusy && Date.now() - indexedAt < MAX_PUT_OFF_MS) continue;
    const until = Date.now() + (isBusy ? 250 : 3 * SECOND_MS);
    await catchUp(services, () => !signal.aborted && Date.now() < until);
    indexedAt = Date.now();
  }
}
