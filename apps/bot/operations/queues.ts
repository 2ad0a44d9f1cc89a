import { z } from "zod";
import type { Db } from "../../../core/database/client.ts";
import type { Effect } from "../../../core/effects/effect.ts";
import { readmitEvent } from "../../../core/events/events.ts";
import type { Services } from "../../../core/services.ts";
import { DAY_MS, fromNow } from "../../../core/time.ts";
import { planRetry, retryEffect } from "../../../workers/delivery/retry.ts";
import { workersOf } from "../../../workers/feature/feature.ts";
import { byId } from "../../../workers/feature/input.ts";
import { action, query } from "../../../workers/feature/operation.ts";
import { labelThreads } from "../../../workers/operations/labels.ts";
import { firstRows, more } from "../../../workers/operations/paging.ts";
import { gistOf } from "../../../workers/operations/reading.ts";

const DAYS = 14;
const SHOWN = 25;

type Load = { running: number; waiting: number; retrying: number; later: number; since: Date | null };

const IDLE: Load = { running: 0, waiting: 0, retrying: 0, later: 0, since: null };

async function loads(services: Services) {
  const rows = await services.store.db.$queryRaw<(Load & { queue: string })[]>`
    SELECT queue, count(*) FILTER (WHERE held)::int AS running, count(*) FILTER (WHERE due)::int AS waiting,
      count(*) FILTER (WHERE NOT held AND NOT due AND attempts > 0)::int AS retrying,
      count(*) FILTER (WHERE NOT held AND NOT due AND attempts <= 0)::int AS later, min(at) FILTER (WHERE due) AS since
    FROM (
      SELECT queue, attempts, coalesce("heldUntil", "dueAt") AS at, coalesce("heldUntil" > now(), false) AS held,
        coalesce("heldUntil", "dueAt") <= now() AS due
      FROM "Lease" WHERE queue <> 'alone') AS lease
    GROUP BY queue`;
  const names = new Set([...workersOf(services, {}), ...rows].map(({ queue }) => queue));
  return [...names].map((queue) => ({ ...IDLE, ...rows.find((row) => row.queue === queue), queue }));
}

/** Those that delivery gave up on, and those that it is still trying after a failure. */
const undelivered = async (db: Db, before?: number) =>
  (await db.$queryRaw`
    SELECT * FROM "Effect" AS effect
    WHERE error IS NOT NULL AND state NOT IN ('sent', 'shadow') AND content ->> 'kind' <> 'reaction'
      AND seq < ${before ?? Number.MAX_SAFE_INTEGER} AND "createdAt" > ${fromNow(-DAYS * DAY_MS)}
    ORDER BY seq DESC LIMIT ${SHOWN + 1}`) as Effect[];

export const queues = {
  get: query(
    { needs: "operator", input: z.object({ before: z.coerce.number().int().optional(), more }) },
    async (call, { before, more }) => {
      const { services } = call;
      const { store } = services;
      const lately = { gt: fromNow(-DAYS * DAY_MS) };
      const [pause, queues, found, { rows: events, cut: eventsCut }, { rows: sessions, cut: sessionsCut }] =
        await Promise.all([
          store.db.pause.findFirst(),
          loads(services),
          undelivered(store.db, before),
          firstRows(SHOWN, more, (take) =>
            store.db.event.findMany({
              where: { rule: "failed", receivedAt: lately },
              orderBy: { receivedAt: "desc" },
              take,
            }),
          ),
          firstRows(SHOWN, more, (take) =>
            store.db.session.findMany({
              where: { state: "failed", updatedAt: lately, parentId: null },
              orderBy: { updatedAt: "desc" },
              take,
            }),
          ),
        ]);
      const effects = found.slice(0, SHOWN);
      const thread = await labelThreads(store.db, [...effects, ...events, ...sessions]);
      const brief = (text: string | null) => gistOf(call, text ?? "");
      return {
        days: DAYS,
        eventsCut,
        sessionsCut,
        pause,
        queues,
        next: found.length > SHOWN ? String(effects.at(-1)?.seq) : null,
        effects: await Promise.all(
          effects.map(async (effect) => ({
            id: effect.id,
            eventId: effect.eventId,
            kind: effect.content.kind,
            text: brief("text" in effect.content ? (effect.content.text ?? "") : ""),
            state: effect.dueAt ? "retrying" : effect.state,
            error: brief(effect.error),
            at: effect.createdAt,
            thread: thread(effect.threadId),
            retry: await planRetry(services, effect),
          })),
        ),
        events: events.map(({ id, text, kind, actor, receivedAt, threadId }) => ({
          id,
          actor,
          text: brief(text) || kind,
          at: receivedAt,
          thread: thread(threadId ?? ""),
        })),
        sessions: sessions.map(({ id, role, result, updatedAt, threadId }) => ({
          id,
          role,
          result: brief(result),
          at: updatedAt,
          thread: thread(threadId),
        })),
      };
    },
  ),

  retryEffect: action({ needs: "operator", input: byId }, async ({ services, caller }, { id }) =>
    (await retryEffect(services, id, caller.actor)) === "send"
      ? "It is on its way again."
      : "Heddle will look for it, and send it only if it is not there.",
  ),

  retryEvent: action({ needs: "operator", input: byId }, async ({ services, caller }, { id }) => {
    await services.store.transaction((tx) => readmitEvent(tx, id, caller.actor));
    return "It is back in the queue.";
  }),
};
