import { Gauge, Registry } from "prom-client";
import type { Db } from "../../core/database/client.ts";

export const SHARED_METRICS = {
  database_up: "Whether the database answered. While it does not, the other shared metrics are absent.",
  database_bytes: "The size of the database.",
  paused: "Whether all work is paused.",
  queue_jobs: "Work in each `queue`, by `state`: ready, running, or scheduled for later.",
  queue_oldest_seconds: "How long the oldest ready work of each `queue` has waited.",
  events_unadmitted: "Events that wait for admission.",
  recall_backlog: "Changes that recall has yet to index.",
  sessions: "Live Sessions, by `state`.",
  effects_unsettled: "Effects that have not reached their last state, by `state`.",
  approvals_pending: "Approvals that wait for a person.",
  answer_seconds:
    "From storing a request to storing its first answer, over five minutes, by `channel` and `percentile` (50, 95).",
};

type Reading = { name: keyof typeof SHARED_METRICS; labels: Record<string, string>; value: number };

/** Each part reads only what is under way or recent, through an index, so history costs nothing. */
const read = (db: Db) => db.$queryRaw<Reading[]>`
  WITH lease AS (
    SELECT queue, coalesce("heldUntil", "dueAt") AS since, CASE WHEN "heldUntil" > now() THEN 'running'
      WHEN coalesce("heldUntil", "dueAt") <= now() THEN 'ready' ELSE 'scheduled' END AS state
    FROM "Lease" WHERE queue <> 'alone'
  ), answer AS (
    SELECT channel, (SELECT extract(epoch FROM min("createdAt") - "receivedAt")::float8 FROM "Effect"
      WHERE "eventId" = event.id AND slot IS NULL AND content->>'kind' = 'message') AS seconds
    FROM (SELECT id, channel, outcome, "receivedAt" FROM "Event" ORDER BY seq DESC LIMIT 2000) AS event
    WHERE outcome = 'request' AND "receivedAt" > now() - interval '5 minutes'
  )
  SELECT 'database_up' AS name, '{}'::jsonb AS labels, 1::float8 AS value
  UNION ALL SELECT 'database_bytes', '{}', pg_database_size(current_database())
  UNION ALL SELECT 'paused', '{}', (SELECT count(*) FROM (SELECT FROM "Pause" LIMIT 1) AS pause)
  UNION ALL SELECT 'queue_jobs', jsonb_build_object('queue', queue, 'state', state), count(*)
    FROM lease GROUP BY queue, state
  UNION ALL SELECT 'queue_oldest_seconds', jsonb_build_object('queue', queue), extract(epoch FROM now() - min(since))
    FROM lease WHERE state = 'ready' GROUP BY queue
  UNION ALL SELECT 'events_unadmitted', '{}', count(*) FROM "Event" WHERE outcome IS NULL
  UNION ALL SELECT 'recall_backlog', '{}', count(*) FROM "Unindexed"
  UNION ALL SELECT 'sessions', jsonb_build_object('state', state), count(*)
    FROM "Session" WHERE state IN ('running', 'waiting') GROUP BY state
  UNION ALL SELECT 'effects_unsettled', jsonb_build_object('state', state), count(*)
    FROM "Effect" WHERE "dueAt" IS NOT NULL GROUP BY state
  UNION ALL SELECT 'approvals_pending', '{}', count(*) FROM "Approval" WHERE state = 'pending'
  UNION ALL SELECT 'answer_seconds', jsonb_build_object('channel', channel, 'percentile', percentile),
      percentile_cont(percentile / 100.0) WITHIN GROUP (ORDER BY seconds)
    FROM answer, unnest(ARRAY[50, 95]) AS percentile WHERE seconds IS NOT NULL GROUP BY channel, percentile`;

/** An empty queue reads 0, where a missing series would look like a fault. */
const zeros = (queues: string[]): Reading[] => {
  const byState = (name: Reading["name"], states: string[], labels = {}) =>
    states.map((state) => ({ name, labels: { ...labels, state }, value: 0 }));
  return [
    ...queues.flatMap((queue): Reading[] => [
      ...byState("queue_jobs", ["ready", "running", "scheduled"], { queue }),
      { name: "queue_oldest_seconds", labels: { queue }, value: 0 },
    ]),
    ...byState("sessions", ["running", "waiting"]),
    ...byState("effects_unsettled", ["pending", "sending", "unknown"]),
  ];
};

/** What all processes share, and so each reports alike. */
export const readState = async (db: Db, queues: string[]): Promise<string> =>
  render([...zeros(queues), ...(await read(db))]);

export const unknownState = (): Promise<string> => render([{ name: "database_up", labels: {}, value: 0 }]);

function render(readings: Reading[]): Promise<string> {
  const registry = new Registry();
  const gauges = new Map<string, Gauge>();
  for (const { name, labels, value } of readings) {
    const gauge =
      gauges.get(name) ??
      new Gauge({
        name: `heddle_${name}`,
        help: SHARED_METRICS[name],
        labelNames: Object.keys(labels),
        registers: [registry],
      });
    gauges.set(name, gauge);
    gauge.set(labels, value);
  }
  return registry.metrics();
}
