import type { Db } from "../database/client.ts";
import { json } from "../database/statements.ts";
import type { Store } from "../database/store.ts";
import { alertOfMismatch } from "../people/bindings.ts";
import { recognise } from "../people/logins.ts";
import { requestersOf, withRequesters } from "../threads/threads.ts";
import type { IncomingEvent } from "./event.ts";

/** Puts the actor that each account is known as in the place of its present login. */
export async function withActors(store: Store, events: IncomingEvent[]): Promise<IncomingEvent[]> {
  const sightings = events.flatMap(({ actor, thread }) => [...requestersOf(thread), actor]);
  if (!sightings.some(({ userId }) => userId)) return events;
  const actorOf = await recognise(store, sightings);
  const askers = events.filter(({ actor, ask }) => ask !== undefined && actorOf(actor) !== actor.id);
  for (const login of new Set(askers.map(({ actor }) => actor.id)))
    await store.transaction((tx) => alertOfMismatch(tx, login));
  return events.map(({ actor, thread, ...event }) => ({
    ...event,
    actor: { ...actor, id: actorOf(actor) },
    thread: thread && withRequesters(thread, actorOf),
  }));
}

/**
 * Marks the Events that look like strangers', by admission's last verdict on their author or else by the Channel's
 * hint. It asks nobody, and settles only who waits for whom.
 */
export async function withStrangersBehind(db: Db, events: IncomingEvent[]): Promise<IncomingEvent[]> {
  const keyOf = ({ actor, thread }: IncomingEvent) => `${actor.id} ${thread?.place.id} ${actor.isOutsider}`;
  const authors = new Map(
    events
      .filter(({ actor, thread }) => thread && actor.kind === "person")
      .map((event) => [keyOf(event), { ...event.actor, key: keyOf(event), placeId: event.thread?.place.id }]),
  );
  if (authors.size === 0) return events;
  const strangers = await db.read<{ key: string }>`
    SELECT key FROM json_to_recordset(${json([...authors.values()])})
      AS author (key text, id text, "placeId" text, "isOutsider" boolean)
    WHERE coalesce(
      (SELECT facts ->> 'trust' = 'stranger' FROM "Event"
        WHERE actor = author.id AND "placeId" = author."placeId" AND facts ->> 'given' IS NOT NULL
        ORDER BY seq DESC LIMIT 1),
      "isOutsider" AND NOT EXISTS (
        SELECT FROM "Binding" WHERE actor = author.id UNION ALL SELECT FROM "Account" WHERE actor = author.id
        UNION ALL SELECT FROM "Event" WHERE actor = author.id AND facts ->> 'given' = 'trusted'
          AND facts ->> 'given' IS NOT NULL))`;
  const keys = new Set(strangers.map(({ key }) => key));
  return events.map((event) =>
    keys.has(keyOf(event)) ? { ...event, details: { ...event.details, isBehind: true } } : event,
  );
}
