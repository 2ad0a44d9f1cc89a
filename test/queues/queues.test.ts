import { Redis } from "ioredis";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { connect } from "../../core/database/client.ts";
import { createStore } from "../../core/database/store.ts";
import { markDue } from "../../core/database/wakes.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { createLog } from "../../core/logs/log.ts";
import { openBackend } from "../../core/queues/backend.ts";
import { FencedError, revoke } from "../../core/queues/leases.ts";
import { announce, startWorkers } from "../../core/queues/queues.ts";
import { borrowDatabase } from "../support/borrowed-database.ts";
import { eventually, gate, until } from "../support/heddle.ts";
import { createDatabase, createRedis, query } from "../support/servers.ts";

const log = createLog("silent", String);

async function startProcess(servers, worker?) {
  const client = connect(servers.databaseUrl, log);
  const backend = await openBackend(servers, log);
  const store = createStore(client, (wake) => announce(backend, log, wake), backend.hasRoom);
  const workers = startWorkers(worker ? [{ queue: "session", concurrency: 4, ...worker }] : [], backend, store, log);
  let stopped;
  const stop = () => (stopped ??= workers.stop().then(() => backend.close()));
  onTestFinished(() => stop().then(() => client.$disconnect()));
  const wake = (id, at?) => store.transaction(async (tx) => tx.wake("session", id, at));
  return { db: store.db, store, wake, stop };
}

const note = (tx, key) => tx.db.channelState.create({ data: { key, value: 1 } });

describe.each(["PostgreSQL", "Redis"])("queues on %s", (name) => {
  const servers = async () => ({
    databaseUrl: (await borrowDatabase()).url,
    redisUrl: name === "Redis" ? await createRedis() : undefined,
  });

  test("wake a worker, and leave no row behind", async () => {
    const ran = [];
    const { wake, db } = await startProcess(await servers(), { run: async ({ id }) => void ran.push(id) });
    await wake("first");
    await eventually(() => ran).toEqual(["first"]);
    await eventually(() => db.lease.count()).toBe(0);
  });

  test("wake nobody for a transaction that rolls back", async () => {
    const { store, db } = await startProcess(await servers());
    const failing = store.transaction(async (tx) => {
      tx.wake("session", "a");
      throw new Error("no");
    });
    await expect(failing).rejects.toThrow("no");
    expect(await db.lease.count()).toBe(0);
  });

  test("run one worker at a time for an id across processes, and miss no wake-up", async () => {
    const shared = await servers();
    let [active, overlaps, seen] = [0, 0, 0];
    const run = async () => {
      overlaps += active++;
      seen = await db.channelState.count();
      active--;
    };
    const { store, db } = await startProcess(shared, { run });
    await startProcess(shared, { run });
    await Promise.all(
      Array.from({ length: 60 }, (_, index) =>
        store.transaction(async (tx) => {
          await note(tx, `${index}`);
          tx.wake("session", "a");
        }),
      ),
    );
    await eventually(() => db.lease.count()).toBe(0);
    expect({ overlaps, seen }).toEqual({ overlaps: 0, seen: 60 });
  });

  test("sweep up work whose job was lost", async () => {
    const shared = await servers();
    const { wake, db } = await startProcess(shared);
    if (shared.redisUrl) {
      const redis = new Redis(shared.redisUrl);
      await wake("a");
      await until(() => redis.exists("heddle:session:wait"));
      await redis.flushdb().finally(() => redis.disconnect());
    } else await markDue(db, [{ queue: "session", id: "a" }]);
    const ran = [];
    await startProcess(shared, { run: async ({ id }) => void ran.push(id) });
    await eventually(() => ran).toEqual(["a"]);
  });

  test("fence a worker that wakes after its lease has passed on", async () => {
    const [paused, outcomes] = [gate(), []];
    let runs = 0;
    const { wake, db } = await startProcess(await servers(), {
      async run(lease) {
        const mine = ++runs;
        if (mine === 1) await paused.opened;
        outcomes.push(await lease.transaction((tx) => note(tx, `run ${mine}`)).catch((error) => error));
      },
    });
    await wake("a");
    await until(() => runs === 1);
    await until(async () => {
      await db.lease.updateMany({ data: { heldUntil: new Date(0) } });
      return runs > 1;
    });
    await until(() => outcomes.length > 0);
    paused.open();
    await eventually(() => outcomes.some((outcome) => outcome instanceof FencedError)).toBe(true);
    expect(await db.channelState.count({ where: { key: "run 1" } })).toBe(0);
  });

  test("abort a worker whose lease is revoked", async () => {
    let signal;
    const { wake, db } = await startProcess(await servers(), {
      run: (lease) =>
        new Promise((resolve) => (signal = lease.signal).addEventListener("abort", () => resolve(undefined))),
    });
    await wake("a");
    await until(() => signal);
    await revoke(db, "session", "a");
    await eventually(() => signal.reason).toBeInstanceOf(FencedError);
  });

  test("run work again at the time that it asks for", async () => {
    const [times, again] = [[], new Date(Date.now() + 1500)];
    const { wake } = await startProcess(await servers(), {
      run: async () => (times.push(Date.now()) === 1 ? again : undefined),
    });
    await wake("a");
    await until(() => times.length === 2);
    expect(times[1]).toBeGreaterThan(again.getTime() - 300);
  });

  test("set aside work that keeps failing, and go on", async () => {
    const calls = [];
    const { db } = await startProcess(await servers(), {
      async run() {
        calls.push("run");
        if (!calls.includes("aside")) throw new Error("poison");
      },
      setAside: async () => void calls.push("aside"),
    });
    await db.lease.create({ data: { queue: "session", id: "a", dueAt: new Date(0), attempts: 0 } });
    await until(() => db.lease.count({ where: { attempts: 1, heldUntil: null } }));
    await db.lease.updateMany({ data: { attempts: 6 } });
    await eventually(() => db.lease.count({ where: { queue: "session" } })).toBe(0);
    expect(await db.alert.count()).toBe(1);
    expect(calls.slice(-2)).toEqual(["aside", "run"]);
  });

  test("set nothing aside for an outage that outlasts its attempts", async () => {
    let runs = 0;
    const { wake, db } = await startProcess(await servers(), {
      async run() {
        if (++runs < 10) throw new OutsideError("rate_limit", "Later", 1);
      },
    });
    await wake("a");
    await eventually(() => runs).toBe(10);
    expect(await db.alert.count()).toBe(0);
  });

  test("interrupt long work at a stop, and leave it due", async () => {
    let began;
    const { wake, db, stop } = await startProcess(await servers(), {
      run: ({ signal }) =>
        new Promise((_, reject) => (began = signal).addEventListener("abort", () => reject(signal.reason))),
    });
    await wake("a");
    await until(() => began);
    await stop();
    expect(await db.lease.findMany()).toMatchObject([{ heldUntil: null, dueAt: expect.any(Date), attempts: 0 }]);
  });
});

