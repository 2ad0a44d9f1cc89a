import { apiPlaceId } from "../../../../../core/people/actors.ts";
import type { Place } from "../../../../../core/places/place.ts";
import type { Thread } from "../../../../../core/threads/thread.ts";
import type { Call } from "../../operation.ts";
import { inPlaces, type Visitor } from "../../visitor.ts";
import { words } from "./reading.ts";

export const placeFilters = { place: words, channel: words };

/** Where the visitor talks to Heddle from the console, the terminal or the API. */
export const ownPlaceIds = ({ accounts }: Visitor): string[] => accounts.map(apiPlaceId);

export const placeName = ({ channel, name, owner }: Place): string =>
  channel === "api" && owner ? `Direct with ${owner}` : name;

export const showPlace = (place: Place) => ({
  id: place.id,
  name: placeName(place),
  channel: place.channel,
  visibility: place.visibility,
});

export const showThread = ({ id, title, number, kind, url, place }: Thread) => ({
  id,
  title,
  kind,
  url,
  name: number ? `${place.name}#${number}` : placeName(place),
  place: showPlace(place),
});

export const WITH_PLACE = { include: { place: true } } as const;

/** The visitor's Places, for a list's filters, and the condition that those filters make. */
export async function choosePlaces({ services, visitor }: Call, chosen: { place?: string; channel?: string }) {
  const where = { id: inPlaces(visitor).placeId };
  const places = (await services.store.db.place.findMany({ where, orderBy: { name: "asc" } })).map(showPlace);
  const fitting = places.filter(
    ({ id, channel }) => id === (chosen.place ?? id) && channel === (chosen.channel ?? channel),
  );
  const placeIds = chosen.place || chosen.channel ? fitting.map(({ id }) => id) : visitor.placeIds;
  return { places, placeIds, inChosen: placeIds ? { placeId: { in: placeIds } } : {} };
}

/** Those of these Threads that the visitor may read, by id. */
export async function threadsById({ services, visitor }: Call, ids: (string | null | undefined)[]) {
  const where = { id: { in: ids.filter((id) => typeof id === "string") }, ...inPlaces(visitor) };
  const rows = await services.store.db.thread.findMany({ where, ...WITH_PLACE });
  return new Map(rows.map((row) => [row.id, showThread(row)]));
}
