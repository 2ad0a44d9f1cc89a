import { z } from "zod";
import { EventKind, Outcome } from "../../../../../core/database/generated/enums.ts";
import { receiptOf } from "../../../../../core/effects/receipts.ts";
import { factsOf, toEvent } from "../../../../../core/events/events.ts";
import { inAudiences, inPlaces } from "../../visitor.ts";
import { readableEvents, showEffects, showEvents } from "./events.ts";
import { explainLink } from "./links.ts";
import { choosePlaces, placeFilters, WITH_PLACE } from "./places.ts";
import { byId, filter, found, PAGE_SIZE, pageOf, reading, seqCursor, words } from "./reading.ts";
import { showSessions } from "./sessions.ts";
import { readTimeline } from "./timeline.ts";

const HANDLED = Object.values(Outcome).filter((outcome) => outcome !== "ignore");

const listInput = z.object({
  ...placeFilters,
  outcome: filter(z.enum([...Object.values(Outcome), "handled"])),
  kind: filter(z.enum(EventKind)),
  link: words,
  before: seqCursor,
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
      seq: { lt: before },
    };
    const events = await call.services.store.db.event.findMany({
      where,
      orderBy: { seq: "desc" },
      take: PAGE_SIZE + 1,
    });
    const { rows, next } = pageOf(events, ({ seq }) => String(seq));
    const explained = link ? await explainLink(call, link) : undefined;
    return { events: await showEvents(call, rows, 200), next, places, explained };
  }),

  get: reading(byId.extend({ step: words }), async (call, { id, step }) => {
    const { services, visitor } = call;
    const { db } = services.store;
    const row = found(await db.event.findFirst({ where: { id, ...readableEvents(visitor) } }), "Event", id);
    const [[shown], { workers, effects, cost }] = await Promise.all([showEvents(call, [row]), receiptOf(db, row)]);
    const event = found(shown, "Event", id);
    const workerIds = { in: workers.map((worker) => worker.id) };
    const turns = await db.turn.findMany({ where: { id: workerIds }, orderBy: { createdAt: "asc" } });
    const thread = await db.thread.findFirst({
      where: { id: row.threadId ?? "", ...inPlaces(visitor) },
      ...WITH_PLACE,
    });
    const sessions = await db.session.findMany({
      where: { id: workerIds, parentId: null, ...inAudiences(visitor) },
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
};
