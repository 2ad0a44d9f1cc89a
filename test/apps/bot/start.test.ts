import { copyFileSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { databaseUrlOf } from "../../../apps/bot/supervisor/postgres/address.ts";
import { packagePath } from "../../../core/package-path.ts";
import { ensureBuild } from "../../../scripts/outputs.js";
import { listenRaw } from "../../support/listen.ts";
import { createFolder, signalAll, startProduct, survivorsOf } from "../../support/product.ts";
import { createDatabase, createRedis, query } from "../../support/servers.ts";

beforeAll(ensureBuild);

const only = (product, pattern) => product.processes().filter(({ command }) => pattern.test(command));
const store = (home) => query(databaseUrlOf({ home }), "CREATE TABLE kept AS SELECT 'stored' AS text");
const readStored = (home) => query(databaseUrlOf({ home }), "SELECT text FROM kept");

async function expectCleanStop(product, home, stop) {
  const processes = product.processes();
  stop(processes);
  expect(await product.exited).toBe(0);
  expect(survivorsOf(processes)).toEqual([]);
  expect(existsSync(join(home, "postgres/postmaster.pid"))).toBe(false);
}

async function refusalOf(product) {
  expect(await product.exited).toBe(1);
  expect(product.output()).not.toMatch(/^\s+at /m);
  return product.output();
}

// Making a database and starting a server are what take the time, so each test takes one home through several trials.

test("`npm start` says what is next, refuses a second start, and stops whole on SIGTERM to npm alone", async () => {
  // A folder of its own, since the checkout may hold someone's .env.
  const cwd = createFolder();
  const home = join(cwd, "new", "home");
  copyFileSync(packagePath("package.json"), join(cwd, "package.json"));
  for (const name of ["scripts", "dist"]) symlinkSync(packagePath(name), join(cwd, name));
  const product = startProduct({ HEDDLE_HOME: home }, { cwd, command: ["npm", "start"] });
  await product.ready();
  expect(product.output()).toMatch(/Next steps:\n {2}- /);

  expect(await refusalOf(startProduct({ HEDDLE_HOME: home }))).toContain(`already running on ${home}`);
  await product.ready();
  expect(product.output()).not.toContain("stopped");
  await expectCleanStop(product, home, () => process.kill(product.pid, "SIGTERM"));

  const halfGiven = { HEDDLE_HOME: home, APP_ID: "1", GITHUB_API_URL: (await listenRaw()).url };
  expect(await refusalOf(startProduct(halfGiven))).toContain("PRIVATE_KEY");
  expect(existsSync(join(home, "postgres/postmaster.pid"))).toBe(false);
});

test("keeps its data and leaves no process, however it is stopped or killed", async () => {
  const home = join(createFolder(), "home");
  async function start() {
    const product = startProduct({ HEDDLE_HOME: home });
    await product.ready();
    return product;
  }

  const killed = await start();
  await store(home);
  signalAll(killed.processes(), "SIGKILL");
  await killed.exited;

  const product = await start();
  expect(await readStored(home)).toEqual([{ text: "stored" }]);
  signalAll(only(product, /server\.js/), "SIGKILL");
  await product.ready(2);
  signalAll(only(product, /postgres -D/), "SIGKILL");
  await expect.poll(product.output).toContain("PostgreSQL stopped (SIGKILL)");
  await expect.poll(() => readStored(home)).toEqual([{ text: "stored" }]);
  await product.ready(2);
  await expectCleanStop(product, home, (processes) => signalAll(processes, "SIGTERM"));
  await expectCleanStop(await start(), home, (processes) => signalAll(processes, "SIGINT"));

  const orphaning = await start();
  const processes = orphaning.processes();
  process.kill(orphaning.pid, "SIGKILL");
  await expect.poll(() => survivorsOf(processes)).toEqual([]);
});

describe("refusing", () => {
  test("wrong settings in .env, all at once", async () => {
    const cwd = createFolder();
    writeFileSync(join(cwd, ".env"), "HEDDLE_ADMINS=ada\nREDIS_URL=6379\n");
    expect(await refusalOf(startProduct({}, { cwd }))).toMatch(/^REDIS_URL must .*\nHEDDLE_ADMINS cannot hold "ada"/);
  });

  test("a taken port", async () => {
    const env = { PORT: (await listenRaw()).port, DATABASE_URL: await createDatabase() };
    expect(await refusalOf(startProduct(env))).toContain(`PORT ${env.PORT} is taken`);
  });

  test("a database that does not answer, without showing its password", async () => {
    const { port } = await listenRaw((socket) => socket.destroy());
    const refusal = await refusalOf(
      startProduct({ DATABASE_URL: `postgresql://ada:hunter2@127.0.0.1:${port}/heddle` }),
    );
    expect(refusal).toMatch(/^DATABASE_URL gives no connection/);
    expect(refusal).not.toContain("hunter2");
  });

  test("a home that is a file", async () => {
    const file = join(createFolder(), "file");
    writeFileSync(file, "");
    expect(await refusalOf(startProduct({ HEDDLE_HOME: file }))).toMatch(/^HEDDLE_HOME must be a folder/);
  });

  test.runIf(process.getuid() === 0)("as root, a home that the database's user cannot reach", async () => {
    const closed = join(createFolder(), "closed");
    mkdirSync(closed, 0o700);
    expect(await refusalOf(startProduct({ HEDDLE_HOME: join(closed, "home") }))).toContain("only root can enter");
  });
});

test("migrates and uses outside servers, and starts none of its own", async () => {
  const env = { DATABASE_URL: await createDatabase("TEMPLATE template0"), REDIS_URL: await createRedis() };
  const product = startProduct(env);
  await product.ready();
  expect(only(product, /postgres/)).toEqual([]);
  expect(await query(env.DATABASE_URL, 'SELECT id FROM "Event"')).toEqual([]);
  const redis = new Redis(env.REDIS_URL);
  onTestFinished(() => redis.disconnect());
  await expect.poll(() => redis.dbsize()).toBeGreaterThan(0);
});
