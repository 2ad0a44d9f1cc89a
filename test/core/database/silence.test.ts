import { describe, inject, test, vi } from "vitest";
import { connect } from "../../../core/database/client.ts";
import { Connection } from "../../../core/database/connection.ts";
import { withConnection } from "../../../core/database/migrate.ts";
import { machineFaultOf } from "../../../core/errors/machine.ts";
import { createLog } from "../../../core/logs/log.ts";
import { openBackend } from "../../../core/queues/backend.ts";
import { openFirewall } from "../../support/firewall.ts";
import { until } from "../../support/heddle.ts";
import { startRedis } from "../../support/redis-server.ts";
import { addDatabase, query } from "../../support/servers.ts";

const log = createLog("silent", String);
const SILENT = "The database does not answer";

async function open({ onTestFinished }) {
  const { url, drop } = await addDatabase();
  const firewall = await openFirewall(url);
  const db = connect(firewall.url, log);
  onTestFinished(async () => {
    firewall.close();
    await db.$disconnect().then(drop);
  });
  return { url, firewall, db };
}

const reasonOf = (work) =>
  work.then(
    () => "no fault",
    (error) => machineFaultOf(error)?.reason ?? error,
  );
const create = (db, key) => db.channelState.create({ data: { key, value: 1 } });

// Each waits some seconds and does little, so they wait together.
describe.concurrent("a connection that goes silent", () => {
  test("fails each kind of statement as the store's fault, and takes the idle ones with it", async (context) => {
    const { firewall, db } = await open(context);
    await Promise.all(Array.from({ length: 10 }, () => db.write`SELECT pg_sleep(0.1)`));
    firewall.forget();
    const kinds = () => [
      db.read`SELECT 1`,
      db.write`SELECT 1`,
      db.channelState.count(),
      db.$queryRaw`SELECT 1`,
      db.$transaction((tx) => tx.read`SELECT 1`),
      db.$transaction((tx) => tx.channelState.count()),
    ];
    context.expect(await Promise.all(kinds().map(reasonOf))).toEqual(Array(6).fill(SILENT));
    await Promise.all([...kinds(), ...kinds()]);
  });

  test("gives up the locks that it holds on the server", async (context) => {
    const { url, firewall } = await open(context);
    // No setting of this connection would end it.
    const client = await new Connection({
      connectionString: firewall.url,
      limits: { unsure: 20, short: 20, long: 20 },
    }).connect();
    await client.query("BEGIN; SELECT pg_advisory_xact_lock(1)");
    firewall.forget();
    const waiting = query(url, "SELECT pg_advisory_xact_lock(1)");
    context.expect(await reasonOf(client.query("COMMIT"))).toBe(SILENT);
    await waiting;
  });

  test.for([
    ["arrives", 0],
    ["is done", 1],
  ])("as its commit %s says so, and commits all or nothing", async ([moment, rows], context) => {
    const { firewall, db } = await open(context);
    void firewall.forgetAt("COMMIT", moment);
    context.expect(await reasonOf(db.$transaction((tx) => create(tx, "a")))).toBe(SILENT);
    context.expect(await db.channelState.count()).toBe(rows);
  });

  test("is told from one whose server is at work, which is waited for until its limit", async (context) => {
    const { url } = await open(context);
    const client = await new Connection({ connectionString: url, limits: { unsure: 5, short: 2, long: 20 } }).connect();
    await client.query("SELECT pg_sleep(7)");
    context.expect(await reasonOf(client.query({ name: "short", text: "SELECT pg_sleep(60)" }))).toBe(SILENT);
    await until(
      async () => (await query(url, "SELECT FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(60)'")).length === 0,
    );
  });

  test("ends a migration or a backup too, and holds up no closing", async (context) => {
    const { firewall, db } = await open(context);
    await db.read`SELECT 1`;
    const cutOff = withConnection(firewall.url, async (client) => {
      firewall.forget();
      await db.$disconnect();
      return client.query("SELECT 1");
    });
    context.expect(await reasonOf(cutOff)).toBe(SILENT);
  });

  test("is given up though no other can be made", async (context) => {
    const { firewall, db } = await open(context);
    const client = await new Connection({
      connectionString: firewall.url,
      limits: { unsure: 4, short: 60, long: 60 },
    }).connect();
    firewall.isShut = true;
    firewall.forget();
    const waits = [client.query("SELECT 1"), db.read`SELECT 1`, db.channelState.count()];
    context.expect(await Promise.all(waits.map(reasonOf))).toEqual(Array(3).fill(SILENT));
  });

  test("is replaced where it only listened for jobs", async (context) => {
    const { url, firewall } = await open(context);
    const backend = await openBackend({ databaseUrl: firewall.url }, log);
    const consumer = backend.consume("session", 1, async () => {});
    const listeners = async () =>
      (
        await query(
          url,
          "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND query LIKE '%LISTEN bullmq%' AND pid <> pg_backend_pid()",
        )
      ).map(({ pid }) => pid);
    const first = await until(async () => (await listeners())[0]);
    context.expect(firewall.forget("LISTEN bullmq")).toBe(1);
    await until(async () => (await listeners()).some((pid) => pid !== first));
    await consumer.close().then(() => backend.close());
  });

  test.for(["PostgreSQL", "Redis"])("holds up no queue on %s, nor its closing", async (name, context) => {
    const { url, firewall: ofDatabase } = await open(context);
    context.skip(name === "Redis" && inject("missing").includes("redis-server"), "needs redis-server");
    const redis = name === "Redis" ? await startRedis() : undefined;
    context.onTestFinished(() => redis?.stop());
    const firewall = redis ? await openFirewall(redis.url) : ofDatabase;
    context.onTestFinished(() => firewall.close());
    const backend = await openBackend(
      name === "Redis" ? { databaseUrl: url, redisUrl: firewall.url } : { databaseUrl: firewall.url },
      log,
    );
    const ran = new Set();
    const consumer = backend.consume("session", 1, async (id) => void ran.add(id));
    // As the sweep does.
    const offer = (id) =>
      vi.waitUntil(() => (backend.add({ queue: "session", id }, 0).catch(() => {}), ran.has(id)), {
        timeout: 30_000,
        interval: 500,
      });
    await offer("before");
    firewall.forget();
    await offer("after");
    firewall.forget();
    await Promise.all([consumer.close(), backend.close()]);
  });
});
