import { setTimeout as sleep } from "node:timers/promises";
import {
  type createPostgresBackend,
  type IQueueBackend,
  PostgresConnection,
  PostgresQueueBackend,
  Queue,
  runMigrations,
  Worker,
} from "bullmq";
import { Connection, LONG_LIMITS, Pool, QUICK_LIMITS } from "../database/connection.ts";
import type { Lane } from "./leases.ts";

const RETRY_MS = 1000;
const PING_EVERY_MS = 5000;
/** Redis is asked to wait for a job no longer than this, so that a longer silence shows a lost connection. */
const BLOCK_S = 2;
const REDIS_SILENCE_MS = 4000;

type Job = { id: string };

type Processor = (job: { data: Job }) => Promise<void>;

export type Emitter = {
  on(event: "error", listener: (error: Error) => void): unknown;
  waitUntilReady(): Promise<unknown>;
  close(): Promise<void>;
};

export type Producer = Emitter & { add(name: string, job: Job, options: object): Promise<unknown> };

type Driver = {
  producer(queue: Lane): Producer;
  consumer(queue: Lane, process: Processor, concurrency: number): Emitter;
  close?(): Promise<void>;
};

/** Left to itself, BullMQ asks a server that is full or read-only for the next job again at once, without end. */
class Consumer<Store extends IQueueBackend, Options> extends Worker<Job, void, string, Store, number, Options> {
  override get maximumBlockTimeout(): number {
    return BLOCK_S;
  }

  protected override moveToActive(token: string, name?: string) {
    return super.moveToActive(token, name).catch(async (error: unknown) => {
      await sleep(RETRY_MS);
      throw error;
    });
  }
}

/** PostgreSQL tells every listener of every job, so all queues share one listener, which outlasts any of them. */
class SharedConnection extends PostgresConnection {
  #ping?: NodeJS.Timeout;

  /** A listener only waits, so nothing else would show that it has gone silent. */
  override getListenClient() {
    const ping = async () => (await super.getListenClient()).query("LISTEN bullmq_jobs");
    this.#ping ??= setInterval(() => void ping().catch(() => {}), PING_EVERY_MS).unref();
    return super.getListenClient();
  }

  override async close() {}

  async end() {
    clearInterval(this.#ping);
    await super.close();
    await this.pool.end();
  }
}

export async function postgresDriver(connectionString: string): Promise<Driver> {
  // A lost job costs only a wait for the sweep, so its commit need not wait for the disk.
  const options = "-c synchronous_commit=off -c search_path=bullmq -c idle_in_transaction_session_timeout=8s";
  const migrator = await new Connection({ connectionString, options, limits: LONG_LIMITS }).connect();
  await runMigrations(migrator).finally(() => migrator.end());
  const connection = new Pool({
    connectionString,
    options,
    limits: QUICK_LIMITS,
    // One listens, and two do the work.
    max: 3,
    idleTimeoutMillis: 300_000,
    // The queues send LISTEN at the same moment, which pg takes only in a pipeline without a warning.
    pipeline: true,
  });
  connection.on("connect", (client) => client.setMaxListeners(0));
  const shared = new SharedConnection(connection).setMaxListeners(0);
  await shared.waitUntilReady();
  const onShared: typeof createPostgresBackend = (queue, settings) => new PostgresQueueBackend(shared, queue, settings);
  return {
    producer: (queue) => new Queue(queue, { connection }, onShared),
    consumer: (queue, process, concurrency) =>
      new Consumer(queue, process, { connection, concurrency, runRetryDelay: RETRY_MS }, onShared),
    close: () => shared.end(),
  };
}

export function redisDriver(url: string, prefix: string): Driver {
  const connection = {
    url,
    socketTimeout: REDIS_SILENCE_MS,
    // After a failover, the address leads to the new primary and an open connection to the old one.
    reconnectOnError: ({ message }: Error) => message.startsWith("READONLY"),
    retryStrategy: () => RETRY_MS,
  };
  const waits = { drainDelay: BLOCK_S, runRetryDelay: RETRY_MS };
  return {
    producer: (queue) => new Queue(queue, { prefix, connection: { ...connection, enableOfflineQueue: false } }),
    consumer: (queue, process, concurrency) =>
      new Consumer(queue, process, { prefix, connection, concurrency, ...waits }),
  };
}
