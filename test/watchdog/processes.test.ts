import { beforeAll, expect, onTestFinished, test } from "vitest";
import { storeSettings } from "../../apps/bot/connections/stored.ts";
import { databaseUrlOf } from "../../apps/bot/supervisor/postgres/address.ts";
import { startPostgres } from "../../apps/bot/supervisor/postgres/start-postgres.ts";
import { readSecret } from "../../core/config/secret.ts";
import { connect } from "../../core/database/client.ts";
import { migrate } from "../../core/database/migrate.ts";
import { createLog } from "../../core/logs/log.ts";
import { packagePath } from "../../core/package-path.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { ADMIN_TOKEN, clientOf, commandOf } from "../support/api.ts";
import { startModel } from "../support/model.ts";
import { createFolder, signalAll, startProduct } from "../support/product.ts";
import { createDatabase, query } from "../support/servers.ts";
import { startSlack } from "../support/slack/index.ts";
import { startTelegram } from "../support/telegram/index.ts";
import { startWebhook } from "./setup.ts";

beforeAll(ensureBuild);

const SLOW = { timeout: 600_000 };

const startOnly = (parts, env) =>
  startProduct(env, { command: [process.execPath, packagePath("dist/apps/bot/main.js"), "start", "--only", parts] });

const running = (product, file) => product.processes().filter(({ command }) => command.includes(file));

const countProcesses = async (url) => (await query(url, `SELECT FROM "Health" WHERE kind = 'process'`)).length;

test(
  "admins hear once, from two watchdogs, of a frozen server that is replaced and of a stopped database",
  SLOW,
  async () => {
    const home = createFolder();
    let postgres = await startPostgres(home);
    onTestFinished(() => postgres.stop());
    const [slack, telegram, hook, model] = await Promise.all([
      startSlack(),
      startTelegram(),
      startWebhook(),
      startModel(),
    ]);
    const env = {
      ...slack.env,
      TELEGRAM_API_URL: telegram.url,
      ...hook.env,
      ...model.env,
      HEDDLE_PATIENCE_SECONDS: "3",
      DATABASE_URL: databaseUrlOf({ home }),
      HEDDLE_ADMINS: "slack:U0ADA,telegram:1001",
      HEDDLE_API_TOKEN: ADMIN_TOKEN,
      HEDDLE_SECRET_KEY: "a-secret-that-every-part-of-it-shares",
    };
    // As if Telegram had been connected in the console.
    await migrate(env.DATABASE_URL);
    const client = connect(env.DATABASE_URL, createLog("silent", String));
    const edit = { name: "telegram", values: { TELEGRAM_BOT_TOKEN: telegram.token }, author: "test" };
    await client.$transaction((db) => storeSettings(db, readSecret({ home, secretKey: env.HEDDLE_SECRET_KEY }), edit));
    await client.$disconnect();
    const [inSlack, inTelegram] = [slack.dm(), telegram.dm()];
    /** What each way has told of one fault. */
    const heard = (words) => () =>
      [inSlack.answers, inTelegram.answers, hook.posts.map(({ text }) => text)].map((texts) =>
        texts.filter((text) => text.includes(words)).map((text) => (text.includes("Cleared") ? "cleared" : "open")),
      );
    const everywhere = (...states) => [states, states, states];

    const [web, workers] = [startOnly("web", env), startOnly("workers,watchdog", env)];
    const [url] = await Promise.all([web.ready(), workers.ready()]);
    const apart = startOnly("watchdog", env);
    expect((await clientOf(url, ADMIN_TOKEN).ask("hello")).replies).toMatchObject([{ text: "An answer." }]);
    await expect.poll(() => countProcesses(env.DATABASE_URL)).toBe(4);
    expect(apart.processes().map(({ command }) => /(\w+)\.js/.exec(command)[1])).toEqual(["main", "watchdog"]);

    signalAll(running(workers, "server.js"), "SIGSTOP");
    const lost = "No request is answered";
    await expect.poll(heard(lost)).toEqual(everywhere("open"));
    const { title } = hook.posts.find(({ body }) => body.includes(lost));
    await workers.ready(2);
    await expect.poll(heard(title)).toEqual(everywhere("open", "cleared"));
    expect(await query(env.DATABASE_URL, `SELECT state, actions FROM "Alert" WHERE title = $1`, [title])).toMatchObject(
      [{ state: "closed", actions: [{ text: "Asked its supervisor to start it again." }] }],
    );

    await postgres.stop();
    await expect.poll(heard("cannot use the database")).toEqual(everywhere("open"));
    // One that is restarted meanwhile remembers that it has paged.
    for (const each of [workers, apart]) signalAll(running(each, "watchdog.js"), "SIGKILL");
    for (const each of [workers, apart])
      await expect.poll(() => each.output().split("The watchdog stopped")[1]).toContain("cannot use the database");
    postgres = await startPostgres(home);
    await expect.poll(heard("cannot use the database")).toEqual(everywhere("open", "cleared"));
    expect(web.output()).not.toContain("The server stopped");
    expect(model.calls).toHaveLength(1);
  },
);

test("`heddle alerts` lists an Alert and acknowledges it", async () => {
  const DATABASE_URL = await createDatabase();
  await query(
    DATABASE_URL,
    `INSERT INTO "Alert" (id, key, title, evidence) VALUES ('alr_1', 'disk', 'It is full', '')`,
  );
  const heddle = commandOf({ DATABASE_URL });
  expect(JSON.parse((await heddle("alerts --json")).out)).toMatchObject([{ id: "alr_1", title: "It is full" }]);
  expect((await heddle("alerts acknowledge alr_1")).out).toBe("alr_1 is acknowledged.\n");
  expect((await heddle("alerts")).out).toContain("alr_1  It is full (acknowledged by");
});

test("--only refuses a part that there is not, and one that would share nothing", async () => {
  const [misspelt, lonely] = [startOnly("web,worker", {}), startOnly("workers", {})];
  expect([await misspelt.exited, await lonely.exited]).toEqual([2, 1]);
  expect(misspelt.output()).toContain("Choose from web, workers, watchdog");
  expect(lonely.output()).toMatch(/^--only workers needs DATABASE_URL/);
});
