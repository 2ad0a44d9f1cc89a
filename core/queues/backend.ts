import { setTimeout as sleep } from "node:timers/promises";
import {
  type createPostgresBackend,
  PostgresConnection,
  PostgresQueueBackend,
  Queue,
  runMigrations,
  Worker,
} from "bullmq";
import pg from "pg";
import type { Log } from "../logs/log.ts";
import { createRanking } from "./fairness.ts";
import { withHandOver } from "./hand-over.ts";
import type { QueueName, Wake } from "./leases.ts";

const WARN_EVERY_MS = 5000;
const REOPEN_MS = 1000;

type Job = { id: string };

type Consumer = { close(): Promise<void> };

/** BullMQ, on whichever server it was given. */
export type Backend = {
  add(wake: Wake, delayMs: number): Promise<unknown>;
  consume(queue: QueueName, concurrency: number, handle: (id: string) => Promise<void>): Consumer;
  close(): Promise<void>;
};

type Processor = (job: { data: Job }) => Promise<void>;
type Emitter = {
  on(event: "error", listener: (error: Error) => void): unknown;
  waitUntilReady(): Promise<unknown>;
  close(): Promise<void>;
};
type Producer = Emitter & { add(name: string, job: Job, options: object): Promise<unknown> };

type Driver = {
  producer(queue: QueueName): Producer;
  consumer(queue: QueueName, process: Processor, concurrency: number): Emitter;
  close?(): Promise<void>;
};

/** PostgreSQL tells every listener of every job, so all queues share one listener, which outlasts any of them. */
class SharedConnection extends PostgresConnection {
  override async close() {}

  async end() {
    await super.close();
    await this.pool.end();
  }
}

async function postgresDriver(connectionString: string): Promise<Driver> {
  // A lost job costs only a wait for the sweep, so its commit need not wait for the disk.
  const options = "-c synchronous_commit=off -c search_path=bullmq";
  const connection = new pg.Pool({
    connectionString,
    options,
    // One listens, and two do the work.
    max: 3,
    keepAlive: true,
    idleTimeoutMillis: 300_000,
    // The queues send LISTEN at the same moment, which pg takes only in a pipeline without a warning.
    pipeline: true,
  });
  connection.on("connect", (client) => client.setMaxListeners(0).on("error", () => {}));
  const shared = new SharedConnection(connection).setMaxListeners(0);
  const client = await connection.connect();
  await runMigrations(client).finally(() => client.release());
  await shared.waitUntilReady();
  const onShared: typeof createPostgresBackend = (queue, settings) => new PostgresQueueBackend(shared, queue, settings);
  return {
    producer: (queue) => new Queue(queue, { connection }, onShared),
    consumer: (queue, process, concurrency) => new Worker(queue, process, { connection, concurrency }, onShared),
    close: () => shared.end(),
  };
}

function redisDriver(url: string): Driver {
  const prefix = "heddle";
  return {
    producer: (queue) => new Queue(queue, { prefix, connection: { url, enableOfflineQueue: false } }),
    consumer: (queue, process, concurrency) => new Worker(queue, process, { prefix, connection: { url }, concurrency }),
  };
}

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
      return latest.part.close();
    },
  };
  return latest;
}

export async function openBackend(servers: { databaseUrl: string; redisUrl?: string }, log: Log): Promise<Backend> {
  const driver = servers.redisUrl ? redisDriver(servers.redisUrl) : await postgresDriver(servers.databaseUrl);
  const rank = createRanking();
  const producers = new Map<QueueName, Kept<Producer>>();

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

  return withHandOver({
    add(wake, delay) {
      const { queue, id } = wake;
      const producer = producers.get(queue) ?? kept(() => watched(queue, driver.producer(queue)));
      producers.set(queue, producer);
      const options = { delay, priority: rank(wake), removeOnComplete: true, removeOnFail: true };
      return producer.part.add(queue, { id }, options);
    },
    consume: (queue, concurrency, handle) =>
      kept(() =>
        watched(
          queue,
          driver.consumer(queue, ({ data }) => handle(data.id), concurrency),
        ),
      ),
    async close() {
      await Promise.all([...producers.values()].map((producer) => producer.close()));
      await driver.close?.();
    },
  });
}
