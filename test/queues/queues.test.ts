import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../core/database/client.ts";
import { createStore } from "../../core/database/store.ts";
import { createLog } from "../../core/logs/log.ts";
import { openBackend } from "../../core/queues/backend.ts";
import { FencedError, markDue, revoke } from "../../core/queues/leases.ts";
import { announce, startWorkers } from "../../core/queues/queues.ts";
import { eventually, gate, until } from "../support/heddle.ts";
import { createDatabase, createRedis, hasRedis } from "../support/servers.ts";

const log = createLog("silent", String);

function startProcess(servers, worker?) {
  const client = connect(servers.databaseUrl, log);
  const backend = openBackend(servers, log);
  const store = createStore(client, (wake) => announce(backend, log, wake));
  const workers = startWorkers(worker ? [{ queue: "session", concurrency: 4, ...worker }] : [], backend, store, log);
  let stopped;
  const stop = () => (stopped ??= workers.stop().then(() => backend.close()));
  onTestFinished(() => stop().then(() => client.$disconnect()));
  const wake = (id, at?) => store.transaction(async (tx) => tx.wake("session", id, at));
  return { db: store.db, store, wake, stop };
}

const note = (tx, key) => tx.db.channelState.create({ data: { key, value: 1 } });

describe.each(["PostgreSQL", "Redis"])("queues on %s", (name) => {
  const it = test.skipIf(name === "Redis" && !hasRedis);
  const servers = async () => ({
    databaseUrl: await createDatabase(),
    redisUrl: name === "Redis" ? await createRedis() : undefined,
  });

  it("wake a worker, and leave no row behind", async () => {
    const ran = [];
    const { wake, db } = startProcess(await servers(), { run: async ({ id }) => void ran.push(id) });
    await wake("first");
    await eventually(() => ran).toEqual(["first"]);
    await eventually(() => db.lease.count()).toBe(0);
  });

  it("wake nobody for a transaction that rolls back", async () => {
    const { store, db } = startProcess(await servers());
    const failing = store.transaction(async (tx) => {
      tx.wake("session", "a");
      throw new Error("no");
    });
    await expect(failing).rejects.toThrow("no");
    expect(await db.lease.count()).toBe(0);
  });

  it("run one worker at a time for an id across processes, and miss no wake-up", async () => {
    const shared = await servers();
    let [active, overlaps, seen] = [0, 0, 0];
    const run = async () => {
      overlaps += active++;
      seen = await db.channelState.count();
      active--;
    };
    const { store, db } = startProcess(shared, { run });
    startProcess(shared, { run });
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

  it("sweep up work whose job was lost", async () => {
    const shared = await servers();
    const { wake, db } = startProcess(shared);
    if (shared.redisUrl) {
      const redis = new Redis(shared.redisUrl);
      await wake("a");
      await until(() => redis.exists("heddle:session:wait"));
      await redis.flushdb().finally(() => redis.disconnect());
    } else await markDue(db, [{ queue: "session", id: "a" }]);
    const ran = [];
    startProcess(shared, { run: async ({ id }) => void ran.push(id) });
    await eventually(() => ran).toEqual(["a"]);
  });

  it("fence a worker that wakes after its lease has passed on", async () => {
    const [paused, outcomes] = [gate(), []];
    let runs = 0;
    const { wake, db } = startProcess(await servers(), {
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

  it("abort a worker whose lease is revoked", async () => {
    let signal;
    const { wake, db } = startProcess(await servers(), {
      run: (lease) =>
        new Promise((resolve) => (signal = lease.signal).addEventListener("abort", () => resolve(undefined))),
    });
    await wake("a");
    await until(() => signal);
    await revoke(db, "session", "a");
    await eventually(() => signal.reason).toBeInstanceOf(FencedError);
  });

  it("run work again at the time that it asks for", async () => {
    const [times, again] = [[], new Date(Date.now() + 1500)];
    const { wake } = startProcess(await servers(), {
      run: async () => (times.push(Date.now()) === 1 ? again : undefined),
    });
    await wake("a");
    await until(() => times.length === 2);
    expect(times[1]).toBeGreaterThan(again.getTime() - 300);
  });

  it("set aside work that keeps failing, and go on", async () => {
    const calls = [];
    const { db } = startProcess(await servers(), {
      async run() {
        calls.push("run");
        if (!calls.includes("aside")) throw new Error("poison");
      },
      setAside: async () => void calls.push("aside"),
    });
    await db.lease.create({ data: { queue: "session", id: "a", dueAt: new Date(0), attempts: 0 } });
    await until(() => db.lease.count({ where: { attempts: 1, heldUntil: null } }));
    await db.lease.updateMany({ data: { attempts: 6 } });
    await eventually(() => db.lease.count()).toBe(0);
    expect(calls.slice(-2)).toEqual(["aside", "run"]);
  });

  it("interrupt long work at a stop, and leave it due", async () => {
    let began;
    const { wake, db, stop } = startProcess(await servers(), {
      run: ({ signal }) =>
        new Promise((_, reject) => (began = signal).addEventListener("abort", () => reject(signal.reason))),
    });
    await wake("a");
    await until(() => began);
    await stop();
    expect(await db.lease.findMany()).toMatchObject([{ heldUntil: null, dueAt: expect.any(Date), attempts: 0 }]);
  });
});
