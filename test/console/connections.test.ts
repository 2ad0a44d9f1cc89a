import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { addedBy } from "../../apps/bot/connections/catalogue.ts";
import { storeSettings } from "../../apps/bot/connections/stored.ts";
import { originOf } from "../../apps/bot/console/headers.ts";
import { looksPublic } from "../../apps/bot/console/setup/github-app.ts";
import { ensureSecret } from "../../core/config/secret.ts";
import { packagePath } from "../../core/package-path.ts";
import { holderOf } from "../../core/people/passes.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { eventually, startHeddle, startServer } from "../support/heddle.ts";
import { isolated } from "../support/product.ts";
import { startTelegram } from "../support/telegram/index.ts";

await ensureBuild();

const STORED = { OPENAI_BASE_URL: "http://stored/v1", OPENAI_API_KEY: "stored", HEDDLE_STRONG_MODEL: "stored" };

test.each([
  [{ OPENAI_API_KEY: " " }, Object.keys(STORED)],
  [{ HEDDLE_FAST_MODEL: "given" }, []],
  [{ OPENAI_BASE_URL: "http://given/v1" }, ["HEDDLE_STRONG_MODEL"]],
  [{ OPENAI_BASE_URL: STORED.OPENAI_BASE_URL }, ["OPENAI_API_KEY", "HEDDLE_STRONG_MODEL"]],
  [{ OPENAI_API_KEY: "given" }, ["HEDDLE_STRONG_MODEL"]],
  [{ HEDDLE_FAST_API_KEY: "given" }, ["HEDDLE_STRONG_MODEL"]],
])("the environment wins, and no key goes to the other's address: %j", (given, added) => {
  expect(Object.keys(addedBy(given, "model", { ...STORED, HEDDLE_ADMINS: "github:mallory" }))).toEqual(added);
});

test.each([
  [{ host: "localhost:3000" }, "http://localhost:3000"],
  [{ host: "heddle.test" }, "https://heddle.test"],
  [{ host: "10.0.0.5:3000", origin: "https://heddle.test" }, "https://heddle.test"],
  [{ host: "10.0.0.5:3000", "x-forwarded-host": "a.test, b.test", "x-forwarded-proto": "https" }, "https://a.test"],
])("a visitor's origin is read from %j", (headers, origin) => {
  expect(originOf({ headers }, "https://heddle.test")).toBe(origin);
});

test("polling is offered first where the address is not public", () => {
  const hosts = ["localhost:3000", "127.0.0.1", "[::1]", "192.168.1.4", "nas", "nas.local", "heddle.example.com"];
  expect(hosts.filter((host) => looksPublic(`http://${host}`))).toEqual(["heddle.example.com"]);
});

test("commands see stored settings, and one that has gone bad stops no start", { timeout: 600_000 }, async () => {
  const telegram = await startTelegram();
  const { env, db, services, url } = await startHeddle({ TELEGRAM_API_URL: telegram.url });
  const secret = ensureSecret({ home: env.HEDDLE_HOME });
  const store = (TELEGRAM_BOT_TOKEN, base) =>
    services.store.transaction((tx) =>
      storeSettings(tx.db, secret, { name: "telegram", values: { TELEGRAM_BOT_TOKEN }, author: "github:ada", base }),
    );
  async function run(...args) {
    const options = { cwd: env.HEDDLE_HOME, env: { ...isolated(env.HEDDLE_HOME), ...env } };
    return (await promisify(execFile)(process.execPath, [packagePath("dist/apps/bot/main.js"), ...args], options))
      .stdout;
  }

  await store(telegram.token, 0);
  await expect(store("1:other", 0)).rejects.toThrow("github:ada has changed these settings meanwhile");
  await eventually(() => services.channels.has("telegram")).toBe(true);
  const [pairing, login] = await Promise.all([run("pair"), run("login", "ada")]);
  expect(pairing).toContain("https://t.me/");
  expect(login).toContain(`${url}/sign-in#`);
  const key = login.trim().split("#")[1];
  expect(await holderOf(db, "link", key)).toBe("github:ada");
  await run("login", "ada", "--revoke");
  expect(await holderOf(db, "link", key)).toBeUndefined();

  const elsewhere = await startServer(
    { ...env, HEDDLE_SECRET_KEY: "another key, which is long enough too" },
    { parts: [] },
  );
  expect(JSON.stringify(elsewhere.logs)).toContain("saved under another secret key");
  await store("1:revoked", 1);
  const later = await startServer(env, { parts: [] });
  expect(later.services.channels.has("telegram")).toBe(false);
  expect(JSON.stringify(later.logs)).toContain("Telegram does not know this token");
});
