import type { Event } from "../../core/events/event.ts";
import { toEvent } from "../../core/events/events.ts";
import type { Place } from "../../core/places/places.ts";
import { trustOf } from "../../core/rights/trust.ts";
import type { KeptFrom, Services } from "../../core/services.ts";

/** The text of any other kind is a sentence of Heddle's own on what someone did. */
const WRITTEN: Event["kind"][] = ["message", "edit", "opened", "review"];

/**
 * Of these Events, those that a Memory of this Place may rest on, each with its latest words: said there, by a person
 * who is trusted there now, neither deleted nor forgotten, and edited by nobody else. Call it outside a transaction.
 * The `spared` one may be hidden, as "forget that, and remember this instead" is by its own first half.
 */
export async function trustedSources(services: Services, place: Place, ids: string[], spared?: string) {
  const { db } = services.store;
  const events = await db.event.findMany({
    where: { id: { in: ids }, actorKind: "person", kind: { in: WRITTEN }, thread: { placeId: place.id } },
    orderBy: { seq: "asc" },
  });
  const keys = events.map(({ subject, key }) => subject ?? key);
  const versions = await db.event.findMany({
    where: { OR: [{ key: { in: keys } }, { subject: { in: keys } }] },
    orderBy: [{ sentAt: "asc" }, { seq: "asc" }],
  });
  const hidden = await db.hiddenSource.findMany({ where: { sourceId: { in: versions.map(({ id }) => id) } } });
  const trusted = new Set<string>();
  for (const actor of new Set(events.map((event) => event.actor))) {
    if ((await trustOf(services, actor, place)) !== "stranger") trusted.add(actor);
  }

  return events.flatMap((event) => {
    const own = versions.filter(({ subject, key }) => (subject ?? key) === (event.subject ?? event.key));
    const isIntact = own.every(
      ({ id, actor, kind }) =>
        actor === event.actor && kind !== "deletion" && (id === spared || !hidden.some((row) => row.sourceId === id)),
    );
    // An edit that addresses Heddle is its author's. Of any other, only the original can tell.
    const isAuthor = event.addressed || own.some(({ subject }) => !subject);
    const { text } = own.findLast(({ kind }) => kind === "edit") ?? event;
    return trusted.has(event.actor) && isIntact && isAuthor ? toEvent({ ...event, text: services.redact(text) }) : [];
  });
}

export const sourcesHolding: KeptFrom = async (db, _, traces) => {
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT unnest(sources) AS id FROM "Memory" WHERE concat(text, quote, url) ILIKE ANY(${traces})`;
  return rows.map(({ id }) => id);
};
