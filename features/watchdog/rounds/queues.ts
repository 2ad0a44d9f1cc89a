import { once } from "node:events";
import { connect } from "node:net";
import type { Fault } from "../../../core/alerts/faults.ts";
import { saveReadings } from "../../../core/health/health.ts";
import { counted } from "../../../core/text.ts";
import { MINUTE_MS, showTime } from "../../../core/time.ts";
import { ensureDue, type Round } from "./round.ts";

type Load = { name: string; running: number; waiting: number; waitMs: number };

const REDIS_TIMEOUT_MS = 3000;

/** A lease that ran out and that nobody took over counts as waiting. A queue once seen keeps its row. */
export async function checkQueues({ sql, settings, stopwatch }: Round, shouldMove: boolean): Promise<Fault[]> {
  const loads = await sql<Load>`
    SELECT name, count(*) FILTER (WHERE "heldUntil" > now())::int AS running,
      count(*) FILTER (WHERE coalesce("heldUntil", "dueAt") <= now())::int AS waiting,
      greatest(extract(epoch FROM now() - min(coalesce("heldUntil", "dueAt")))::float8 * 1000, 0) AS "waitMs"
    FROM (SELECT queue AS name, "heldUntil", "dueAt" FROM "Lease" WHERE queue <> 'alone'
      UNION ALL SELECT name, NULL, NULL FROM "Health" WHERE kind = 'queue') work
    GROUP BY name`;
  const readings = loads.map(({ name, running, waiting, waitMs }) => {
    const isLate = shouldMove && waitMs > settings.lateMs && stopwatch.hasLasted(`late ${name}`, settings.retryMs);
    const longest = waitMs >= MINUTE_MS ? `, the oldest for ${counted(Math.floor(waitMs / MINUTE_MS), "minute")}` : "";
    return { name, ok: !isLate, detail: `${running} running, ${waiting} waiting${longest}.` };
  });
  await saveReadings(sql, "queue", readings);
  const late = readings.filter(({ ok }) => !ok);
  const evidence = late.map(({ name, detail }) => `${name}: ${detail}`).join("\n");
  return late.length > 0 ? [{ key: "queues", title: "Work is waiting too long for a worker", evidence }] : [];
}

/** Any reply will do, a refusal to talk without a password included. Over TLS, a connection must. */
export async function checkRedis({ settings, stopwatch }: Round, url: string): Promise<Fault[]> {
  const { protocol, hostname, port, host } = new URL(url);
  const socket = connect(Number(port || 6379), hostname.replace(/^\[|\]$/g, ""));
  if (protocol === "redis:") socket.write("PING\r\n");
  const error = await once(socket, protocol === "redis:" ? "data" : "connect", {
    signal: AbortSignal.timeout(REDIS_TIMEOUT_MS),
  }).then(
    () => undefined,
    ({ name, code }: NodeJS.ErrnoException) => (name === "AbortError" ? "no answer" : code),
  );
  socket.destroy();
  if (!error || !stopwatch.hasLasted("redis", settings.patienceMs)) return [];
  const evidence = `${host}: ${error}. Events are still stored, and none is lost. Check the server, and REDIS_URL.`;
  return [{ key: "redis", title: "Redis does not answer", evidence }];
}

type Stuck = { channel: string; count: number; since: Date; error: string };

/** Wakes delivery for Effects that have lost their lease, and finds those that keep failing on a Channel that is up. */
export async function checkEffects({ sql, settings }: Round): Promise<Fault[]> {
  const orphans = await sql<{ threadId: string }>`
    SELECT DISTINCT "threadId" FROM "Effect"
    WHERE "dueAt" < now() - ${settings.patienceMs} * interval '1 ms'
      AND NOT EXISTS (SELECT FROM "Lease" WHERE queue = 'delivery' AND "Lease".id = "threadId")`;
  const threadIds = orphans.map(({ threadId }) => threadId);
  await ensureDue(sql, "delivery", threadIds);
  const stuck = await sql<Stuck>`
    SELECT place.channel, count(*)::int, min(effect."createdAt") AS since, max(effect.id || ': ' || error) AS error
    FROM "Effect" effect JOIN "Thread" thread ON thread.id = "threadId" JOIN "Place" place ON place.id = "placeId"
    WHERE "dueAt" IS NOT NULL AND error IS NOT NULL AND attempts > 2 AND NOT is_strangers("eventId")
      AND effect."createdAt" < now() - ${settings.lateMs} * interval '1 ms'
      AND NOT EXISTS (
        SELECT FROM "Health" WHERE kind = 'channel' AND "Health".name = place.channel
          AND (NOT ok OR since > now() - ${settings.retryMs} * interval '1 ms'))
    GROUP BY place.channel`;
  return stuck.map(({ channel, count, since, error }) => ({
    key: `effects:${channel}`,
    title: `Replies on ${channel} are not getting through`,
    evidence: `${counted(count, "Effect")} waiting, the oldest since ${showTime(since)}.\n${error}`,
    done: "Each is tried again for three days.",
  }));
}
