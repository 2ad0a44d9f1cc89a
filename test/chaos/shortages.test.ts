import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createStore } from "../../core/database/store.ts";
import { machineFaultOf } from "../../core/errors/machine.ts";
import { createLog } from "../../core/logs/log.ts";
import { packagePath } from "../../core/package-path.ts";
import { runLeased } from "../../core/queues/worker.ts";
import { serveOrigin, TOKEN } from "../core/forge/origin.ts";
import { borrowDatabase } from "../support/borrowed-database.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually, until } from "../support/heddle.ts";
import { createFolder } from "../support/product.ts";
import { needs } from "../support/programs.ts";
import { startRounds } from "../watchdog/setup.ts";

/** Has the database refuse new rows in these tables with this code, until the returned function is called. */
async function refuse(db, code, tables, when = "INSERT") {
  await db.$executeRawUnsafe(`
    CREATE OR REPLACE FUNCTION refuse_row() RETURNS trigger LANGUAGE plpgsql AS
      $$ BEGIN RAISE 'No room for a row' USING ERRCODE = '${code}'; END $$`);
  for (const table of tables)
    await db.$executeRawUnsafe(
      `CREATE TRIGGER refusing BEFORE ${when} ON "${table}" FOR EACH ROW EXECUTE FUNCTION refuse_row()`,
    );
  return async () => {
    for (const table of tables) await db.$executeRawUnsafe(`DROP TRIGGER refusing ON "${table}"`);
  };
}

/** Runs a module in a process of its own, behind `command`. */
const runModule = (command, source) =>
  promisify(execFile)(
    command[0],
    [...command.slice(1), process.execPath, "--import=tsx", "--input-type=module", "-e", source],
    { cwd: packagePath(".") },
  );

function onSmallDisk(folder, mebibytes) {
  needs("bubblewrap");
  return [
    "bwrap",
    "--dev-bind",
    "/",
    "/",
    "--size",
    String(mebibytes * 2 ** 20),
    "--tmpfs",
    folder,
    "--die-with-parent",
  ];
}

test("with no room for an Alert, admins are still told, and all work is held and then done once", async () => {
  const heddle = await startEverywhere({}, { HEDDLE_PATIENCE_SECONDS: "2" });
  const { db, url, github, model, logs, idle } = heddle;
  const pages = [];
  startRounds(
    heddle,
    { patienceMs: 60_000 },
    {
      pagerWith:
        () =>
        async (_, { title, body }) =>
          void pages.push(`${title} ${body}`),
    },
  );
  const ready = async () => (await fetch(`${url}/readyz`)).text();
  model.script = delegating(() => "Done.");
  const repo = github.repo();
  const issues = [];
  const mends = [await refuse(db, "53100", ["Alert"])];
  // Each is acknowledged, and gets one stage further than the next.
  for (const [table, queue, when] of [
    ["Effect", "delivery", "UPDATE"],
    ["Session", "router"],
    ["InboxItem", "admission"],
  ]) {
    mends.push(await refuse(db, "53100", [table], when));
    issues.push(await repo.issue());
    await issues.at(-1).comment("@heddle look into it");
    await until(() => logs.some((line) => line.queue === queue && line.msg.endsWith("so a job is held")));
  }
  expect(await ready()).toBe("The database's disk is full.\n");
  await eventually(() => pages).toEqual([expect.stringContaining("The database's disk is full")]);

  // Spares the test the waits between tries.
  const tries = (queue) => logs.filter((line) => line.queue === queue && line.msg.endsWith("so a job is held")).length;
  await until(async () => {
    for (const { queue, id } of await db.lease.findMany({ where: { heldUntil: null } }))
      await heddle.services.store.transaction(async ({ wake }) => wake(queue, id));
    return ["delivery", "router", "admission"].every((queue) => tries(queue) > 8);
  });
  for (const mend of mends) await mend();
  await eventually(() => issues.map(({ answers }) => answers)).toEqual([["Done."], ["Done."], ["Done."]]);
  await eventually(ready).toBe("ready\n");
  await eventually(() => db.alert.findMany()).toMatchObject([{ key: "database", state: "closed" }]);
  await idle();
  expect(issues.map(({ answers }) => answers)).toEqual([["Done."], ["Done."], ["Done."]]);
});

