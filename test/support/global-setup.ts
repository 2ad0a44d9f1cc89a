import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runMigrations } from "bullmq";
import pg from "pg";
import { tsImport } from "tsx/esm/api";
import { openSandbox } from "../../apps/runner/sandbox.ts";
import { ensurePrismaClient } from "../../scripts/outputs.js";
import { startScratchPostgres } from "../../scripts/scratch-postgres.ts";
import { cutDescription } from "./github/description.ts";
import { startRedis } from "./redis-server.ts";

const answers = (program) => !spawnSync(program, ["--version"]).error;

/** The headless shell is Chromium less its window, and takes far less time. */
const chromium =
  process.env.CHROMIUM_PATH ??
  spawnSync("sh", ["-c", "command -v chromium-headless-shell || command -v chromium"]).stdout.toString().trim();

/** The programs that only some tests need, and that this machine lacks. */
async function findMissing() {
  const present = {
    "redis-server": answers("redis-server"),
    "llama-server": answers("llama-server"),
    cargo: answers("cargo"),
    "mail servers": ["dovecot", "exim4"].every((name) => existsSync(`/usr/sbin/${name}`)),
    chromium: chromium !== "" && answers(chromium),
    bubblewrap: !(await openSandbox({ tools: [], hidden: [] })).fault,
  };
  return Object.keys(present).filter((name) => !present[name]);
}

/** Each run has servers of its own, so several runs can go at once. */
export default async function setup({ provide }) {
  const [missing] = await Promise.all([findMissing(), ensurePrismaClient()]);
  if (missing.length > 0) {
    const lack = `Missing or not working here: ${missing.join(", ")} (.ci/run installs them).`;
    if (process.env.CI) throw new Error(`${lack} CI skips nothing.`);
    console.warn(`${lack} The tests that need them are skipped.`);
  }

  const hasRedis = !missing.includes("redis-server");
  const [postgres, redis] = await Promise.all([startScratchPostgres(), hasRedis ? startRedis() : undefined]);
  const folder = mkdtempSync(join(tmpdir(), "heddle-tests-"));
  const stop = () => Promise.all([postgres.stop(), redis?.stop(), rm(folder, { recursive: true })]);
  try {
    process.env.GITHUB_DESCRIPTION = join(folder, "github.json");
    cutDescription(process.env.GITHUB_DESCRIPTION);
    provide("strategy", await createTemplate(postgres.url));
  } catch (error) {
    await stop();
    throw error;
  }
  provide("missing", missing);
  provide("chromiumPath", chromium);
  provide("postgresUrl", postgres.url);
  provide("redisUrl", redis?.url);
  return stop;
}

/** Returns how it is best copied: file by file, which takes half the time and was the only way before version 15. */
async function createTemplate(url) {
  const client = new pg.Client(url);
  await client.connect();
  const { rows } = await client.query("SHOW server_version_num");
  await client.query("CREATE DATABASE migrated").finally(() => client.end());
  // The loader of a global setup lacks `import.meta.resolve`, by which the migrations are found.
  const { migrate } = await tsImport("../../core/database/migrate.ts", import.meta.url);
  const template = url.replace(/\w+$/, "migrated");
  await migrate(template);
  // BullMQ would otherwise make its own tables anew in every test.
  const queues = new pg.Client(template);
  await queues.connect();
  await runMigrations(queues).finally(() => queues.end());
  return rows[0].server_version_num < 150_000 ? "" : "STRATEGY FILE_COPY";
}
