import { expect, test } from "vitest";
import { DAY_MS, fromNow } from "../../core/time.ts";
import { sendBulletin } from "../../features/watchdog/bulletin.ts";
import { createHeartbeat } from "../../features/watchdog/processes.ts";
import { startWithAdmin } from "../alerts/setup.ts";
import { findFreePort } from "../support/free-port.ts";
import { eventually, until } from "../support/heddle.ts";
import { startRounds, startWebhook } from "./setup.ts";

test("the server notices a silent watchdog, and posts to the webhook until that takes it", async () => {
  const hook = await startWebhook();
  hook.status = 503;
  const heddle = await startWithAdmin({ ...hook.env, HEDDLE_PATIENCE_SECONDS: "2" });
  await createHeartbeat(heddle.db.write, "watchdog on far", ["watchdog"], 0).beat();
  await until(() => heddle.logs.some(({ msg }) => msg.startsWith("Could not page")));
  hook.status = 200;
  const title = "The watchdog on far has gone silent";
  await eventually(() => hook.posts).toMatchObject([{ state: "open", title }]);
  expect(heddle.dm.answers).toEqual([expect.stringContaining(title)]);
  expect((await heddle.api("GET /health")).checks).toContainEqual(
    expect.objectContaining({ name: "watchdog on far", ok: false }),
  );

  startRounds(heddle, { patienceMs: 2000, stallMs: 60_000 });
  await eventually(() => hook.posts.filter((post) => post.title.includes(title)).map(({ state }) => state)).toEqual([
    "open",
    "closed",
  ]);
});

test("the rounds find late work, a Runner that is away and Redis down, and send a reply that lost its lease", async () => {
  const heddle = await startWithAdmin();
  const { db, github, idle } = heddle;
  const issue = await github.repo().issue();
  await issue.comment("@heddle hello");
  await idle();
  const { threadId, eventId } = await db.effect.findFirst();
  const long = fromNow(-DAY_MS);
  const content = { kind: "message", text: "Orphan." };
  await db.effect.create({
    data: { id: "eff_orphan", threadId, eventId, content, madeBy: { actor: null }, dueAt: long },
  });
  await db.lease.create({ data: { queue: "unserved", id: "late", dueAt: long } });
  await db.runner.createMany({
    data: [
      { name: "builder", hash: "a", seenAt: long },
      { name: "laptop", hash: "b", seenAt: long, owner: "github:ada" },
    ],
  });
  const open = async () => (await db.alert.findMany({ where: { state: "open" } })).map(({ key }) => key).sort();
  startRounds(heddle, { patienceMs: 300, retryMs: 2000 });
  await eventually(open).toEqual(["queues", "runner:builder"]);
  await eventually(() => issue.answers).toContain("Orphan.");

  await db.lease.deleteMany({ where: { queue: "unserved" } });
  await db.runner.updateMany({ data: { seenAt: new Date() } });
  await eventually(open).toEqual([]);
  startRounds(heddle, { patienceMs: 300, retryMs: 60_000, redisUrl: `redis://127.0.0.1:${await findFreePort()}` });
  await until(() => db.alert.findFirst({ where: { key: "redis", evidence: { contains: "ECONNREFUSED" } } }));
});

test("a server that is only late, as after its machine has slept, is not restarted", async () => {
  const heddle = await startWithAdmin();
  const { db } = heddle;
  const [restarted, beat] = [[], (ms) => createHeartbeat(db.write, "server on far", ["web"], ms).beat()];
  let looks = 0;
  async function sql(text, ...values) {
    if (text[0].includes('AS "isAlive"')) await beat(++looks === 3 || looks > 6 ? -1 : 60_000);
    return db.write(text, ...values);
  }
  startRounds(heddle, { patienceMs: 100 }, { sql, restart: () => restarted.push(looks) > 0 });
  await until(() => restarted.length > 0);
  expect(restarted[0]).toBeGreaterThan(7);
});

test("admins are paged when the database takes the watchdog's heartbeat and fails its checks", async () => {
  const hook = await startWebhook();
  const heddle = await startWithAdmin();
  const rename = (from, to) => heddle.db.$executeRawUnsafe(`ALTER TABLE "${from}" RENAME TO "${to}"`);
  await rename("Watch", "Gone");
  startRounds(heddle, { patienceMs: 2000, webhookUrl: hook.env.HEDDLE_ALERT_WEBHOOK_URL });
  await eventually(() => hook.posts).toMatchObject([{ key: "database", body: expect.stringContaining("Watch") }]);
  await rename("Gone", "Watch");
  await eventually(() => hook.posts.map(({ key, state }) => `${key} ${state}`)).toEqual([
    "database open",
    "database closed",
  ]);
});

test("a Bulletin sums up a day once, and a day of chatter has none", async () => {
  const { services, github, dm, api, idle } = await startWithAdmin();
  const send = (atMs) => sendBulletin(services, services.store, atMs);
  const issue = await github.repo().issue();
  await issue.comment("Only chatter.");
  await idle();
  await send(Date.now() % DAY_MS);
  expect((await api("GET /bulletins")).bulletins).toEqual([]);

  await issue.comment("@heddle hello");
  await eventually(() => issue.answers).toHaveLength(1);
  await idle();
  const now = Date.now();
  expect([await send(now % DAY_MS), await send(now % DAY_MS)]).toEqual(Array(2).fill(new Date(now + DAY_MS)));
  expect((await api("GET /bulletins")).bulletins).toMatchObject([
    { figures: { load: { turns: 1, replies: 1 }, spend: { calls: 1 }, failures: { modelCalls: 0 } } },
  ]);
  await eventually(() => dm.answers).toEqual([
    expect.stringMatching(/^Bulletin.*Load: \d Events, 1 Turn, 1 sent message.*Spend/s),
  ]);
});
