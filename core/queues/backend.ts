import { setTimeout as sleep } from "node:timers/promises";
import { ownName } from "../config/tenants.ts";
import type { Wake } from "../database/wakes.ts";
import type { Log } from "../logs/log.ts";
import { type Emitter, type Producer, postgresDriver, redisDriver } from "./drivers.ts";
import { createRanking } from "./fairness.ts";
import { withHandOver } from "./hand-over.ts";
import { type Lane, laneOf } from "./leases.ts";

const WARN_EVERY_MS = 5000;
const REOPEN_MS = 1000;
/** BullMQ would wait for ever to take leave of a Redis that never answers. */
const CLOSE_MS = 8000;

type Consumer = { close(): Promise<void> };

/** BullMQ, on whichever server it was given. */
export type Backend = {
  add(wake: Wake, delayMs: number): Promise<unknown>;
  consume(queue: Lane, concurrency: number, handle: (id: string, fence?: Wake["fence"]) => Promise<void>): Consumer;
  /** Whether a worker of this process would begin a job of that queue at once. */
  hasRoom: (queue: Lane) => boolean;
  close(): Promise<void>;
};

type Kept<Part> = Consumer & { part: Part };

/** BullMQ never repeats a first exchange with Redis that failed, so such a part is made anew. */
function kept<Part extends Emitter>(create: () => Part): Kept<Part> {
  let isClosed = false;
  function open(): Part {
    const part = create();
    part.waitUntilReady().catch(async () => {
      await Promise.allSettled([part.close(), sleep(REOPEN_MS)]);
      if (!isClosed) latest.part = open();
    });
    return part;
  }
  const latest: Kept<Part> = {
    part: open(),
    close() {
      isClosed = true;
      return Promise.race([latest.part.close().catch(() => {}), sleep(CLOSE_MS, undefined, { ref: false })]);
    },
  };
  return latest;
}

type Servers = { databaseUrl: string; redisUrl?: string; tenant?: string };

export async function openBackend({ databaseUrl, redisUrl, tenant }: Servers, log: Log): Promise<Backend> {
  const driver = redisUrl ? redisDriver(redisUrl, ownName(tenant)) : await postgresDriver(databaseUrl);
  const rank = createRanking();
  const producers = new Map<Lane, Kept<Producer>>();

  let warnedAt = 0;

  function watched<Part extends Emitter>(queue: Lane, part: Part): Part {
    part.on("error", (err) => {
      // While its server is down, BullMQ reports many errors a second.
      if (Date.now() - warnedAt < WARN_EVERY_MS) return;
      warnedAt = Date.now();
      log.warn({ err, queue }, "The queue's server gave an error");
    });
    return part;
  }

  return withHandOver({
    add(wake, delay) {
      const [queue, { id }] = [laneOf(wake), wake];
      const producer = producers.get(queue) ?? kept(() => watched(queue, driver.producer(queue)));
      producers.set(queue, producer);
      const options = { delay, priority: rank(wake), removeOnComplete: true, removeOnFail: true };
      return producer.part.add(queue, { id }, options);
    },
    consume(queue, concurrency, handle) {
      const open = () => driver.consumer(queue, ({ data }) => handle(data.id), concurrency);
      return kept(() => watched(queue, open()));
    },
    async close() {
      await Promise.all([...producers.values()].map((producer) => producer.close()));
      await driver.close?.();
    },
  });
}