test.each([
  ["53100", "The database's disk is full"],
  ["53200", "The database is out of memory or of another resource"],
  ["53300", "The database has too many connections"],
  ["25006", "The database is read-only"],
  ["57014", "The database takes too long"],
  ["55P03", "The database takes too long"],
  ["40P01", "The database takes too long"],
  ["57P01", "The database does not answer"],
  ["23505", undefined],
  ["22021", undefined],
  ["54000", undefined],
])("the code %s is read the same however the statement was sent: %s", async (code, reason) => {
  const db = (await borrowDatabase()).connect();
  const mend = await refuse(db, code, ["ChannelState"]);
  const ways = [
    (db) => db.write`INSERT INTO "ChannelState" VALUES ('a', '1')`,
    (db) => db.$executeRaw`INSERT INTO "ChannelState" VALUES ('a', '1')`,
    (db) => db.channelState.create({ data: { key: "a", value: 1 } }),
  ];
  for (const way of ways)
    for (const send of [() => way(db), () => db.$transaction(way)])
      expect(await send().then(String, (error) => machineFaultOf(error)?.reason)).toBe(reason);
  await mend();
});

test("work is not set aside though the store keeps refusing to let go of its lease", async () => {
  const db = (await borrowDatabase()).connect();
  const given = {
    store: createStore(db, () => {}),
    log: createLog("silent", String),
    stopping: new AbortController().signal,
  };
  await db.lease.create({ data: { queue: "router", id: "a", dueAt: new Date(0) } });
  // A lease from before the database's start is never counted anyway.
  await db.$executeRaw`SELECT pg_sleep_until(pg_postmaster_start_time() + interval '9 s')`;
  let runs = 0;
  for (let tries = 0; tries < 10; tries++) {
    let mend;
    async function run() {
      runs++;
      mend = await refuse(db, "53100", ["Lease"], "UPDATE OR DELETE");
    }
    await expect(runLeased({ queue: "router", concurrency: 1, run }, "a", given)).rejects.toThrow("No room");
    await mend();
    await db.lease.updateMany({ data: { heldUntil: new Date(Date.now() - 1) } });
  }
  expect(runs).toBe(10);
  expect(await db.alert.count()).toBe(0);
});

test("a fetch that fills a real disk is the machine's fault, leaves nothing behind, and works once there is room", async () => {
  const origin = await serveOrigin();
  const sha = origin.commit({ noise: randomBytes(2 ** 20) });
  const disk = createFolder();
  const { stdout } = await runModule(
    onSmallDisk(disk, 20),
    `import { readdirSync, rmSync, writeFileSync } from "node:fs";
    import { fetchCommit } from "./core/forge/git-cache.ts";
    import { isDiskFull, machineFaultOf } from "./core/errors/machine.ts";
    const fetch = () => fetchCommit("${disk}/clone", { url: "${origin.url}", token: "${TOKEN}" }, "HEAD")
      .catch((error) => machineFaultOf(error)?.reason ?? error.message);
    writeFileSync("${disk}/filler", Buffer.alloc(19.5 * 2 ** 20));
    const full = [await isDiskFull("${disk}"), await fetch(), readdirSync("${disk}/clone/objects/pack")];
    rmSync("${disk}/filler");
    console.log(JSON.stringify([full, [await isDiskFull("${disk}"), await fetch()]]));`,
  );
  expect(JSON.parse(stdout)).toEqual([
    [true, "The disk is full", []],
    [false, sha],
  ]);
});

test("a log on a full disk neither ends its process nor keeps it from ending, and catches up later", async () => {
  const disk = createFolder();
  const { stderr } = await runModule(
    [...onSmallDisk(disk, 1), "sh", "-c", `exec "$@" > ${disk}/log`, "sh"],
    `import { readFileSync, rmSync, writeFileSync } from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    import { createLog } from "./core/logs/log.ts";
    import { ignoreOutputErrors } from "./core/logs/unwritable.ts";
    ignoreOutputErrors();
    const log = createLog("info", String);
    const fill = () => { try { writeFileSync("${disk}/filler", Buffer.alloc(2 ** 20)) } catch {} };
    fill();
    log.info("It waited");
    for (const _ of [1, 2, 3]) await sleep(30, console.log("PostgreSQL stopped"));
    rmSync("${disk}/filler");
    while (!readFileSync("${disk}/log", "utf8")) await sleep(50);
    console.error(readFileSync("${disk}/log", "utf8"));
    fill();
    log.info("Last words ".repeat(10_000));
    process.exit(0);`,
  );
  expect(JSON.parse(stderr).msg).toBe("It waited");
});
