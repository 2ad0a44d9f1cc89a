import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { backUp } from "../../apps/bot/backup/backup.ts";
import { openDump } from "../../apps/bot/backup/dump.ts";
import { restore } from "../../apps/bot/backup/restore.ts";
import { readSettings } from "../../apps/bot/settings.ts";
import { ensureSecret } from "../../core/config/secret.ts";
import { ensureApplied, readMigrations, withConnection } from "../../core/database/migrate.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { commandOf } from "../support/api.ts";
import { delegating, eventually, gate, startHeddle, startServer } from "../support/heddle.ts";
import { createFolder } from "../support/product.ts";
import { createDatabase, query } from "../support/servers.ts";

await ensureBuild();

const EMPTY = "TEMPLATE template0";
const AWKWARD = `a\tb\r\n\\.\n\\N \u2028 '"${"🧵é".repeat(40_000)}`;

const progress = () => {};
const settingsOf = (DATABASE_URL, more?) => readSettings({ DATABASE_URL, HEDDLE_HOME: createFolder(), ...more });
const put = (settings, file, options?) => restore(settings, file, { name: "it", progress, ...options });

async function save(settings, withSecret = true) {
  const file = join(createFolder(), "saved.backup");
  return { file, ...(await backUp(settings, file, { withSecret, progress })) };
}

async function small(word = "first") {
  const settings = settingsOf(await createDatabase());
  ensureSecret(settings);
  await query(settings.databaseUrl, `INSERT INTO "HiddenSource" VALUES ($1)`, [word]);
  return settings;
}

const words = async ({ databaseUrl }) => (await query(databaseUrl, `TABLE "HiddenSource"`)).map((row) => row.sourceId);

