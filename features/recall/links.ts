import type { Db } from "../../core/database/client.ts";
import type { Effect } from "../../core/effects/effect.ts";
import { type Event, effectOfKey } from "../../core/events/event.ts";

/** Where each of these Events can be seen, by its id. Heddle's own words have the link of the Effect that sent them. */
export async function linksOf(db: Db, events: Event[]): Promise<Map<string, string | undefined>> {
  const ids = events.flatMap(({ key }) => effectOfKey(key) ?? []);
  const effects = await db.read<Pick<Effect, "id" | "sent">>`SELECT id, sent FROM "Effect" WHERE id = ANY(${ids})`;
  const sent = new Map(effects.map(({ id, sent: [first] }) => [id, first?.url]));
  return new Map(events.map(({ id, key, url }) => [id, url ?? sent.get(effectOfKey(key) ?? "")]));
}
