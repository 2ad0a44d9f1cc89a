import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "dotenv";
import { Redis } from "ioredis";
import { expect, inject, onTestFinished, test } from "vitest";
import { packagePath } from "../../core/package-path.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { go, openConsole } from "../console/browser.ts";
import { clientOf, commandOf } from "../support/api.ts";
import { findFreePort } from "../support/free-port.ts";
import { startModel } from "../support/model.ts";
import { createFolder, startProduct } from "../support/product.ts";
import { startRunner } from "../support/runner.ts";
import { createRedis, query } from "../support/servers.ts";

await ensureBuild();

const OPERATORS_TOKEN = "the-token-of-the-operators-own-heddle";

/** An operator who is no superuser, and whose shell holds the settings of a Heddle of their own. */
async function startOperator(rights = "CREATEDB CREATEROLE") {
  const server = inject("postgresUrl");
  const id = randomBytes(4).toString("hex");
  await query(server, `CREATE ROLE operator_${id} LOGIN ${rights}`);
  const named = async (column, table) =>
    (await query(server, `SELECT ${column} AS name FROM ${table} WHERE ${column} LIKE '%${id}' ORDER BY 1`)).map(
      ({ name }) => name,
    );
  onTestFinished(async () => {
    for (const name of await named("datname", "pg_database")) await query(server, `DROP DATABASE ${name} WITH (FORCE)`);
    for (const name of await named("rolname", "pg_roles")) await query(server, `DROP ROLE ${name}`);
  });
  const env = { HEDDLE_TENANTS: createFolder(), HEDDLE_API_TOKEN: OPERATORS_TOKEN, DATABASE_URL: server };
  const heddle = commandOf(env);
  const postgres = server.replace("//heddle@", `//operator_${id}@`);
  const create = (name, more = "") => heddle(`tenant create ${name} --postgres ${postgres} ${more}`.trim());
  return { id, env, heddle, create, roles: () => named("rolname", "pg_roles") };
}

