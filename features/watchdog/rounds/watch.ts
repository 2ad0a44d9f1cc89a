import { isDeepStrictEqual } from "node:util";
import { type Fault, syncFaults } from "../../../core/alerts/faults.ts";
import type { Settings } from "../../../core/config/settings.ts";
import type { Sql } from "../../../core/database/sql.ts";
import { isDiskFull } from "../../../core/errors/machine.ts";
import { createAlertSender, type News, webhookPager } from "../../../core/health/alert-news.ts";
import type { Log } from "../../../core/logs/log.ts";
import type { Redact } from "../../../core/secrets/redact.ts";
import { repeat } from "../../../core/time.ts";
import { createHeartbeat, forgetProcess, listProcesses, type Process, processName } from "../processes.ts";
import type { WatchSettings } from "../settings.ts";
import { Stopwatch } from "../stopwatch.ts";
import { watchOutage } from "./outage.ts";
import { isReplaced, isServed, missingParts, problemsOf, rankOf, silenceOf, silentOf } from "./processes.ts";
import { checkEffects, checkQueues, checkRedis } from "./queues.ts";
import { ensureDue, type Round } from "./round.ts";
import { checkRunners } from "./runners.ts";
import { openSavedState, type Sealed } from "./saved-state.ts";
import { checkSessions } from "./sessions.ts";

type Watchdog = {
  sql: Sql;
  log: Log;
  redact: Redact;
  settings: WatchSettings & Pick<Settings, "home" | "redisUrl" | "admins">;
  /** The Channels through which it can page. It notes their stored settings, and no others. */
  pagesOn: string[];
  /** Gives a function that writes to those of the admins whom it can reach with no server. */
  pagerWith(sealed: Sealed): (admins: string[], news: News) => Promise<void>;
  /** Asks for a silent process to be started again, and says whether it could ask. */
  restart(name: string): boolean;
};

/** Where the workers leave the admins' accounts, which take the policy and pairings to work out. */
export const ADMINS_KEY = "watchdog:admins";

/** Makes a round of checks every few seconds, until `signal`. Any number of watchdogs may do so at once. */
export async function watch(watchdog: Watchdog, signal: AbortSignal): Promise<void> {
  const { sql, log, redact, settings } = watchdog;
  const name = processName("watchdog", settings.home);
  const heartbeat = createHeartbeat(sql, name, ["watchdog"], settings.patienceMs);
  const saved = openSavedState(settings.home, log);
  const { notes } = saved;
  let page = watchdog.pagerWith(notes.sealed);
  const pagers = {
    told: (news: News) => page([...new Set([...settings.admins, ...notes.admins])], news),
    posted: settings.webhookUrl ? webhookPager(settings.webhookUrl) : undefined,
  };
  const courier = { sql, log, redact, retryMs: settings.retryMs };
  const tell = createAlertSender(courier, "told", pagers.told);
  const post = pagers.posted && createAlertSender(courier, "posted", pagers.posted);
  const outage = watchOutage({ sql, log, redact, settings, saved, pagers });
  const stopwatch = new Stopwatch(settings.retryMs);

  async function takeNotes(processes: Process[]): Promise<void> {
    const [admins] = await sql<{ value: string[] }>`SELECT value FROM "ChannelState" WHERE key = ${ADMINS_KEY}`;
    const stored = await sql<{ name: string; text: string }>`
      SELECT name, encode(sealed, 'base64') AS text FROM "StoredSettings" WHERE name = ANY(${watchdog.pagesOn}::text[])`;
    const sealed = Object.fromEntries(stored.map(({ name, text }) => [name, text]));
    if (!isDeepStrictEqual(sealed, notes.sealed)) page = watchdog.pagerWith(sealed);
    Object.assign(notes, { admins: admins?.value ?? [], sealed, rank: rankOf(name, processes) });
    saved.save();
  }

  async function look(): Promise<void> {
    await heartbeat.beat();
    const processes = await listProcesses(sql);
    await takeNotes(processes);
    const problems = problemsOf(processes);
    // A full disk lets some writes through, so a round that works is not yet the end of an outage.
    const isOut = notes.outage && (problems.length > 0 || (await isDiskFull(settings.home)));
    // The servers have timed these themselves.
    const changed = isOut ? [] : await syncFaults(sql, log, ["stalled"], problems);
    const isMoving = await check(watchdog, { sql, settings, stopwatch }, processes);
    if (!isOut) await outage.answered();
    // Workers that are at work tell admins by Effects, which survive a crash and go on record.
    await tell(isMoving ? settings.patienceMs : 0);
    await post?.();
    await ensureDue(sql, "alert", changed);
  }

  await repeat(settings.roundMs, signal, async () => {
    stopwatch.nextRound();
    // A database that takes the heartbeat and fails the checks leaves the watchdog as blind as one that is down.
    await look()
      .catch((error: Error) => outage.failed(error))
      .catch((err: unknown) => log.warn({ err }, "The watchdog could not finish a round"));
  });
  await heartbeat.leave().catch((err: unknown) => log.debug({ err }, "The watchdog could not sign off"));
}

/** Says whether the workers should be moving. */
async function check(watchdog: Watchdog, round: Round, processes: Process[]): Promise<boolean> {
  const { sql, log, settings } = watchdog;
  const { patienceMs, retryMs, redisUrl } = settings;
  const { stopwatch } = round;
  const redis = redisUrl ? await checkRedis(round, redisUrl) : [];
  const isPaused = (await sql`SELECT FROM "Pause"`).length > 0;
  const well = processes.filter(({ problem }) => !problem);
  const isMoving = !isPaused && redis.length === 0 && isServed(well, "workers");
  const missing = missingParts(processes).filter(({ key }) => stopwatch.hasLasted(key, retryMs));
  const faults: Fault[] = [
    ...redis,
    ...missing,
    ...(await checkQueues(round, isMoving)),
    ...(await checkEffects(round)),
  ];
  const kinds = ["redis", "part", "effects"];
  if (isMoving && stopwatch.hasLasted("moving", retryMs)) kinds.push("queues");
  if (isMoving) await checkSessions(round);
  const silent = silentOf(processes, round);

  // Nobody could write a heartbeat while the database was away, and all may have been started just now.
  if (!stopwatch.hasLasted("listening", patienceMs)) return isMoving;
  await ensureDue(sql, "watchdog", isMoving ? ["outside", "bulletin"] : []);
  for (const gone of silent) {
    if (isReplaced(gone, processes)) await forgetProcess(sql, gone.name);
    else faults.push({ ...silenceOf(gone, processes), done: restarted(watchdog, gone) });
  }
  // No Runner can be heard while no server listens.
  if (isServed(processes, "web")) {
    faults.push(...(await checkRunners(round)));
    kinds.push("runner");
  }
  // A watchdog that has just begun has not timed the slower faults yet, and must not close another's Alerts.
  const sure = stopwatch.hasLasted("settled", retryMs) ? kinds : [];
  const changed = await syncFaults(sql, log, ["process", ...sure], faults);
  await ensureDue(sql, "alert", changed);
  return isMoving;
}

const restarted = (watchdog: Watchdog, { name }: Process) =>
  watchdog.restart(name) ? "Asked its supervisor to start it again." : undefined;
