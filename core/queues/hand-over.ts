import type { Wake } from "../database/wakes.ts";
import type { Backend } from "./backend.ts";
import { type Lane, laneOf } from "./leases.ts";

/** The stages of a quick answer, where someone is waiting and the work is short. */
const QUICK: Lane[] = ["admission", "router", "delivery"];

type Taker = { hasRoom(): boolean; run(id: string, fence?: Wake["fence"]): Promise<void> };

/** Gives quick work straight to this process's own worker while that has room. The rest goes through the queue. */
export function withHandOver(backend: Omit<Backend, "hasRoom">): Backend {
  const takers = new Map<Lane, Taker>();
  return {
    ...backend,
    hasRoom: (queue) => takers.get(queue)?.hasRoom() ?? false,

    async add(wake, delayMs) {
      const taker = takers.get(laneOf(wake));
      // No other worker could claim a lease that was taken for this one.
      const isOurs = taker && (wake.fence || (delayMs === 0 && taker.hasRoom()));
      if (!isOurs) return backend.add(wake, delayMs);
      void taker.run(wake.id, wake.fence);
    },

    consume(queue, concurrency, handle) {
      if (!QUICK.includes(queue)) return backend.consume(queue, concurrency, handle);
      const running = new Set<Promise<void>>();
      let isClosing = false;
      const run: Taker["run"] = (id, fence) => {
        const work = handle(id, fence).finally(() => running.delete(work));
        running.add(work);
        return work;
      };
      takers.set(queue, { run, hasRoom: () => !isClosing && running.size < concurrency });
      const consumer = backend.consume(queue, concurrency, run);
      return {
        async close() {
          isClosing = true;
          await consumer.close();
          while (running.size > 0) await Promise.all(running);
        },
      };
    },
  };
}
