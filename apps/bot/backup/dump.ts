import pg from "pg";
import copy from "pg-copy-streams";
import { checkedLedger, type Migration } from "../../../core/database/migrate.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { about } from "../about.ts";
import { listTables, SESSION_SETTINGS } from "./catalogue.ts";
import { FORMAT, type Head, lineOf } from "./format.ts";

export type Tally = { tables: number; rows: number };

export type Progress = (table: string) => void;

/** Opens one snapshot of the database. Its `lines` hold that moment, whatever is written meanwhile. */
export async function openDump(client: pg.Client, migrations: Migration[], progress: Progress) {
  await client.query(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${SESSION_SETTINGS}`);
  const takenAt = new Date().toISOString();
  const applied = await checkedLedger(client, migrations);
  if (applied.length === 0) throw new Refusal("not_found", "The database holds none of Heddle's data to back up.");
  const { tables, others } = await listTables(client, migrations);
  // Holds off a migration, and no other write.
  await client.query(`LOCK ${tables.map(({ sql }) => sql).join()} IN ACCESS SHARE MODE`);
  const tally: Tally = { tables: tables.length, rows: 0 };

  async function* lines(whose: Pick<Head, "secretKey" | "secretPrint" | "tenant">): AsyncGenerator<string> {
    yield lineOf({ heddleBackup: FORMAT, version: about.version, takenAt, migrations: applied, ...whose });
    for (const { name, sql } of tables) {
      progress(name);
      const columns = await columnsOf(client, sql);
      yield lineOf({ table: name, columns });
      const stream = client.query(copy.to(`COPY ${sql} (${columns.map(pg.escapeIdentifier).join()}) TO STDOUT`));
      for await (const rows of stream.setEncoding("utf8")) yield lineOf({ rows: rows as string });
      tally.rows += stream.rowCount;
    }
    yield lineOf({ end: { rows: tally.rows, sequences: await readSequences(client) } });
  }
  return { takenAt, lines, tally, leftOut: others.map(({ name }) => name) };
}

async function columnsOf(client: pg.Client, table: string): Promise<string[]> {
  const { rows } = await client.query<{ attname: string }>(
    `SELECT attname FROM pg_attribute
     WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum`,
    [table],
  );
  return rows.map(({ attname }) => attname);
}

/** Sequences know no snapshot. Read last, they are past every row that was copied. */
async function readSequences(client: pg.Client): Promise<Record<string, string>> {
  const { rows } = await client.query<{ name: string; value: string }>(`
    SELECT sequencename AS name, last_value AS value FROM pg_sequences
    WHERE schemaname = current_schema() AND last_value IS NOT NULL`);
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}
