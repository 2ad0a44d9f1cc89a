import type { Environment } from "../../../core/config/parse-settings.ts";
import type { Settings } from "../../../core/config/settings.ts";
import { migrate } from "../../../core/database/migrate.ts";
import { keepRunning } from "./keep-running.ts";
import { localRunner } from "./local-runner.ts";
import { lockHome } from "./lock-home.ts";
import { databaseUrlOf } from "./postgres/address.ts";
import { startPostgres } from "./postgres/start-postgres.ts";
import { startServer } from "./start-server.ts";

/** Runs the database, the server and its Runner until `signal`, and settles only when all are gone. */
export async function supervise(settings: Settings, env: Environment, signal: AbortSignal): Promise<void> {
  const databaseUrl = databaseUrlOf(settings);
  const serve = async (signal: AbortSignal) => {
    await migrate(databaseUrl);
    const runner = localRunner(settings.home, env);
    const start = () => startServer({ ...env, DATABASE_URL: databaseUrl }, (server) => runner.ensure(server));
    await keepRunning({ name: "The server", start, signal }).finally(runner.stop);
  };

  const unlock = await lockHome(settings.home);
  try {
    await (settings.databaseUrl ? serve(signal) : withPostgres(settings.home, signal, serve));
  } catch (error) {
    // A stop in mid-start fails whichever step it interrupts.
    if (!signal.aborted) throw error;
  } finally {
    unlock();
  }
  console.log("Heddle has stopped.");
}

/** The database outlasts `work`, and is even restarted under it after `signal`, since draining writes to it. */
async function withPostgres(home: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<void>) {
  const start = (signal: AbortSignal) => startPostgres(home, { signal, say: console.error });
  const first = await start(signal);
  const over = new AbortController();
  const outcomes = await Promise.allSettled(
    [
      keepRunning({ name: "PostgreSQL", first, start: () => start(over.signal), signal: over.signal }),
      work(AbortSignal.any([signal, over.signal])),
    ].map((part) => part.finally(() => over.abort())),
  );
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}
