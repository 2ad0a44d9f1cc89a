import { setTimeout as sleep } from "node:timers/promises";
import type { Environment, Settings } from "../../../core/config/settings.ts";
import { migrate } from "../../../core/database/migrate.ts";
import type { Part } from "../../../core/health/health.ts";
import { readWatchSettings } from "../../../features/watchdog/settings.ts";
import { checkSharing } from "./check-sharing.ts";
import { keepRunning } from "./keep-running.ts";
import { localRunner } from "./local-runner.ts";
import { lockHome } from "./lock-home.ts";
import { databaseUrlOf } from "./postgres/address.ts";
import { startPostgres } from "./postgres/start-postgres.ts";
import { startProcess } from "./start-process.ts";

/** The watchdog waits for the server, so as not to slow its start, but not for one that never comes up. */
const HEAD_START_MS = 10_000;

/** Runs the database and these parts until `signal`, and settles only when all are gone. */
export async function supervise(settings: Settings, env: Environment, parts: readonly Part[], signal: AbortSignal) {
  checkSharing(settings, parts);
  const { patienceMs } = readWatchSettings(env);
  const run = (signal: AbortSignal) => runParts(settings, env, parts, patienceMs, signal);
  const unlock = await lockHome(settings.home, "Stop it, or give this one another HEDDLE_HOME.");
  try {
    await (settings.databaseUrl ? run(signal) : withPostgres(settings.home, signal, run));
  } catch (error) {
    // A stop in mid-start fails whichever step it interrupts.
    if (!signal.aborted) throw error;
  } finally {
    unlock();
  }
  console.log("Heddle has stopped.");
}

async function runParts(
  settings: Settings,
  given: Environment,
  parts: readonly Part[],
  patienceMs: number,
  signal: AbortSignal,
) {
  const env = { ...given, DATABASE_URL: databaseUrlOf(settings) };
  const serverParts = parts.filter((part) => part !== "watchdog");
  const firstReady = new AbortController();
  let server: { readyAt: number; kill(): void } | undefined;

  async function serve(signal: AbortSignal): Promise<void> {
    const runner = localRunner(settings.home, env);
    const start = () =>
      startProcess("server", serverParts, env, (message, kill) => {
        if (message.kind === "runner") return runner.ensure(message.server);
        server = { readyAt: Date.now(), kill };
        firstReady.abort();
      });
    await keepRunning({ name: "The server", start, signal }).finally(runner.stop);
  }

  async function watch(signal: AbortSignal): Promise<void> {
    const ready = AbortSignal.any([signal, firstReady.signal]);
    if (serverParts.length > 0) await sleep(HEAD_START_MS, undefined, { signal: ready }).catch(() => {});
    // The silence may be that of a server which has been replaced already.
    const restartServer = () => server && Date.now() - server.readyAt > patienceMs && server.kill();
    const start = () => startProcess("watchdog", serverParts, env, restartServer);
    await keepRunning({ name: "The watchdog", start, signal });
  }

  // A watchdog on its own must start even while the database is down.
  if (serverParts.length > 0) await migrate(env.DATABASE_URL);
  const over = new AbortController();
  const stopping = AbortSignal.any([signal, over.signal]);
  const wanted = [serverParts.length > 0 && serve, parts.includes("watchdog") && watch].filter(
    (part) => part !== false,
  );
  await together(
    wanted.map((part) => part(stopping)),
    over,
  );
}

/** The first to end ends the others. */
async function together(parts: Promise<void>[], over: AbortController): Promise<void> {
  const outcomes = await Promise.allSettled(parts.map((part) => part.finally(() => over.abort())));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

/** The database outlasts `work`, and is even restarted under it after `signal`, since draining writes to it. */
async function withPostgres(home: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<void>) {
  const start = (signal: AbortSignal) => startPostgres(home, { signal, say: console.error });
  const first = await start(signal);
  const over = new AbortController();
  const database = keepRunning({ name: "PostgreSQL", first, start: () => start(over.signal), signal: over.signal });
  await together([database, work(AbortSignal.any([signal, over.signal]))], over);
}
