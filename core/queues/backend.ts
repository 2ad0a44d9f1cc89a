import { createPostgresBackend, Queue, Worker } from "bullmq";
import type { Log } from "../logs/log.ts";
import type { QueueName } from "./leases.ts";

const WARN_EVERY_MS = 5000;

type Job = { id: string };

type Consumer = { close(): Promise<void> };

/** BullMQ, on whichever server it was given. */
export type Backend = {
  add(queue: QueueName, job: Job, delayMs: number): Promise<unknown>;
  consume(queue: QueueName, concurrency: number, handle: (job: Job) => Promise<void>): Consumer;
  close(): Promise<void>;
};

type Processor = (job: { data: Job }) => Promise<void>;
type Emitter = { on(event: "error", listener: (error: Error) => void): unknown; close(): Promise<void> };
type Producer = Emitter & { add(name: string, job: Job, options: object): Promise<unknown> };

type Driver = {
  producer(queue: QueueName): Producer;
  consumer(queue: QueueName, process: Processor, concurrency: number): Emitter;
};

function postgresDriver(connectionString: string): Driver {
  // A lost job costs only a wait for the sweep, so its commit need not wait for the disk.
  const connection = { connectionString, migrate: true, max: 2, options: "-c synchronous_commit=off" };
  return {
    producer: (queue) => new Queue(queue, { connection }, createPostgresBackend),
    consumer: (queue, process, concurrency) =>
      new Worker(queue, process, { connection, concurrency }, createPostgresBackend),
  };
}

function redisDriver(url: string): Driver {
  const prefix = "heddle";
  return {
    producer: (queue) => new Queue(queue, { prefix, connection: { url, enableOfflineQueue: false } }),
    consumer: (queue, process, concurrency) => new Worker(queue, process, { prefix, connection: { url }, concurrency }),
  };
}

export function openBackend(servers: { databaseUrl: string; redisUrl?: string }, log: Log): Backend {
  const driver = servers.redisUrl ? redisDriver(servers.redisUrl) : postgresDriver(servers.databaseUrl);
  const producers = new Map<QueueName, Producer>();

  let warnedAt = 0;

  function watched<Part extends Emitter>(queue: QueueName, part: Part): Part {
    part.on("error", (err) => {
      // While its server is down, BullMQ reports many errors a second.
      if (Date.now() - warnedAt < WARN_EVERY_MS) return;
      warnedAt = Date.now();
      log.warn({ err, queue }, "The queue's server gave an error");
    });
    return part;
  }

  return {
    add(queue, job, delay) {
      const producer = producers.get(queue) ?? watched(queue, driver.producer(queue));
      producers.set(queue, producer);
      return producer.add(queue, job, { delay, removeOnComplete: true, removeOnFail: true });
    },
    consume: (queue, concurrency, handle) =>
      watched(
        queue,
        driver.consumer(queue, ({ data }) => handle(data), concurrency),
      ),
    async close() {
      await Promise.all([...producers.values()].map((producer) => producer.close()));
    },
  };
}
