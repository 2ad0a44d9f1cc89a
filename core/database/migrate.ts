import { readdir, readFile } from "node:fs/promises";
import type pg from "pg";
import { SettingError } from "../config/settings.ts";
import { packagePath } from "../package-path.ts";
import { Connection, LONG_LIMITS } from "./connection.ts";

export const LEDGER_TABLE = "_heddle_migrations";

export type Migration = { name: string; sql: string };

/** Applies the migrations that the database lacks. Any number of processes may do so at once. */
export async function migrate(databaseUrl: string, folder?: string): Promise<void> {
  const migrations = await readMigrations(folder);
  await withConnection(databaseUrl, async (client) => {
    const applied = await checkedLedger(client, migrations);
    for (const migration of migrations.filter(({ name }) => !applied.includes(name))) {
      await client.query("BEGIN");
      await ensureApplied(client, migration);
      await client.query("COMMIT");
    }
  });
}

/** Oldest first. */
export async function readMigrations(folder = packagePath("prisma/migrations")): Promise<Migration[]> {
  const names = (await readdir(folder)).filter((name) => /^\d+_/.test(name)).sort();
  const read = async (name: string) => ({ name, sql: await readFile(`${folder}/${name}/migration.sql`, "utf8") });
  return Promise.all(names.map(read));
}

/** On a connection of its own, whose end rolls back whatever `work` has not committed. */
export async function withConnection<Result>(databaseUrl: string, work: (client: pg.Client) => Promise<Result>) {
  const client = new Connection({ connectionString: databaseUrl, limits: LONG_LIMITS });
  await client.connect().catch(({ message, code }: NodeJS.ErrnoException) => {
    throw new SettingError(
      `DATABASE_URL gives no connection (${message || code}). Check the URL and that its server is running.`,
    );
  });
  try {
    await refuseOtherEncodings(client);
    return await work(client);
  } finally {
    await client.end();
  }
}

/** The names of the migrations that the database has had. Refuses one that is not among `known`. */
export async function checkedLedger(client: pg.Client, known: Migration[]): Promise<string[]> {
  const applied = await readLedger(client);
  const unknown = applied.find((name) => !known.some((migration) => migration.name === name));
  if (!unknown) return applied;
  throw new SettingError(
    `The database was migrated by a newer Heddle: this one does not know ${unknown}. ` +
      "Upgrade Heddle, or point DATABASE_URL or HEDDLE_HOME at other data.",
  );
}

async function refuseOtherEncodings(client: pg.Client): Promise<void> {
  const { rows } = await client.query<{ server_encoding: string }>("SHOW server_encoding");
  const encoding = rows[0]?.server_encoding;
  if (encoding === "UTF8") return;
  throw new SettingError(
    `DATABASE_URL names a database in ${encoding}, which cannot hold all that people write. ` +
      "Make one with: CREATE DATABASE heddle ENCODING 'UTF8' TEMPLATE template0",
  );
}

export async function readLedger(client: pg.Client): Promise<string[]> {
  const ledger = await client.query("SELECT WHERE to_regclass($1) IS NOT NULL", [LEDGER_TABLE]);
  if (ledger.rowCount === 0) return [];
  const { rows } = await client.query<{ name: string }>(`SELECT name FROM ${LEDGER_TABLE} ORDER BY name`);
  return rows.map(({ name }) => name);
}

/** Call it in a transaction. */
export async function ensureApplied(client: pg.Client, { name, sql }: Migration): Promise<void> {
  try {
    // The lock is the transaction's, not the connection's, so it holds behind a pooler too.
    await client.query(`
      SELECT pg_advisory_xact_lock(hashtext('${LEDGER_TABLE}'));
      CREATE TABLE IF NOT EXISTS ${LEDGER_TABLE} (name text PRIMARY KEY, "appliedAt" timestamptz NOT NULL DEFAULT now())
    `);
    const entry = await client.query(`INSERT INTO ${LEDGER_TABLE} (name) VALUES ($1) ON CONFLICT DO NOTHING`, [name]);
    if (entry.rowCount === 1) await client.query(sql);
  } catch (cause) {
    throw new Error(`Migration ${name} failed: ${(cause as Error).message}`, { cause });
  }
}
