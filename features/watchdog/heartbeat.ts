import { syncAlerts } from "../../core/alerts/alerts.ts";
import { closeStale } from "../../core/alerts/faults.ts";
import { isDiskFull } from "../../core/errors/machine.ts";
import { createAlertSender, webhookPager } from "../../core/health/alert-news.ts";
import { inBackground, repeat } from "../../core/time.ts";
import type { Server } from "../../workers/feature/server.ts";
import { createCheckUp } from "./check-up.ts";
import { createHeartbeat, listProcesses, processName } from "./processes.ts";
import { isServed, problemsOf, silenceOf, silentOf } from "./rounds/processes.ts";
import { readWatchSettings } from "./settings.ts";
import { Stopwatch } from "./stopwatch.ts";

/** A server's side of the watch: its heartbeat, and an eye on the watchdog. Returns a function that ends it. */
export function startHeartbeat({ services: { store, log, redact }, env, settings: { home }, parts }: Server) {
  const settings = readWatchSettings(env);
  const { patienceMs, roundMs, retryMs, webhookUrl } = settings;
  const sql = store.db.write;
  const heartbeat = createHeartbeat(store.aside, processName("server", home), parts, patienceMs);
  const post = webhookUrl && createAlertSender({ sql, log, redact, retryMs }, "posted", webhookPager(webhookUrl));
  const stopwatch = new Stopwatch(retryMs);
  const checkUp = createCheckUp(store, settings, parts.includes("workers"));

  async function beat(): Promise<void> {
    store.troubles.isDiskFull = await isDiskFull(home);
    await heartbeat.beat(store.troubles.problem);
  }

  async function lookAround(): Promise<void> {
    stopwatch.nextRound();
    const processes = await listProcesses(sql);
    const silent = silentOf(processes, { sql, settings, stopwatch }).filter(({ parts }) => parts.includes("watchdog"));
    if (!isServed(processes, "watchdog"))
      await store.transaction((tx) => syncAlerts(tx, log, ["stalled"], problemsOf(processes)));
    if (!stopwatch.hasLasted("listening", patienceMs)) return;
    // A watchdog that is alive reports the others, and closes these Alerts.
    const faults = isServed(processes, "watchdog") ? [] : silent.map((each) => silenceOf(each, processes));
    if (faults.length > 0) await store.transaction((tx) => syncAlerts(tx, log, [], faults));
    await closeStale(sql);
    if (post) await post();
  }

  const failed = (err: unknown) => log.debug({ err }, "The watch could not reach the database");
  // Apart, so that a slow webhook or statement costs no heartbeat.
  const stop = inBackground((signal) =>
    Promise.all([beat, checkUp, lookAround].map((work) => repeat(roundMs, signal, () => work().catch(failed)))),
  );
  return async (): Promise<void> => {
    await stop();
    await heartbeat.leave().catch((err: unknown) => log.debug({ err }, "The server could not sign off"));
  };
}