/** Every table's rows, every sequence, and the schema's indexes, constraints and triggers. */
function contentsOf(url) {
  return withConnection(url, async (client) => {
    const read = async (sql) => (await client.query({ text: sql, rowMode: "array" })).rows.map(String).sort();
    const contents = {};
    for (const table of await read("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
      contents[table] = await read(`SELECT whole::text FROM "${table}" whole`);
    const unsealed = contents.UnsealedAudit.length;
    for (const changed of ["_heddle_migrations", "UnsealedAudit", "Health"]) delete contents[changed];
    const schema = await read(`
      SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
      UNION ALL SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
      UNION ALL SELECT tgname || tgenabled::text FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
        WHERE NOT tgisinternal AND relnamespace = 'public'::regnamespace
      UNION ALL SELECT sequencename || last_value FROM pg_sequences
        WHERE schemaname = 'public' AND sequencename NOT LIKE 'UnsealedAudit%'`);
    return { unsealed, contents: { ...contents, schema } };
  });
}

test("a move keeps every row, needs no superuser, and finishes the work that was under way", async () => {
  const { github, model, env, db, stop, idle } = await startHeddle();
  const issue = await github.repo().issue();
  await issue.comment("@heddle why?");
  await eventually(() => issue.answers).toHaveLength(1);
  await idle();
  await db.channelState.create({ data: { key: "awkward", value: { AWKWARD } } });
  await db.workflow.create({ data: { name: "awkward", source: AWKWARD, author: "" } });
  await db.pause.create({ data: { author: "github:ada" } });
  await issue.comment("@heddle and now?");
  await stop();

  const { file } = await save(readSettings(env));
  const [url, user] = [new URL(await createDatabase(EMPTY)), `plain_${Date.now()}`];
  await query(url.href, `CREATE ROLE ${user} LOGIN; ALTER DATABASE ${url.pathname.slice(1)} OWNER TO ${user}`);
  url.username = user;
  const target = settingsOf(url.href);
  await put(target, file, { moved: true });

  const [before, after] = await Promise.all([contentsOf(env.DATABASE_URL), contentsOf(url.href)]);
  expect(before.contents.Event.length).toBeGreaterThan(2);
  expect(after.contents).toEqual(before.contents);
  expect(after.unsealed).toBe(before.unsealed + 1);
  expect(readFileSync(join(target.home, "secret.key"))).toEqual(readFileSync(join(env.HEDDLE_HOME, "secret.key")));
  expect([file, join(target.home, "secret.key")].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);

  model.script = () => "After the move.";
  await query(url.href, 'DELETE FROM "Pause"');
  await startServer({ ...env, DATABASE_URL: url.href, HEDDLE_HOME: target.home });
  await eventually(() => issue.answers).toEqual(["An answer.", "After the move."]);
});

test("a Heddle restored from a running one repeats nothing that the first went on to say", async () => {
  const { github, model, env, database, db, stop, idle, services } = await startHeddle();
  const repo = github.repo();
  const [working, thinking, sending, unread] = await Promise.all([1, 2, 3, 4].map(() => repo.issue()));
  const held = gate();
  const slowly = () => held.opened.then(() => "Once.");
  model.script = (call) => {
    if (call.text.includes("@heddle dig")) return delegating(slowly)(call);
    return call.text.includes("@heddle ponder") ? slowly() : "Once.";
  };
  github.intercept(new RegExp(`POST .*/${sending.number}/comments$`), () => held.opened);
  await Promise.all([
    working.comment("@heddle dig"),
    thinking.comment("@heddle ponder"),
    sending.comment("@heddle hi"),
  ]);
  await eventually(() => db.session.count()).toBe(1);
  await eventually(() =>
    db.effect.count({ where: { state: "sending", content: { path: ["kind"], equals: "message" } } }),
  ).toBe(1);
  await eventually(() => model.calls.some(({ text }) => text.includes("@heddle ponder"))).toBe(true);

  const { id: eventId, threadId } = await db.event.findFirst({ where: { text: "@heddle hi" } });
  const { placeId } = await db.thread.findUnique({ where: { id: threadId } });
  const schedule = { kind: "reminder", text: "Renew", timeZone: "UTC", creator: "github:ada", eventId, threadId };
  const audience = { placeId, visibility: "public", hasOutsiders: false };
  await services.store.transaction(async (tx) => {
    const nextAt = new Date(Date.now() - 1000);
    for (const [id, cron] of [["sch_once"], ["sch_yearly", "0 9 1 1 *"]]) {
      await tx.db.schedule.create({ data: { id, cron, nextAt, ...schedule, ...audience } });
      await tx.db.lease.create({ data: { queue: "schedule", id, dueAt: new Date(Date.now() + 3_600_000) } });
    }
    const hold = { id: eventId, journalId: "trn_held", tier: "strong", evidence: "No credit" };
    await tx.db.hold.create({ data: { ...hold, threadId, eventId } });
    const plan = { id: "pln_going", title: "Renew", requester: "github:ada", autonomy: "start", state: "going" };
    await tx.db.plan.create({ data: { ...plan, threadId, eventId, ...audience } });
    await tx.db.channelState.create({
      data: { key: "github:cursor:1", value: { json: '{"from":1,"newest":{"a":1}}' } },
    });
  });
  // Its admission waits for a lease that nobody holds, as after a crash.
  await unread.comment("Hello");
  const { threadId: id } = await db.event.findFirst({ where: { text: "Hello" } });
  await eventually(() =>
    db.lease.createMany({
      data: { queue: "admission", id, heldUntil: new Date(Date.now() + 3_600_000) },
      skipDuplicates: true,
    }),
  ).toEqual({ count: 1 });
  await unread.comment("@heddle later");
  const { file } = await save(readSettings(env));

  held.open();
  await db.lease.deleteMany({ where: { queue: "admission", id } });
  await services.store.transaction(async ({ wake }) => wake("admission", id));
  const said = () => [working, thinking, sending, unread].map(({ answers }) => answers);
  await eventually(said).toEqual(Array(4).fill(["Once."]));
  await idle();
  await stop();
  await database.hangUp();

  const began = Date.now();
  await eventually(() => put(readSettings(env), file, { replace: true }).catch(({ message }) => message)).toMatchObject(
    {
      setAside: { sessions: 1, events: 2, schedules: 2 },
    },
  );
  await query(
    env.DATABASE_URL,
    `UPDATE "Lease" SET "dueAt" = now() - interval '5 s', "heldUntil" = NULL WHERE queue <> 'alone'`,
  );
  const [calls, posts] = [model.calls.length, github.count(/^(POST|PATCH) .*comments(\/\d+)?$/)];
  const again = await startServer(env);
  github.target = `${again.url}/api/github/webhooks`;
  const restored = again.services.store.db;
  await eventually(() =>
    restored.lease.count({
      where: { queue: { not: "alone" }, OR: [{ heldUntil: { not: null } }, { dueAt: { lt: new Date() } }] },
    }),
  ).toBe(0);
  expect([model.calls.length, github.count(/^(POST|PATCH) .*comments(\/\d+)?$/)]).toEqual([calls, posts]);
  expect([await restored.hold.count(), await restored.plan.findMany()]).toMatchObject([0, [{ state: "waiting" }]]);
  const schedules = await restored.schedule.findMany({ orderBy: { id: "asc" } });
  expect(schedules.map(({ nextAt }) => nextAt && nextAt > new Date())).toEqual([null, true]);
  const { value } = await restored.channelState.findUnique({ where: { key: "github:cursor:1" } });
  expect(JSON.parse(value.json).from).toBeGreaterThanOrEqual(began);

  model.script = () => "Anew.";
  await thinking.comment("@heddle are you back?");
  await eventually(() => thinking.answers).toEqual(["Once.", "Anew."]);
});

test("a backup holds one moment, and takes in any table that a migration adds", async () => {
  const { databaseUrl } = await small();
  const added = { name: "99999999999999_added", sql: 'CREATE TABLE "Zebra" (n int); INSERT INTO "Zebra" VALUES (41)' };
  await query(databaseUrl, "CREATE TABLE neighbours (n int)");
  await withConnection(databaseUrl, async (client) => {
    await ensureApplied(client, added);
    const dump = await openDump(client, [...(await readMigrations()), added], progress);
    let text = "";
    for await (const line of dump.lines({})) {
      if (line.startsWith('{"table":"Event"')) await query(databaseUrl, 'UPDATE "Zebra" SET n = 42');
      text += line;
    }
    expect(text).toContain('{"table":"Zebra","columns":["n"]}\n{"rows":"41\\n"}');
    expect(dump.leftOut).toEqual(["neighbours"]);
  });
});

test("a backup of an older schema is migrated as it is restored", async () => {
  const old = settingsOf(await createDatabase(EMPTY), { HEDDLE_SECRET_KEY: "k".repeat(32) });
  const migrations = await readMigrations();
  await withConnection(old.databaseUrl, (client) => ensureApplied(client, migrations[0]));
  await query(old.databaseUrl, `INSERT INTO "HiddenSource" VALUES ('old')`);
  const { file, holdsSecret } = await save(old);
  expect(holdsSecret).toBe(false);
  const target = { ...old, databaseUrl: await createDatabase(EMPTY) };
  await put(target, file);
  expect(await words(target)).toEqual(["old"]);
  expect(await query(target.databaseUrl, "TABLE _heddle_migrations")).toHaveLength(migrations.length);
});

test("whatever is refused changes nothing", async () => {
  const [source, target] = await Promise.all([small("saved"), small("mine")]);
  const [{ file }, { file: keyless }] = await Promise.all([save(source), save(source, false)]);
  await query(target.databaseUrl, "CREATE TABLE neighbours AS SELECT 1 AS n");
  const key = readFileSync(join(target.home, "secret.key"), "utf8");
  const bytes = readFileSync(file);
  const text = gunzipSync(bytes).toString();
  const flipped = Buffer.from(bytes);
  flipped[bytes.length - 6] ^= 1;

  for (const [content, why] of [
    ["", /damaged|not a backup/],
    ["-- PostgreSQL database dump\n", /not a backup/],
    [gzipSync("-- PostgreSQL database dump\n"), /not a backup/],
    [bytes.subarray(0, -20), /damaged or cut short/],
    [flipped, /damaged or cut short/],
    [gzipSync(text.replace(/.*\n$/, "")), /damaged or cut short/],
    [gzipSync(text.replace('"migrations":[', '"migrations":["99990101000000_later",')), /newer Heddle/],
    [gzipSync('{"heddleBackup":2,"version":"9.0.0"}\n'), /newer Heddle \(9.0.0\)/],
    [gzipSync(text.replace('{"rows":"saved\\n"}\n', "")), /does not hold all the rows/],
    [gzipSync(text.replace("saved\\n", "saved\\nsaved\\n")), /PostgreSQL refused.*Nothing was changed/],
  ]) {
    writeFileSync(`${file}.bad`, content);
    await expect(put(target, `${file}.bad`, { replace: true })).rejects.toThrow(why);
  }
  await expect(put(target, file)).rejects.toThrow(/--replace/);
  await expect(put({ ...target, home: source.home }, file)).rejects.toThrow(/already holds Heddle's data.*--replace/);
  await expect(put(target, keyless, { replace: true })).rejects.toThrow(/does not hold its secret.*--new-secret/);
  await expect(put({ ...target, secretKey: "x".repeat(32) }, file, { replace: true })).rejects.toThrow(
    /HEDDLE_SECRET_KEY/,
  );
  await withConnection(target.databaseUrl, () =>
    expect(put(target, file, { replace: true })).rejects.toThrow(/other connections/),
  );
  expect([await words(target), readFileSync(join(target.home, "secret.key"), "utf8")]).toEqual([["mine"], key]);

  const { oldSecretAt } = await put(target, file, { replace: true });
  expect([await words(target), readFileSync(oldSecretAt, "utf8")]).toEqual([["saved"], key]);
  expect(await query(target.databaseUrl, "TABLE neighbours")).toEqual([{ n: 1 }]);
  await put(settingsOf(await createDatabase(EMPTY)), keyless, { newSecret: true });

  await query(source.databaseUrl, "INSERT INTO _heddle_migrations VALUES ('99990101000000_later')");
  await expect(save(source)).rejects.toThrow(/migrated by a newer Heddle/);
  await expect(put(source, file, { replace: true })).rejects.toThrow(/migrated by a newer Heddle/);
});

test("the commands carry data into a private database that is stopped, and out again", {
  timeout: 600_000,
}, async () => {
  const { file } = await save(await small("carried"));
  const home = join(createFolder(), "home");
  const heddle = commandOf({ HEDDLE_HOME: home, PATH: process.env.PATH });
  expect(await heddle("backup")).toMatchObject({ code: 1, err: expect.stringContaining("There is no database") });
  expect(existsSync(home)).toBe(false);

  expect(await heddle("restore -", readFileSync(file))).toMatchObject({
    code: 0,
    out: expect.stringMatching(/^Restored 1 row in/),
  });
  const { code, out } = await heddle("backup --json");
  const made = JSON.parse(out);
  expect([code, made.holdsSecret, readdirSync(heddle.cwd)]).toEqual([0, true, [made.file]]);
  expect(gunzipSync(readFileSync(join(heddle.cwd, made.file))).toString()).toContain("carried");
  expect(existsSync(join(home, "postgres/postmaster.pid"))).toBe(false);
  expect(await heddle(["backup", made.file])).toMatchObject({ code: 1, err: expect.stringContaining("exists") });
});
