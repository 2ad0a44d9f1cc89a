import { expect, onTestFinished, test, vi } from "vitest";
import { createStore } from "../../core/database/store.ts";
import { createReadiness } from "../../core/health/readiness.ts";
import { createCheckUp } from "../../features/watchdog/check-up.ts";
import { readWatchSettings } from "../../features/watchdog/settings.ts";
import { borrowDatabase } from "../support/borrowed-database.ts";
import { startFirewall } from "../support/firewall.ts";
import { delegating, eventually, startHeddle, until } from "../support/heddle.ts";
import { createRedis } from "../support/servers.ts";
import { startTelegram } from "../support/telegram/index.ts";
import { startWebhook } from "../watchdog/setup.ts";

test("nothing is lost or said twice when a commit's answer never comes, even where nothing can be looked up", async () => {
  const [telegram, database] = await Promise.all([startTelegram(), borrowDatabase()]);
  const [firewall, db] = [await startFirewall(database.url), database.connect()];
  const settings = { ...telegram.env, HEDDLE_ADMINS: "telegram:1001", DATABASE_URL: firewall.url };
  const { model } = await startHeddle(settings, { client: undefined, backend: undefined });
  const commitOf = (words) => firewall.forgetAt(new RegExp(`${words}[^]*COMMIT`), "is done");
  const struck = [commitOf("Is it stored")];
  model.script = async () => {
    await until(async () => (await db.effect.count({ where: { dueAt: { not: null } } })) === 0);
    if (struck.length === 1) struck.push(...["It is stored", '"state":"sending"', '"state":"sent"'].map(commitOf));
    return "It is stored.";
  };
  const dm = telegram.dm();
  dm.say("Is it stored?");
  await until(() => dm.answers.length > 0, 50_000);
  await Promise.all(struck);
  await eventually(() => db.lease.findMany({ where: { queue: { in: ["admission", "router", "delivery"] } } })).toEqual(
    [],
  );
  expect(dm.answers).toEqual(["It is stored."]);
  expect(await db.effect.count({ where: { resent: true } })).toBe(0);
});

test("work that does not move makes a server unready and raises an Alert, and both clear once it does", async () => {
  const [hook, firewall] = [await startWebhook(), await startFirewall(await createRedis())];
  const settings = { ...hook.env, REDIS_URL: firewall.url, HEDDLE_PATIENCE_SECONDS: "2" };
  const { url, github, model } = await startHeddle(settings);
  // A quick answer needs no queue.
  model.script = delegating(() => "An answer.");
  const ready = async () => (await fetch(`${url}/readyz`)).text();
  const issue = await github.repo().issue();
  firewall.isShut = true;
  firewall.forget();
  expect((await issue.comment("@heddle hello")).status).toBe(200);
  await eventually(ready).toBe("Work is not moving (session).\n");
  await eventually(() => hook.posts).toMatchObject([{ state: "open", body: expect.stringContaining("not moving") }]);

  firewall.isShut = false;
  await eventually(() => issue.answers).toEqual(["An answer."]);
  await eventually(ready).toBe("ready\n");
  await eventually(() => hook.posts.map(({ state }) => state)).toEqual(["open", "closed"]);
});

const TIME_OUT = { reason: "The database takes too long", isShortage: false };

test.each([
  ["that nobody takes", () => {}, "Work is not moving (router)"],
  ["that is paused", ({ db }) => db.$executeRaw`INSERT INTO "Pause" (author) VALUES ('ada') ON CONFLICT DO NOTHING`],
  ["that is due later", ({ db }) => db.lease.updateMany({ data: { dueAt: new Date(2 ** 42) } })],
  ["that is for strangers", ({ db }) => db.lease.updateMany({ data: { isBehind: true } })],
  ["behind a slow model", (_, flow) => (flow.running = flow.concurrency)],
  ["in a long queue that moves", (_, flow) => flow.claims++],
  [
    "that is taken and held, again and again",
    ({ troubles }, flow) => (flow.claims++, troubles.hold("router", "a", TIME_OUT)),
    TIME_OUT.reason,
  ],
  [
    "that is held while other work gets done",
    ({ troubles }, flow) => (flow.claims++, (flow.doneAt = Date.now()), troubles.hold("router", "a", TIME_OUT)),
  ],
])("readiness judges work %s", async (_, meanwhile, reason?) => {
  const store = createStore((await borrowDatabase()).connect(), () => {});
  const [whyNot, checkUp] = [createReadiness(store), createCheckUp(store, readWatchSettings({}), true)];
  const flow = store.troubles.flowOf({ queue: "router", concurrency: 2 });
  await store.db.lease.create({ data: { queue: "router", id: "a", dueAt: new Date(0) } });
  const [began, clock] = [Date.now(), vi.spyOn(Date, "now")];
  onTestFinished(() => clock.mockRestore());
  for (const seconds of [0, 5, 10, 15, 20]) {
    clock.mockReturnValue(began + seconds * 1000);
    await meanwhile(store, flow);
    await checkUp();
    if (seconds < 10) expect(await whyNot()).toBeUndefined();
  }
  expect(await whyNot()).toBe(reason);
});
