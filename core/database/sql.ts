import { Pool, QUICK_LIMITS } from "./connection.ts";
import type { Statements } from "./statements.ts";
import { storable } from "./storable.ts";

/** Runs one statement. The server gives its `db.write`, and the watchdog, which must stay small, this one. */
export type Sql = Statements["write"];

/** One connection, made again when it is lost. A database that hangs fails as one that is down does. */
export function connectSql(connectionString: string): Sql {
  const pool = new Pool({ connectionString, max: 1, idleTimeoutMillis: 0, limits: QUICK_LIMITS });
  return async <Row>(strings: TemplateStringsArray, ...values: unknown[]) => {
    const text = strings.reduce((before, part, index) => `${before}$${index}${part}`);
    return (await pool.query(text, storable(values))).rows as Row[];
  };
}
