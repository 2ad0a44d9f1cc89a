import { API_CHANNEL, apiPlaceId, isToken } from "../../core/people/actors.ts";
import { ensurePlaces, getPlace, type IncomingPlace, type Place } from "../../core/places/places.ts";
import { ensureChatThread, getThread, type Thread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { inPlaces } from "../feature/caller.ts";
import type { Call } from "../feature/operation.ts";
import { placeName } from "./places.ts";
import { found } from "./reading.ts";

// Where something that is made in the console belongs.

/** A person's Threads are theirs as a DM is. Those of a token that acts as itself are a chat's. */
export function directPlace(actor: string): IncomingPlace {
  const owner = isToken(actor) ? undefined : actor;
  const id = apiPlaceId(actor);
  return { id, channel: API_CHANNEL, name: id, visibility: "restricted", owner, address: {}, asOf: new Date(0) };
}

export const isRepository = ({ services }: Call, { channel }: Place): boolean =>
  Boolean(services.channels.get(channel)?.forge);

/** The Places that Heddle is in. The caller's own comes last, and is there before anything has been said in it. */
export async function placeChoices(call: Call, isFit: (place: Place) => boolean = () => true) {
  const own = apiPlaceId(call.caller.actor);
  const places = await call.services.store.db.place.findMany({
    where: { id: { ...inPlaces(call.caller).placeId, not: own }, joined: true },
    orderBy: [{ channel: "asc" }, { name: "asc" }],
  });
  return [
    ...places
      .filter(isFit)
      .map((place) => ({ value: place.id, label: placeName(place), isRepository: isRepository(call, place) })),
    { value: own, label: `Direct with ${call.caller.actor}`, isRepository: false },
  ];
}

export async function chosenPlace({ services, caller }: Call, id: string): Promise<Place> {
  const { db } = services.store;
  if (id !== apiPlaceId(caller.actor))
    return found(
      await db.place.findFirst({ where: { id, AND: { id: inPlaces(caller).placeId } } }),
      "repository or chat",
      id,
    );
  await ensurePlaces(db, [directPlace(caller.actor)]);
  return getPlace(db, id);
}

/** The top of a chat, or the issue of a repository that is named. */
export async function threadToPostIn(call: Call, place: Place, issue?: number): Promise<Thread> {
  const { db } = call.services.store;
  if (!isRepository(call, place)) return ensureChatThread(db, place);
  if (!issue) throw new Refusal("invalid", "Name the issue or pull request on which Heddle is to report.");
  const thread = await db.thread.findFirst({ where: { placeId: place.id, number: issue, parentId: null } });
  if (thread) return getThread(db, thread.id);
  throw new Refusal("not_found", `Heddle has seen nothing of ${place.name}#${issue}. Comment there first.`);
}
