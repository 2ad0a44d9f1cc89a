import { pipeline } from "node:stream/promises";
import pg from "pg";
import copy from "pg-copy-streams";
import { ensureApplied, LEDGER_TABLE, type Migration } from "../../../core/database/migrate.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { listTables } from "./catalogue.ts";
import type { Progress, Tally } from "./dump.ts";
import type { Entry } from "./format.ts";

type Source = { entries: AsyncGenerator<Entry, void>; migrations: string[] };

/** Puts a backup in the place of Heddle's tables, and migrates it. Call it in a transaction. */
export async function load(client: pg.Client, source: Source, known: Migration[], progress: Progress): Promise<Tally> {
  const { own } = await listTables(client, known);
  const drops = own.map(({ kind, sql }) => `DROP ${kind} IF EXISTS ${sql} CASCADE`);
  await client.query([...drops, `DROP TABLE IF EXISTS ${LEDGER_TABLE}`].join(";"));

  for (const migration of known.filter(({ name }) => source.migrations.includes(name)))
    await ensureApplied(client, migration);
  const tables = (await listTables(client, known)).tables.map(({ sql }) => sql);
  const putBack = await liftRules(client, tables);
  // The backup has its own copy of any row that a migration makes.
  await client.query(`TRUNCATE ${tables.join()}`);
  const tally = await copyRows(client, source.entries, progress);
  progress("indexes");
  await client.query(putBack);

  for (const migration of known) await ensureApplied(client, migration);
  await client.query(`ANALYZE ${(await listTables(client, known)).tables.map(({ sql }) => sql).join()}`);
  return tally;
}

/**
 * Rows come in no useful order and have been through their triggers once, and an index is quicker made at the end.
 * Needs no superuser. Returns the statements that undo it.
 */
async function liftRules(client: pg.Client, tables: string[]): Promise<string> {
  const { rows } = await client.query<{ lift: string; put: string }>(
    `SELECT 1 AS turn, format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS lift,
       format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS put
     FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY ($1::regclass[])
     UNION ALL
     SELECT 2, format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
     FROM pg_index WHERE NOT indisunique AND NOT indisexclusion AND indrelid = ANY ($1::regclass[])
     UNION ALL
     SELECT 3, format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname),
       format('ALTER TABLE %s ENABLE TRIGGER %I', tgrelid::regclass, tgname)
     FROM pg_trigger WHERE NOT tgisinternal AND tgenabled = 'O' AND tgrelid = ANY ($1::regclass[])
     ORDER BY turn`,
    [tables],
  );
  await client.query(rows.map(({ lift }) => lift).join(";"));
  return rows.reduce((later, { put }) => `${put};${later}`, "");
}

async function copyRows(client: pg.Client, entries: Source["entries"], progress: Progress): Promise<Tally> {
  const tally = { tables: 0, rows: 0 };
  let { value: entry } = await entries.next();
  async function* rows() {
    while ((entry = (await entries.next()).value) && "rows" in entry) yield Buffer.from(entry.rows);
  }

  while (entry && "table" in entry) {
    progress(entry.table);
    const columns = entry.columns.map(pg.escapeIdentifier).join();
    const stream = client.query(copy.from(`COPY ${pg.escapeIdentifier(entry.table)} (${columns}) FROM STDIN`));
    await pipeline(rows, stream);
    tally.tables += 1;
    tally.rows += stream.rowCount;
  }
  if (!entry || !("end" in entry) || entry.end.rows !== tally.rows)
    throw new Refusal("invalid", "The backup does not hold all the rows that it counts. Nothing was changed.");
  await client.query(
    "SELECT setval(to_regclass(quote_ident(key)), value::bigint) FROM jsonb_each_text($1) WHERE key = ANY ($2)",
    [entry.end.sequences, await newSequences(client)],
  );
  return tally;
}

/** Those that this transaction has made, and so no neighbour's. */
async function newSequences(client: pg.Client): Promise<string[]> {
  const { rows } = await client.query<{ relname: string }>(
    "SELECT relname FROM pg_class WHERE relkind = 'S' AND xmin = pg_current_xact_id()::xid",
  );
  return rows.map(({ relname }) => relname);
}
