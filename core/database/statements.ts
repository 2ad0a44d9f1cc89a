import pg from "pg";
import { storable } from "./storable.ts";

export type Statement<Result> = (text: TemplateStringsArray, ...values: unknown[]) => Result;

type Query = <Row>(text: TemplateStringsArray, ...values: unknown[]) => Promise<Row[]>;

/**
 * For the fixed SQL that every Event runs, where Prisma would cost several times the query itself.
 * It is prepared once, and what is asked together leaves in one write to the socket. Each must take under 20 s.
 */
export type Statements = {
  /** A short SELECT that takes no lock: it may share its connection. */
  read: Query;
  write: Query;
  /** A write with no result. In a transaction nobody waits for it, and its failure is the transaction's. */
  send: Statement<Promise<unknown>>;
};

/** Reads join a connection only for so long, or one that hangs would hold up all that follow. */
const SHARE_MS = 2000;

const prepared = new WeakMap<TemplateStringsArray, { name: string; text: string }>();
let count = 0;

/** What is asked of it in this tick leaves together. */
export function corked(connection: pg.PoolClient): pg.PoolClient {
  const { stream } = (connection as unknown as pg.Client).connection;
  if (!stream.writableCorked) {
    stream.cork();
    process.nextTick(() => stream.uncork());
  }
  return connection;
}

export async function run<Row>(connection: pg.PoolClient, parts: TemplateStringsArray, values: unknown[]) {
  const statement = prepared.get(parts) ?? {
    name: `heddle${++count}`,
    text: parts.reduce((text, part, index) => `${text}$${index}${part}`),
  };
  prepared.set(parts, statement);
  return (await corked(connection).query({ ...statement, values: storable(values) })).rows as Row[];
}

/** A value for a `json` or `jsonb` parameter. What cannot be stored shows as a `\u` escape, which is rare. */
export function json(value: unknown): string {
  const text = JSON.stringify(value);
  return text.includes("\\u") ? JSON.stringify(storable(value)) : text;
}

export function only<Row>([row]: Row[], id: string): Row {
  if (!row) throw new Error(`There is no ${id}`);
  return row;
}

/** What a statement gave to the SQL function `refuse`, if that is why it failed. */
export const refusalIn = (error: unknown): string | undefined =>
  error instanceof pg.DatabaseError && error.code === "HD000" ? error.message : undefined;

/** A connection on which a statement failed is let go, since a migration may have outdated what it has prepared. */
export function statementsOn(pool: pg.Pool): Statements {
  let shared: { connection: Promise<pg.PoolClient>; users: number; until: number; hasFailed?: true } | undefined;

  async function read<Row>(text: TemplateStringsArray, ...values: unknown[]): Promise<Row[]> {
    if (!shared || shared.until < Date.now())
      shared = { connection: pool.connect(), users: 0, until: Date.now() + SHARE_MS };
    const mine = shared;
    mine.users++;
    try {
      return await run<Row>(await mine.connection, text, values);
    } catch (error) {
      mine.hasFailed = true;
      throw error;
    } finally {
      const isLast = --mine.users === 0;
      if (shared === mine && (isLast || mine.hasFailed)) shared = undefined;
      if (isLast) mine.connection.then((connection) => connection.release(mine.hasFailed)).catch(() => {});
    }
  }

  async function write<Row>(text: TemplateStringsArray, ...values: unknown[]): Promise<Row[]> {
    const connection = await pool.connect();
    const rows = await run<Row>(connection, text, values).catch((error: unknown) => {
      connection.release(true);
      throw error;
    });
    connection.release();
    return rows;
  }

  return { read, write, send: write };
}
