import type { Backend } from "./backend.ts";
import { type Lane, laneOf } from "./leases.ts";

/** The stages of a quick answer, where someone is waiting and the work is short. */
const QUICK: Lane[] = ["admission", "router", "delivery"];

/** Gives quick work straight to this process's own worker while that has room. The rest goes through the queue. */
export function withHandOver(backend: Backend): Backend {
  const takers = new Map<Lane, (id: string) => boolean>();
  return {
    ...backend,
    add: async (wake, delayMs) => (delayMs === 0 && takers.get(laneOf(wake))?.(wake.id)) || backend.add(wake, delayMs),

    consume(queue, concurrency, handle) {
      if (!QUICK.includes(queue)) return backend.consume(queue, concurrency, handle);
      const running = new Set<Promise<void>>();
      function run(id: string): Promise<void> {
        const work = handle(id).finally(() => running.delete(work));
        running.add(work);
        return work;
      }
      takers.set(queue, (id) => running.size < concurrency && Boolean(run(id)));
      const consumer = backend.consume(queue, concurrency, run);
      return {
        async close() {
          takers.delete(queue);
          await Promise.all([consumer.close(), ...running]);
        },
      };
    },
  };
}
