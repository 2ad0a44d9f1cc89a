import pg from "pg";
import { SettingError } from "../config/settings.ts";
import { machineFaultOf } from "../errors/machine.ts";
import type { Log } from "../logs/log.ts";
import { Connection, EVERYDAY, Pool, QUICK_LIMITS } from "./connection.ts";
import { withConnection } from "./migrate.ts";
import { createPrisma, type Models, modelsOn } from "./models.ts";
import { corked, run, type Statements, statementsOn } from "./statements.ts";

/** The database, in or out of a transaction. */
export type Db = Models & Statements;

export type Client = Db & {
  $transaction<Result>(work: (db: Db) => Promise<Result>): Promise<Result>;
  /** Runs SQL that may take hours, such as the building of an index, on a connection of its own. */
  $unhurried(text: string): Promise<unknown>;
  /** For a heartbeat: on a connection of its own, so that it never waits behind work. */
  $aside: Statements["write"];
  /** Names the one who hears of each fault of the store that any statement meets. */
  $onFault(listener: (error: Error) => void): void;
  $disconnect(): Promise<void>;
};

/**
 * A process that freezes in mid-transaction must not keep its locks for longer than its leases,
 * and those that wait for a lock which is never let go must not use up the pool.
 */
const OPTIONS = "-c timezone=UTC -c idle_in_transaction_session_timeout=8s -c lock_timeout=15s";
const PROTOCOL_VIOLATION = "08P01";

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, BigInt);

export function connect(databaseUrl: string, log: Log): Client {
  const pool = new Pool({
    connectionString: databaseUrl,
    max: 10,
    limits: EVERYDAY,
    // Long enough that a quiet server keeps the statements that it has prepared.
    idleTimeoutMillis: 300_000,
    pipeline: true,
    types,
    options: OPTIONS,
  });
  pool.on("connect", (connection) => connection.on("error", (err) => log.warn({ err }, "Lost a database connection")));
  const aside = new Pool({ connectionString: databaseUrl, max: 1, idleTimeoutMillis: 300_000, limits: QUICK_LIMITS });
  const prisma = createPrisma(pool);

  async function $transaction<Result>(work: (db: Db) => Promise<Result>): Promise<Result> {
    const connection = await pool.connect();
    let end = () => {};
    let isOver = false;
    /** Every statement after the first that fails can only say that the transaction is lost. */
    let fault: unknown;

    function open(): pg.PoolClient {
      if (isOver) throw new Error("This transaction is over");
      return connection;
    }

    function write<Row>(text: TemplateStringsArray, ...values: unknown[]): Promise<Row[]> {
      const rows = run<Row>(open(), text, values);
      rows.catch((error: unknown) => (fault ??= error));
      return rows;
    }

    const statements: Statements = { read: write, write, send: async (...statement) => void write(...statement) };
    const models = modelsOn(prisma, open, new Promise((resolve) => (end = resolve)));
    try {
      // Never prepared: were that to fail, all that is on its way behind it would commit alone.
      corked(connection)
        .query("BEGIN")
        .catch((error: unknown) => (fault ??= error));
      const result = await work(Object.setPrototypeOf(statements, models) as Db);
      isOver = true;
      const { command } = await connection.query("COMMIT");
      if (command !== "COMMIT") throw new Error("A statement failed, so its transaction was rolled back");
      return result;
    } catch (error) {
      isOver = true;
      if (machineFaultOf(error)) fault ??= error;
      await connection.query("ROLLBACK").catch((lost: unknown) => (fault ??= lost));
      throw (connection as unknown as Connection).loss ?? fault ?? error;
    } finally {
      end();
      connection.release(fault !== undefined);
    }
  }

  async function $disconnect(): Promise<void> {
    await prisma.$disconnect();
    if (!pool.ending) await Promise.all([pool.end(), aside.end()]);
  }

  const $onFault = (listener: (error: Error) => void) => {
    for (const each of [pool, aside]) each.removeAllListeners("fault").addListener("fault", listener);
  };
  const $unhurried = (text: string) => withConnection(databaseUrl, (client) => client.query(text));
  const $aside = statementsOn(aside).write;
  const own = { ...statementsOn(pool), $transaction, $unhurried, $aside, $onFault, $disconnect };
  return Object.setPrototypeOf(own, prisma) as Client;
}

/** A pooler refuses a connection's options or drops them, and mixes up the statements that processes have prepared. */
export async function refusePooler(connectionString: string): Promise<void> {
  const client = new Connection({ connectionString, options: OPTIONS, limits: QUICK_LIMITS });
  try {
    await client.connect();
    const kept = await client.query("SELECT WHERE current_setting('idle_in_transaction_session_timeout') = '8s'");
    if (kept.rowCount === 1) return;
  } catch (error) {
    if (!(error instanceof pg.DatabaseError && error.code === PROTOCOL_VIOLATION)) throw error;
  } finally {
    await client.end();
  }
  throw new SettingError(
    "DATABASE_URL gives connections without Heddle's own settings. " +
      "Point it at PostgreSQL itself, not at a pooler such as PgBouncer, and leave `options` out of it.",
  );
}