test("two tenants run side by side, and nothing of one's reaches the other", { timeout: 600_000 }, async () => {
  const [{ id, env, heddle, create }, redisUrl] = await Promise.all([startOperator(), createRedis()]);
  const main = packagePath("dist/apps/bot/main.js");

  async function startTenant(team) {
    const [name, model] = [`${team}-${id}`, await startModel()];
    const made = await create(name, `--redis ${redisUrl} --port ${await findFreePort()}`);
    expect(made).toMatchObject({ code: 0, out: expect.stringContaining(`heddle --tenant ${name} start`) });
    const file = join(env.HEDDLE_TENANTS, name, ".env");
    expect(statSync(file).mode & 0o777).toBe(0o600);
    writeFileSync(
      file,
      Object.entries(model.env)
        .map((pair) => `${pair.join("=")}\n`)
        .join(""),
      { flag: "a" },
    );
    model.script = () => `This is ${team}.`;
    const product = startProduct(env, { command: [process.execPath, main, "--tenant", name, "start"] });
    const run = (words) => heddle(`--tenant ${name} ${words}`);
    const json = async (words) => JSON.parse((await run(`${words} --json`)).out);
    const [url, { token }] = await Promise.all([product.ready(), json("token create script")]);
    return { team, name, url, token, model, run, json, settings: parse(readFileSync(file)) };
  }
  const [acme, zeta] = await Promise.all([startTenant("acme"), startTenant("zeta")]);
  const pairs = [
    [acme, zeta],
    [zeta, acme],
  ];

  for (const [own, other] of pairs) {
    const answered = await clientOf(own.url, own.token).ask(`A secret of ${own.team}`);
    expect(JSON.stringify(answered)).toContain(`This is ${own.team}.`);
    for (const token of [own.token, OPERATORS_TOKEN])
      expect((await clientOf(other.url, token)("GET /sessions")).status).toBe(401);
    const elsewhere = own.settings.DATABASE_URL.replace(/\w+$/, other.settings.DATABASE_URL.split("/").at(-1));
    await expect(query(elsewhere, "SELECT 1")).rejects.toThrow("permission denied for database");
  }
  expect([acme.model.calls.length, zeta.model.calls.length]).toEqual([1, 1]);

  const redis = new Redis(redisUrl);
  const keys = await redis.keys("*").finally(() => redis.disconnect());
  expect([...new Set(keys.map((key) => key.split(":")[0]))].sort()).toEqual([
    `heddle-${acme.name}`,
    `heddle-${zeta.name}`,
  ]);

  const { token } = await acme.json("runner add builder --repo *");
  await startRunner(acme, { token });
  const HOME = createFolder();
  const stray = commandOf({ ...env, HOME, HEDDLE_RUNNER_TOKEN: token });
  expect(await stray(`--tenant ${zeta.name} runner --url ${zeta.url}`)).toMatchObject({
    code: 1,
    err: expect.stringContaining("token"),
  });
  expect(readdirSync(HOME)).toEqual([`.heddle-${zeta.name}-runner`]);
  expect((await zeta.run("runner list")).out).not.toContain("builder");

  const page = await openConsole(acme, "/sign-in", { as: null });
  const homes = [];
  for (const tenant of [acme, zeta]) {
    await go(page, (await tenant.json("login")).link);
    await page.getByRole("button", { name: /^Sign in/ }).click();
    await page.getByRole("navigation", { name: "Main" }).waitFor();
    homes.push(new URL(page.url()).origin);
  }
  const passes = async (url) => (await page.context().cookies(url)).filter(({ name }) => name.endsWith(".pass"));
  const [[acmes, ...more], zetas] = await Promise.all(homes.map(passes));
  expect([acmes.name, more, zetas.length]).toEqual([`heddle-${acme.name}.pass`, [], 1]);
  const statusAt = async ({ url }, name) =>
    (await fetch(`${url}/memory`, { headers: { cookie: `${name}=${acmes.value}` }, redirect: "manual" })).status;
  const statuses = [statusAt(acme, acmes.name), statusAt(zeta, acmes.name), statusAt(zeta, zetas[0].name)];
  expect(await Promise.all(statuses)).toEqual([200, 303, 303]);

  const { file } = await acme.json("backup");
  const saved = gunzipSync(readFileSync(join(heddle.cwd, file))).toString();
  expect([file.startsWith(`heddle-${acme.name}-`), saved.includes("secret of acme"), saved.includes("zeta")]).toEqual([
    true,
    true,
    false,
  ]);
  expect(await zeta.run(`restore ${file} --replace`)).toMatchObject({
    code: 1,
    err: expect.stringContaining(`is a backup of the tenant ${acme.name}`),
  });
});

test("a tenant that would clash is refused, and one that fails leaves nothing behind", {
  timeout: 600_000,
}, async () => {
  const [{ id, env, heddle, create }, weak] = await Promise.all([startOperator(), startOperator("CREATEROLE")]);
  const name = `acme-${id}`;
  await create(name, "--port 4001 --public-url https://heddle.example.com");
  const refusals = await Promise.all([
    create(name),
    create("Acme_Inc"),
    create("zeta", "--port 4001"),
    create("zeta", "--port many"),
    create("zeta", "--public-url https://heddle.example.com:8443"),
    heddle("--tenant zeta doctor"),
    weak.create(`acme-${weak.id}`),
  ]);
  expect(refusals.map(({ code, err }) => `${code} ${err}`)).toEqual(
    [
      "There is already a tenant",
      "A tenant's name has",
      "has the port 4001",
      "--port must be a number",
      "the other's cookies",
      `no tenant "zeta". It has: ${name}`,
      "needs CREATEROLE and CREATEDB",
    ].map((words) => expect.stringMatching(new RegExp(`^1 .*${words}`))),
  );
  expect([readdirSync(env.HEDDLE_TENANTS), readdirSync(weak.env.HEDDLE_TENANTS)]).toEqual([[name], []]);
  expect(await weak.roles()).toEqual([`operator_${weak.id}`]);
});
