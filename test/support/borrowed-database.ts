/**
 * A new database and new connections cost more than most tests do, so a process lends the same ones from test to test.
 * They come back emptied. A database whose schema a test has changed is dropped.
 */
import { onTestFinished } from "vitest";
import { connect } from "../../core/database/client.ts";
import { createLog } from "../../core/logs/log.ts";
import { openBackend } from "../../core/queues/backend.ts";
import { addDatabase } from "./servers.ts";

const SCHEMA = `SELECT concat(
  (SELECT array_agg((relname, relnatts) ORDER BY oid) FROM pg_class WHERE relnamespace = 'public'::regnamespace),
  (SELECT array_agg(oid ORDER BY oid) FROM pg_constraint),
  (SELECT array_agg((oid, tgenabled) ORDER BY oid) FROM pg_trigger),
  (SELECT array_agg(name ORDER BY name) FROM _heddle_migrations)) AS schema`;

/** Deleting would leave gaps that later rows fill out of order. As a replica, it passes the audit log's guard. */
const EMPTY = `DO $$ BEGIN
  PERFORM pg_terminate_backend(pid, 5000) FROM pg_stat_activity
    WHERE datname = current_database() AND state <> 'idle' AND pid <> pg_backend_pid();
  SET LOCAL session_replication_role = replica;
  EXECUTE coalesce((
    SELECT 'TRUNCATE ' || string_agg(oid::regclass::text, ', ') || ' RESTART IDENTITY CASCADE' FROM pg_class
    WHERE relkind = 'r' AND relnamespace IN ('public'::regnamespace, 'bullmq'::regnamespace)
      AND relname NOT IN ('_heddle_migrations', 'migration') AND pg_relation_size(oid) > 0), 'SELECT');
END $$`;

const log = createLog("silent", String);
const spare = [];

const schemaOf = async (client) => (await client.$queryRawUnsafe(SCHEMA))[0].schema;

async function open() {
  const { url, drop } = await addDatabase();
  const [client, closed] = [connect(url, log), connect(url, log)];
  await closed.$disconnect();
  const backend = await openBackend({ databaseUrl: url }, log);
  let closing;
  const hangUp = () => (closing ??= Promise.all([backend.close(), client.$disconnect()]));
  return { url, drop, client, closed, backend, hangUp, schema: await schemaOf(client) };
}

/** Whether it could be made as new. */
async function reset({ client, schema }) {
  try {
    await client.$executeRawUnsafe(EMPTY);
    return (await schemaOf(client)) === schema;
  } catch {
    return false;
  }
}

/** An empty, migrated database for the length of a test. */
export async function borrowDatabase() {
  const database = spare.pop() ?? (await open());
  const { url, drop, client, closed, backend, hangUp } = database;
  const loans = [];
  onTestFinished(async () => {
    for (const loan of loans) await loan.$disconnect();
    if (await reset(database)) spare.push(database);
    else await hangUp().then(drop);
  });
  return {
    url,
    /** Once disconnected it refuses new work, such as that of a timer which a test has left running. */
    connect() {
      const loan = Object.setPrototypeOf({ $disconnect: async () => void Object.setPrototypeOf(loan, closed) }, client);
      loans.push(loan);
      return loan;
    },
    /** The queues on it, for one server. */
    backend: { ...backend, async close() {} },
    /** Closes the connections themselves, for a test that needs there to be none. */
    hangUp,
  };
}