describe("quick work", () => {
  async function startQuick(run) {
    const { url } = await borrowDatabase();
    const worker = { queue: "router", concurrency: 4, hasStrangersLane: true, run };
    const process = await startProcess({ databaseUrl: url }, worker);
    const { db, store } = process;
    // A lease is for strangers unless someone else's Turn or request waits under it.
    await db.$executeRaw`
      INSERT INTO "Place" (id, channel, name, visibility, address, "asOf") VALUES ('p', 'api', 'p', 'public', '{}', now())`;
    for (const id of ["a", "b"]) {
      await db.thread.create({ data: { id, key: id, placeId: "p", kind: "chat", title: "", address: {} } });
      await db.turn.create({ data: { id, threadId: id, eventId: id, trust: "trusted" } });
    }
    const wake = (...ids) => store.transaction(async (tx) => ids.forEach((id) => tx.wake("router", id)));
    return { ...process, wake };
  }

  test("has begun when the commit that makes it due returns, and misses no wake-up meanwhile", async () => {
    const [held, ran] = [gate(), []];
    const { wake, db } = await startQuick(({ id }) => (ran.push(id), held.opened));
    await wake("a");
    expect(ran).toEqual(["a"]);
    expect(await db.lease.findMany()).toMatchObject([{ dueAt: null, heldUntil: expect.any(Date), attempts: 1 }]);
    await wake("a");
    expect(ran).toEqual(["a"]);
    held.open();
    await eventually(() => db.lease.count()).toBe(0);
    expect(ran).toEqual(["a", "a"]);
  });

  test("is not taken beyond the room that there is, for strangers, or during a pause", async () => {
    const { db, store } = await startQuick(async () => {});
    const taken = [];
    const note = ({ id, fence }) => fence && taken.push(id);
    const wake = (hasRoom, ...ids) =>
      createStore(db, note, () => hasRoom).transaction(async (tx) => ids.forEach((id) => tx.wake("router", id)));
    const undo = () => store.db.lease.deleteMany();

    await wake(false, "a").then(undo);
    await wake(true, "a stranger's").then(undo);
    expect(taken).toEqual([]);
    await wake(true, "b", "a").then(undo);
    expect(taken).toEqual(["b"]);
    await db.pause.create({ data: { author: "github:ada" } });
    await wake(true, "a");
    expect(taken).toEqual(["b"]);
  });
});

test("queues that first connect while PostgreSQL is away work once it is back", async () => {
  const databaseUrl = await createDatabase();
  const name = new URL(databaseUrl).pathname.slice(1);
  const backend = await openBackend({ databaseUrl }, log);
  const admin = (sql) => query(inject("postgresUrl"), sql);
  await admin(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await admin(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${name}'`);
  const ran = [];
  const consumer = backend.consume("session", 1, async (id) => void ran.push(id));
  onTestFinished(() => consumer.close().then(() => backend.close()));
  const add = () => backend.add({ queue: "session", id: "a" }, 0);
  await expect(add()).rejects.toThrow();

  await admin(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  await until(() => add().catch(() => false), 10_000);
  await eventually(() => ran).toEqual(["a"]);
});

test("queues share three connections, and each works on after those are cut or another queue closes", async () => {
  const databaseUrl = await createDatabase();
  const backend = await openBackend({ databaseUrl }, log);
  const ran = [];
  const [first, ...consumers] = ["admission", "session", "muse", "schedule"].map((queue) =>
    backend.consume(queue, 1, async (id) => void ran.push(`${queue} ${id}`)),
  );
  onTestFinished(() => Promise.all(consumers.map((each) => each.close())).then(() => backend.close()));
  const others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
  async function wakeAll(id) {
    for (const queue of ["session", "muse", "schedule"]) {
      await until(() => backend.add({ queue, id }, 0).catch(() => false));
      await eventually(() => ran).toContain(`${queue} ${id}`);
    }
  }
  await wakeAll("before");
  expect((await query(databaseUrl, `SELECT ${others} AND usename = user`)).length).toBeLessThanOrEqual(3);

  // A queue that had stopped listening would still find its jobs, by looking every few seconds.
  const listeners = () => query(databaseUrl, `SELECT pid ${others} AND query LIKE '%LISTEN bullmq%'`);
  await eventually(listeners).toHaveLength(1);
  const listening = await listeners();
  await first.close();
  await wakeAll("closed");
  expect(await listeners()).toEqual(listening);

  await query(databaseUrl, `SELECT pg_terminate_backend(pid, 5000) ${others}`);
  await wakeAll("cut");
  await eventually(listeners).toHaveLength(1);
});
