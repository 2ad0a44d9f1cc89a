import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { runMigrations } from "bullmq";
import pg from "pg";
import { tsImport } from "tsx/esm/api";
import { asChild, tieToThisProcess } from "../../apps/bot/supervisor/child.ts";
import { ensurePrismaClient } from "../../scripts/outputs.js";
import { startScratchPostgres } from "../../scripts/scratch-postgres.ts";
import { findFreePort } from "./free-port.ts";

const NO_REDIS = "redis-server is not on PATH (apt install redis-server, or brew install redis)";

/** Each run has servers of its own, so several runs can go at once. */
export default async function setup({ provide }) {
  await ensurePrismaClient();
  const hasRedis = !spawnSync("redis-server", ["--version"]).error;
  if (!hasRedis && process.env.CI) throw new Error(`${NO_REDIS}, and CI skips nothing.`);
  if (!hasRedis) console.warn(`${NO_REDIS}, so the tests that need Redis are skipped.`);

  const [postgres, redis] = await Promise.all([startScratchPostgres(), hasRedis ? startRedis() : undefined]);
  const stop = () => Promise.all([postgres.stop(), redis?.stop()]);
  try {
    await createTemplate(postgres.url);
  } catch (error) {
    await stop();
    throw error;
  }
  provide("postgresUrl", postgres.url);
  provide("redisUrl", redis?.url);
  return stop;
}

async function createTemplate(url) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query("CREATE DATABASE migrated").finally(() => client.end());
  // The loader of a global setup lacks `import.meta.resolve`, by which the migrations are found.
  const { migrate } = await tsImport("../../core/database/migrate.ts", import.meta.url);
  const template = url.replace(/\w+$/, "migrated");
  await migrate(template);
  // BullMQ would otherwise make its own tables anew in every test.
  const queues = new pg.Client(template);
  await queues.connect();
  await runMigrations(queues).finally(() => queues.end());
}

async function startRedis(attemptsLeft = 3) {
  const [port, password] = [await findFreePort(), randomUUID()];
  const settings = { bind: "127.0.0.1", port, requirepass: password, save: "", databases: 4096 };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = spawn("redis-server", flags, { cwd: tmpdir(), stdio: ["ignore", "pipe", "inherit"] });
  tieToThisProcess(server);
  const child = asChild(server, "SIGTERM", 5000);
  let log = "";
  const ready = new Promise((resolve) => {
    server.stdout.on("data", (text) => {
      log += text;
      if (/ready to accept/i.test(log)) resolve(undefined);
    });
  });
  if (!(await Promise.race([ready, child.ended]))) return { ...child, url: `redis://:${password}@127.0.0.1:${port}` };
  // Another process may have taken the port first.
  if (attemptsLeft > 1) return startRedis(attemptsLeft - 1);
  throw new Error(`redis-server did not start:\n${log}`);
}
