import { z } from "zod";
import { EventKind, Outcome } from "../../../core/database/generated/enums.ts";
import { factsOf, toEvent } from "../../../core/events/events.ts";
import { findReceipts, receiptOf } from "../../../core/receipts/receipts.ts";
import { RESULT_LABELS } from "../../../core/receipts/results.ts";
import { inAudiences, inPlaces } from "../../../workers/feature/caller.ts";
import { byId, filter, words } from "../../../workers/feature/input.ts";
import { query, type StoreCall } from "../../../workers/feature/operation.ts";
import { readableEvents, showEffects, showEvents } from "../../../workers/operations/events.ts";
import { findEvents, narrowedBy, narrowing } from "../../../workers/operations/narrowing.ts";
import { seqCursor } from "../../../workers/operations/paging.ts";
import { choosePlaces, placeFilters, WITH_PLACE } from "../../../workers/operations/places.ts";
import { found, reading, resultSchema } from "../../../workers/operations/reading.ts";
import { CHANNELS } from "../channels/index.ts";
import { explainLink } from "./explain.ts";
import { showSessions } from "./sessions/sessions.ts";
import { readTimeline } from "./sessions/timeline.ts";

const HANDLED = Object.values(Outcome).filter((outcome) => outcome !== "ignore");

const listInput = narrowing.extend({
  ...placeFilters,
  outcome: filter(z.enum([...Object.values(Outcome), "handled"])),
  kind: filter(z.enum(EventKind)),
  link: words,
  before: seqCursor,
});

const [text, maybeText] = [z.string(), z.string().nullable()];

const receipt = z.object({
  event: z.object({ id: text, kind: text, actor: text, url: maybeText, threadId: maybeText, sentAt: z.date() }),
  outcome: maybeText,
  rule: maybeText,
  policyVersion: z.int().nullable(),
  reason: text,
  result: resultSchema,
  workers: z.array(z.object({ id: text, role: text, state: text })),
  cost: z.object({ calls: z.int(), fallbackCalls: z.int(), tokens: z.int(), usd: z.number().nullable() }),
  effects: z.array(z.object({ id: text, kind: text, state: text, url: maybeText, error: maybeText })),
});

export const activity = {
  /** Heddle's own messages are left out, as each is in the receipt of what it answers. */
  list: reading(listInput, async (call, { outcome, kind, link, before, ...chosen }) => {
    const { places, inChosen } = await choosePlaces(call, chosen);
    const where = {
      ...inChosen,
      outcome: outcome === "handled" ? { in: HANDLED } : outcome,
      kind,
      actorKind: { not: "self" as const },
    };
    const { rows, next } = await findEvents(call, await narrowedBy(call, chosen), where, before);
    const explained = link ? await explainLink(call, link) : undefined;
    return { events: await showEvents(call, rows, 200), next, places, explained, results: RESULT_LABELS };
  }),

  get: reading(byId.extend({ step: words }), async (call, { id, step }) => {
    const { services, caller } = call;
    const { db } = services.store;
    const row = found(await db.event.findFirst({ where: { id, ...readableEvents(caller) } }), "Event", id);
    const [[shown], { workers, effects, cost }] = await Promise.all([showEvents(call, [row]), receiptOf(db, row)]);
    const event = found(shown, "Event", id);
    const workerIds = { in: workers.map((worker) => worker.id) };
    const turns = await db.turn.findMany({ where: { id: workerIds }, orderBy: { createdAt: "asc" } });
    const thread = await db.thread.findFirst({
      where: { id: row.threadId ?? "", ...inPlaces(caller) },
      ...WITH_PLACE,
    });
    const sessions = await db.session.findMany({
      where: { id: workerIds, parentId: null, ...inAudiences(caller) },
      orderBy: { createdAt: "asc" },
    });
    const { files = [], labels = [], sha } = toEvent(row).details;
    return {
      event,
      cost,
      trust: factsOf(row)?.trust,
      isAddressed: row.addressed,
      files: event.isWithdrawn ? [] : files.map(({ name, fault }) => ({ name, fault })),
      labels,
      sha,
      turns: await Promise.all(
        (thread ? turns.map((turn) => ({ ...turn, place: thread.place })) : []).map(async (turn) => ({
          id: turn.id,
          timeline: await readTimeline(call, { ...turn, isLive: !turn.endedAt }, step),
        })),
      ),
      sessions: await showSessions(call, sessions),
      effects: await showEffects(call, { id: { in: effects.map((effect) => effect.id) } }),
    };
  }),
  explain: query(
    {
      api: { route: "GET /explain", scope: "admin", summary: "See what became of an Event, and why" },
      input: z.object({ event: text.min(1).describe("Its id or link.") }),
      returns: z.object({ receipts: z.array(receipt) }),
    },
    async ({ services }: StoreCall, { event }) => ({
      receipts: await findReceipts(services.store.db, event, CHANNELS),
    }),
  ),
};
