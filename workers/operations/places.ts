import { apiPlaceId } from "../../core/people/actors.ts";
import type { Place } from "../../core/places/places.ts";
import type { Thread } from "../../core/threads/threads.ts";
import { inPlaces } from "../feature/caller.ts";
import { words } from "../feature/input.ts";
import type { Call } from "../feature/operation.ts";
import type { InThread } from "./reading.ts";
import { found } from "./reading.ts";

export const placeFilters = { place: words, channel: words };

export const placeName = ({ id, name, owner }: Place): string =>
  owner && id === apiPlaceId(owner) ? `Direct with ${owner}` : name;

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

/** The caller's Places, for a list's filters, and the condition that those filters make. */
export async function choosePlaces({ services, caller }: Call, chosen: { place?: string; channel?: string }) {
  const where = { id: inPlaces(caller).placeId };
  const places = (await services.store.db.place.findMany({ where, orderBy: { name: "asc" } })).map(showPlace);
  const fitting = places.filter(
    ({ id, channel }) => id === (chosen.place ?? id) && channel === (chosen.channel ?? channel),
  );
  const placeIds = chosen.place || chosen.channel ? fitting.map(({ id }) => id) : caller.placeIds;
  return { places, placeIds, inChosen: placeIds ? { placeId: { in: placeIds } } : {} };
}

/** Those of these rows' Threads that the caller may read, by id. */
export async function threadsById({ services, caller }: Call, rows: InThread[]) {
  const where = { id: { in: rows.flatMap(({ threadId }) => threadId ?? []) }, ...inPlaces(caller) };
  const threads = await services.store.db.thread.findMany({ where, ...WITH_PLACE });
  return new Map(threads.map((row) => [row.id, showThread(row)]));
}

export const findThread = async ({ services, caller }: Call, id: string) =>
  found(await services.store.db.thread.findFirst({ where: { id, ...inPlaces(caller) }, ...WITH_PLACE }), "Thread", id);

const ITEM = /^(?:https?:\/\/[^/]+\/)?([\w.-]+\/[\w.-]+)(?:#|\/(?:issues|pull)\/)(\d{1,9})(?!\d)/;

/** The issue or pull request that a link, or `acme/api#42`, names. */
export async function threadAt({ services, caller }: Call, link: string) {
  const [, name, number] = ITEM.exec(link) ?? [];
  if (!name) return;
  const { db } = services.store;
  const places = await db.place.findMany({
    where: { id: inPlaces(caller).placeId, hasUniqueName: true, name: { equals: name, mode: "insensitive" } },
  });
  const where = { placeId: { in: places.map(({ id }) => id) }, number: Number(number), parentId: null };
  const thread = await db.thread.findFirst({ where, ...WITH_PLACE });
  return thread ? showThread(thread) : undefined;
}
