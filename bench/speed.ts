// npm run bench:speed [-- --stored EVENTS --soak MINUTES --first-words]: Heddle beside a plain bot, on Linux.

import { spawn } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Queue } from "bullmq";
import { databaseUrlOf } from "../apps/bot/supervisor/postgres/address.ts";
import { startPostgres } from "../apps/bot/supervisor/postgres/start-postgres.ts";
import { connect, type Db } from "../core/database/client.ts";
import { migrate } from "../core/database/migrate.ts";
import { createLog } from "../core/logs/log.ts";
import { packagePath } from "../core/package-path.ts";
import { FakeDiscord } from "../test/support/discord/index.ts";
import { findFreePort } from "../test/support/free-port.ts";
import { fill } from "./console/fill.ts";
import { createBot } from "./speed/bot.ts";
import { type Figures, measure, timeResuming } from "./speed/figures.ts";
import { timeFirstWords } from "./speed/first-words.ts";
import { soak } from "./speed/soak.ts";
import { startWorld } from "./speed/world.ts";

const none = { type: "string", default: "0" } as const;
const { values } = parseArgs({ options: { stored: none, soak: none, "first-words": { type: "boolean" } } });
const WAITING_SESSIONS = 1000;

// Not TMPDIR: root's may be closed to the database's user.
const folder = mkdtempSync("/tmp/heddle-bench-");
chmodSync(folder, 0o755);
const port = await findFreePort();
const world = await startWorld(`http://127.0.0.1:${port}`);
const discord = values["first-words"] ? new FakeDiscord() : undefined;
await discord?.up();
const HEDDLE_ADMINS = `${world.env.HEDDLE_ADMINS},discord:2002`;
const env = { ...world.env, ...discord?.env, HEDDLE_ADMINS, PORT: String(port) };

async function untilNone(count: () => Promise<number>): Promise<void> {
  while ((await count()) > 0) await sleep(100);
}

async function measureBaseline(): Promise<Figures> {
  const redisPort = await findFreePort();
  const redis = spawn("redis-server", ["--bind", "127.0.0.1", "--port", `${redisPort}`, "--save", ""], { cwd: folder });
  const url = `redis://127.0.0.1:${redisPort}`;
  const bot = createBot([packagePath("bench/speed/baseline.js")], { ...env, REDIS_URL: url }, folder, [
    Number(redis.pid),
  ]);
  const queue = new Queue("messages", { connection: { url } }).on("error", () => {});
  try {
    await bot.start();
    await bot.stop();
    return await measure(world, bot, () => untilNone(() => queue.getJobCountByTypes("waiting", "active")));
  } finally {
    await bot.stop();
    await queue.close();
    redis.kill();
  }
}

/** Months of work, whose latest Sessions wait for a person, each subscribed to its Thread and due in a day. */
async function store(db: Db, events: number): Promise<void> {
  await fill(db, events);
  await db.$executeRaw`
    WITH waiting AS (
      UPDATE "Session" SET state = 'waiting', "waitingFor" = 'person', "updatedAt" = now()
      WHERE id IN (SELECT id FROM "Session" ORDER BY "createdAt" DESC LIMIT ${WAITING_SESSIONS}) RETURNING id, "threadId"
    ), subscribed AS (
      INSERT INTO "Subscription" ("sessionId", "threadId", "mayOwn") SELECT id, "threadId", true FROM waiting)
    INSERT INTO "Lease" (queue, id, "dueAt") SELECT 'session', id, now() + interval '1 day' FROM waiting`;
  await db.$executeRaw`CHECKPOINT`;
}

async function measureHeddle(): Promise<Figures> {
  const home = join(folder, "home");
  const bot = createBot([packagePath("dist/apps/bot/main.js"), "start"], { ...env, HEDDLE_HOME: home }, folder);
  const db = connect(databaseUrlOf({ home }), createLog("silent", String));
  const pending = async () =>
    (await db.read`SELECT FROM "Lease" WHERE queue IN ('admission', 'router', 'delivery') LIMIT 1`).length +
    (await db.read`SELECT FROM "Unindexed" LIMIT 1`).length;
  try {
    if (Number(values.stored) > 0) {
      mkdirSync(home);
      const postgres = await startPostgres(home);
      await migrate(databaseUrlOf({ home }));
      await store(db, Number(values.stored)).finally(() => postgres.stop());
    }
    await bot.start();
    if (discord) return await timeFirstWords(world, discord, db);
    await bot.stop();
    const figures = await measure(world, bot, () => untilNone(pending));
    await soak(world, bot, Number(values.soak));
    return { ...figures, "Resumes after SIGKILL, s": await timeResuming(world, bot) };
  } finally {
    await db.$disconnect();
    await bot.stop();
  }
}

const rounded = (value?: number) => (value ? Number(value.toPrecision(3)) : "");

try {
  const [load] = loadavg();
  const [baseline, heddle] = [values["first-words"] ? {} : await measureBaseline(), await measureHeddle()];
  const rows = Object.entries(heddle).map(([name, value]) => [
    name,
    { Heddle: rounded(value), Baseline: rounded(baseline[name]), Ratio: rounded(value / baseline[name]) },
  ]);
  console.table(Object.fromEntries(rows));
  console.log(`${cpus().length} × ${cpus()[0]?.model}; Node ${process.version}; load at the start ${load.toFixed(1)}`);
} finally {
  world.close();
  await discord?.down();
  rmSync(folder, { recursive: true, force: true });
}
