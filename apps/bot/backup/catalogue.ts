import type pg from "pg";
import { LEDGER_TABLE, type Migration } from "../../../core/database/migrate.ts";

/** Long work must outlast a server's limits, and values must be written the same way whatever its settings. */
export const SESSION_SETTINGS = `
  SET LOCAL statement_timeout = 0;
  SET LOCAL idle_in_transaction_session_timeout = 0;
  SET LOCAL datestyle = ISO;
  SET LOCAL intervalstyle = postgres;
  SET LOCAL extra_float_digits = 3;
  SET LOCAL row_security = off`;

type Kind = "TABLE" | "VIEW" | "SEQUENCE" | "TYPE" | "FUNCTION";

/** `sql` is its name as a statement takes it. */
type Thing = { kind: Kind; name: string; sql: string };

/**
 * What the database's schema holds, parted into Heddle's and others'. A thing is Heddle's if a migration names it,
 * so a new table needs no word here, and a neighbour's is neither copied nor dropped.
 */
export async function listTables(client: pg.Client, migrations: Migration[]) {
  const { rows } = await client.query<Thing>(`
    SELECT kind, name, sql FROM (
      SELECT CASE relkind WHEN 'r' THEN 'TABLE' WHEN 'v' THEN 'VIEW' ELSE 'SEQUENCE' END, relname, oid::regclass::text,
        relnamespace FROM pg_class WHERE relkind IN ('r', 'v', 'S')
      UNION ALL SELECT 'TYPE', typname, oid::regtype::text, typnamespace FROM pg_type WHERE typtype = 'e'
      UNION ALL SELECT 'FUNCTION', proname, oid::regprocedure::text, pronamespace FROM pg_proc WHERE prokind = 'f'
    ) AS thing (kind, name, sql, schema)
    WHERE schema = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) AND name <> '${LEDGER_TABLE}'
    ORDER BY name`);
  const naming = /\b(?:(?:TABLE|VIEW|SEQUENCE|TYPE|FUNCTION)(?: IF NOT EXISTS)?|RENAME TO)\s+"?(\w+)/gi;
  const named = new Set(migrations.flatMap(({ sql }) => [...sql.matchAll(naming)].map(([, name]) => name)));
  const own = rows.filter(({ name }) => named.has(name));
  const isTable = ({ kind }: Thing) => kind === "TABLE";
  return { own, tables: own.filter(isTable), others: rows.filter((thing) => isTable(thing) && !own.includes(thing)) };
}
