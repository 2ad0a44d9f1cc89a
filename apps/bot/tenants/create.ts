import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import pg from "pg";
import { readEnvFile } from "../../../core/config/env-file.ts";
import { ensureSecret } from "../../../core/config/secret.ts";
import { SettingError } from "../../../core/config/settings.ts";
import { envFileOf, localOrigin, TENANT_NAME, tenantsFolder } from "../../../core/config/tenants.ts";
import { Connection, LONG_LIMITS } from "../../../core/database/connection.ts";
import { migrate } from "../../../core/database/migrate.ts";
import { askRedis } from "../../../core/queues/ask-redis.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { readSettings } from "../settings.ts";
import { listTenants } from "./enter.ts";

export type Wanted = { postgres: string; redis?: string; port?: string; publicUrl?: string; admins?: string };

const FIRST_PORT = 3001;

const FLAGS: Record<string, string> = {
  DATABASE_URL: "--postgres",
  REDIS_URL: "--redis",
  PORT: "--port",
  HEDDLE_PUBLIC_URL: "--public-url",
  HEDDLE_ADMINS: "--admins",
};

/** Makes its folder, secret, database and role. Where it fails, it takes back what it has made. */
export async function createTenant(name: string, wanted: Wanted) {
  if (!TENANT_NAME.test(name))
    throw new Refusal(
      "invalid",
      "A tenant's name has up to 24 lower-case letters, digits and hyphens, and begins with a letter.",
    );
  const file = envFileOf(name);
  const folder = dirname(file);
  if (listTenants().includes(name)) throw new Refusal("conflict", `There is already a tenant ${name}, in ${folder}.`);
  const given = await settingsFor(name, join(folder, "data"), wanted);
  const database = `heddle_${name.replaceAll("-", "_")}`;
  const password = randomBytes(24).toString("hex");
  const databaseUrl = urlFor(wanted.postgres, database, password);

  const admin = new Connection({ connectionString: wanted.postgres, limits: LONG_LIMITS });
  await admin.connect().catch(({ message, code }: NodeJS.ErrnoException) => {
    throw new SettingError(`--postgres gives no connection (${message || code}). PGPASSWORD may hold its password.`);
  });
  const undo: (() => unknown)[] = [];
  try {
    mkdirSync(tenantsFolder(), { recursive: true, mode: 0o755 });
    mkdirSync(folder, { mode: 0o700 });
    undo.push(() => rmSync(folder, { recursive: true }));
    await admin.query(`CREATE ROLE ${database} LOGIN PASSWORD '${password}'`);
    undo.push(() => admin.query(`DROP ROLE ${database}`));
    // Short of a superuser, only a member of a role may give it a database.
    await admin.query(`GRANT ${database} TO CURRENT_USER`);
    await admin.query(`CREATE DATABASE ${database} OWNER ${database} TEMPLATE template0 ENCODING 'UTF8'`);
    undo.push(() => admin.query(`DROP DATABASE ${database} WITH (FORCE)`));
    await admin.query(`REVOKE ALL ON DATABASE ${database} FROM PUBLIC`);
    await migrate(databaseUrl);
    ensureSecret(given);
    const values = {
      HEDDLE_TENANT: name,
      HEDDLE_HOME: given.home,
      PORT: given.port,
      DATABASE_URL: databaseUrl,
      REDIS_URL: given.redisUrl,
      HEDDLE_PUBLIC_URL: given.publicUrl,
      HEDDLE_ADMINS: given.admins.join(),
    };
    const lines = Object.entries(values).flatMap(([setting, value]) => (value ? `${setting}="${value}"\n` : []));
    writeFileSync(file, lines.join(""), { mode: 0o600, flush: true });
  } catch (error) {
    for (const step of undo.reverse()) await step();
    throw new SettingError(`Nothing was made. ${explain(error as Error, database)}`);
  } finally {
    await admin.end();
  }
  const url = given.publicUrl ?? localOrigin(`http://localhost:${given.port}`, name);
  return { name, settings: file, home: given.home, database, port: given.port, url };
}

/** As a start would read them, with a port and a host that no other tenant has. */
async function settingsFor(name: string, home: string, { postgres, redis, port, publicUrl, admins }: Wanted) {
  const others = listTenants().map((each) => ({ each, env: readEnvFile(envFileOf(each)) }));
  const holderOf = (has: (env: Record<string, string>) => boolean) => others.find(({ env }) => has(env))?.each;
  let free = FIRST_PORT;
  while (!port && (holderOf(({ PORT }) => Number(PORT) === free) || !(await isFree(free)))) free++;

  const env = { DATABASE_URL: postgres, REDIS_URL: redis, HEDDLE_PUBLIC_URL: publicUrl, HEDDLE_ADMINS: admins };
  const given = inFlags(() => readSettings({ ...env, PORT: port ?? String(free), HEDDLE_HOME: home }));
  if (given.port === 0) throw new SettingError("--port must not be 0. Leave it out to have a free one chosen.");
  const samePort = holderOf(({ PORT }) => Number(PORT) === given.port);
  if (samePort) throw new Refusal("conflict", `The tenant ${samePort} has the port ${given.port}. Choose another.`);
  const hostOf = (url = "") => URL.parse(url)?.hostname;
  const sameHost = publicUrl && holderOf((other) => hostOf(other.HEDDLE_PUBLIC_URL) === hostOf(given.publicUrl));
  if (sameHost) {
    const why = "Browsers would send each the other's cookies, whatever the port";
    throw new Refusal("conflict", `The tenant ${sameHost} has that host. ${why}. Use one such as ${name}.example.com.`);
  }
  if (given.redisUrl)
    await askRedis(given.redisUrl).catch(({ message }: Error) => {
      throw new SettingError(`--redis gives no connection (${message}).`);
    });
  return given;
}

function inFlags<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new SettingError((error as Error).message.replace(/^\w+/gm, (setting) => FLAGS[setting] ?? setting));
  }
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, "127.0.0.1");
  return once(server, "listening").then(
    () => once(server.close(), "close").then(() => true),
    () => false,
  );
}

/** The same server and options, with nothing of the operator's login. */
function urlFor(postgres: string, name: string, password: string): string {
  const url = new URL(postgres.replace(/(\/\/|@)\//, "$1localhost/"));
  for (const each of ["user", "password", "dbname"]) url.searchParams.delete(each);
  return Object.assign(url, { username: name, password, pathname: `/${name}` }).href;
}

function explain(error: Error, database: string): string {
  if (error instanceof SettingError)
    return `The role ${database} could not get in: pg_hba.conf must take its password at that address. ${error.message}`;
  if (!(error instanceof pg.DatabaseError)) return `${error.message}. HEDDLE_TENANTS can name another folder.`;
  if (error.code === "42501") return `The role in --postgres needs CREATEROLE and CREATEDB (${error.message}).`;
  return `PostgreSQL says: ${error.message}.`;
}
