import { accessSync, constants, existsSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type pg from "pg";
import type { Settings } from "../../../core/config/settings.ts";
import { checkedLedger, readMigrations, withConnection } from "../../../core/database/migrate.ts";
import { attempt, type Check, fail, ok, warn } from "../../../core/health/check.ts";
import { askRedis } from "../../../core/queues/ask-redis.ts";
import { hasData, withDatabase } from "../backup/reach.ts";
import { checkReach } from "../supervisor/postgres/account.ts";
import { findBinaries } from "../supervisor/postgres/binaries.ts";
import { FALLBACK_PREFIX } from "../supervisor/postgres/fallback.ts";

const OLDEST_MAJOR = 14;
const MIN_FREE_BYTES = 1e9;
const MAX_SKEW_MS = 2000;

type Facts = { version: string; size: string; isDurable: boolean; mayCreate: boolean; isReadOnly: boolean; now: Date };

/** `whenMigrated` is called while the database is up, if its schema is this Heddle's. */
export async function checkDatabase(
  settings: Settings,
  whenMigrated: (url: string) => Promise<void>,
): Promise<Check[]> {
  const { home, redisUrl } = settings;
  const [postgres, redis] = await Promise.all([
    attempt("postgres", () => (hasData(settings) ? checkPostgres(settings, whenMigrated) : checkFirstStart(home))),
    redisUrl ? attempt("redis", () => checkRedis(redisUrl), "Check REDIS_URL, and that its server is running.") : [],
  ]);
  return [...postgres, ...redis, ...(existsSync(home) ? checkDisk(home) : [])];
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

function checkFirstStart(home: string): Check[] {
  try {
    // The slash makes a file fail.
    accessSync(`${nearestExisting(home)}/`, constants.W_OK);
  } catch (error) {
    const fix = "Set HEDDLE_HOME to a folder that this user can write to.";
    return [fail("postgres", `No database can be made in ${home} (${(error as Error).message}).`, fix)];
  }
  checkReach(home, nearestExisting(dirname(home)));
  return checkBinaries();
}

function checkBinaries(): Check[] {
  // Looking for the fallback makes a copy of it.
  const scratch = mkdtempSync(join(tmpdir(), "heddle-doctor-"));
  try {
    const folder = findBinaries(scratch, { cwd: "/", env: { PATH: process.env.PATH } });
    if (!folder.includes(FALLBACK_PREFIX))
      return [ok("postgres", `The first start will make a database, with ${folder}.`)];
    const detail = "No PostgreSQL is installed, so the first start will use a third party's build.";
    return [warn("postgres", detail, "apt install postgresql, or brew install postgresql@18")];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const checkPostgres = (settings: Settings, whenMigrated: (url: string) => Promise<void>) =>
  withDatabase(settings, (url) =>
    withConnection(url, async (client) => {
      const server = await checkServer(client, settings);
      const schema = await attempt("schema", async () => {
        const known = await readMigrations();
        const lacking = known.length - (await checkedLedger(client, known)).length;
        if (lacking === known.length) return [ok("schema", "It is empty. The first start makes the tables.")];
        if (lacking > 0) {
          const detail = "It is of an older Heddle, so settings that were entered in the console are not checked.";
          return [warn("schema", detail, "Run `heddle backup`, then `heddle start`, which migrates it.")];
        }
        await whenMigrated(url);
        return [ok("schema", "Its tables are up to date.")];
      });
      return [...server, ...schema];
    }),
  );

async function checkServer(client: pg.Client, { databaseUrl }: Settings): Promise<Check[]> {
  const askedAt = Date.now();
  const { rows } = await client.query<Facts>(`
    SELECT split_part(current_setting('server_version'), ' ', 1) AS version, now(),
      pg_size_pretty(pg_database_size(current_database())) AS size,
      current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off' AS "isDurable",
      current_setting('transaction_read_only') = 'on' AS "isReadOnly",
      has_database_privilege(current_database(), 'CREATE') AND has_schema_privilege(current_schema(), 'CREATE')
        AS "mayCreate"`);
  const { version, size, isDurable, isReadOnly, mayCreate, now } = rows[0] as Facts;
  const skewMs = Math.max(askedAt - now.getTime(), now.getTime() - Date.now());
  return [
    Number.parseInt(version, 10) >= OLDEST_MAJOR
      ? ok("postgres", `${databaseUrl ? "Outside" : "Private"} PostgreSQL ${version}, holding ${size}.`)
      : fail("postgres", `PostgreSQL ${version} is too old.`, `Use version ${OLDEST_MAJOR} or later.`),
    isReadOnly && fail("writing", "The database is read-only.", "Point DATABASE_URL at the primary, not at a replica."),
    !mayCreate &&
      fail(
        "rights",
        "Heddle's user may not create tables and schemas there.",
        `ALTER DATABASE ${client.database} OWNER TO ${client.user}`,
      ),
    !isDurable &&
      warn(
        "durability",
        "A commit does not wait for the disk, so a power cut can lose or repeat words.",
        "Set fsync and synchronous_commit to on in postgresql.conf.",
      ),
    skewMs > MAX_SKEW_MS &&
      warn("clock", `Its clock is ${Math.round(skewMs / 1000)} s from this machine's.`, "Turn on NTP on both."),
  ].filter((check) => check !== false);
}

async function checkRedis(url: string): Promise<Check[]> {
  const { version, eviction = "noeviction" } = await askRedis(url);
  if (eviction === "noeviction") return [ok("redis", `Redis ${version} answers.`)];
  const detail = `Redis may evict the queues' keys (${eviction}), which delays work.`;
  return [warn("redis", detail, "Set maxmemory-policy to noeviction.")];
}

function checkDisk(home: string): Check[] {
  const { bavail, bsize } = statfsSync(home);
  if (bavail * bsize >= MIN_FREE_BYTES) return [];
  const detail = `Only ${Math.round((bavail * bsize) / 1e6)} MB is free for ${home}.`;
  return [warn("disk", detail, `Make room. ${join(home, "cache")} can be deleted while Heddle is stopped.`)];
}
