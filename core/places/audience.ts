import { spacesOf } from "../../policies/spaces.ts";
import type { Trust } from "../../policies/trust.ts";
import type { Prisma } from "../database/generated/client.ts";
import type { Services } from "../services.ts";
import { namesOf, type Place, type Visibility } from "./place.ts";

/** Who can read a Thread: the people of one Place, at one visibility. `trust` is that of whoever asked there. */
export type Audience = { placeId: string; visibility: Visibility; trust?: Trust };

/** The Places whose words may enter an Audience's prompts: all those of these visibilities now, and these others. */
export type Reach = { visibilities: Visibility[]; placeIds: string[] };

const WIDTH: Record<Visibility, number> = { restricted: 0, team: 1, public: 2 };

export const audienceOf = ({ id, visibility }: Place, trust?: Trust): Audience => ({ placeId: id, visibility, trust });

/** Strangers are answered from public knowledge. A public, guest or shared Place may feed a space, and never reads from it. */
export async function reachOf(services: Services, { placeId, visibility, trust }: Audience): Promise<Reach> {
  if (trust === "stranger") return { visibilities: ["public"], placeIds: [] };
  if (visibility === "public") return { visibilities: ["public"], placeIds: [placeId] };
  const place = await services.store.db.place.findUniqueOrThrow({ where: { id: placeId } });
  const peers = place.hasOutsiders ? [] : await peersOf(services, place);
  return { visibilities: visibility === "team" ? ["public", "team"] : ["public"], placeIds: [placeId, ...peers] };
}

async function peersOf({ store, live }: Services, place: Place): Promise<string[]> {
  const spacesHolding = (each: Place) =>
    spacesOf(live.policy.spaces, { names: namesOf(each), visibility: each.visibility, isDirect: each.owner !== null });
  const own = spacesHolding(place);
  if (own.length === 0) return [];
  const others = await store.db.place.findMany({ where: { visibility: { not: "public" } } });
  return others.filter((other) => spacesHolding(other).some((space) => own.includes(space))).map(({ id }) => id);
}

export const withinReach = ({ visibilities, placeIds }: Reach): Prisma.PlaceWhereInput => ({
  OR: [{ id: { in: placeIds } }, { visibility: { in: visibilities } }],
});

/** Whether what was said to `source` may be read by `reader`. */
export async function mayRead(services: Services, reader: Audience, source: Audience): Promise<boolean> {
  const { visibilities, placeIds } = await reachOf(services, reader);
  if (reader.placeId === source.placeId) return WIDTH[reader.visibility] <= WIDTH[source.visibility];
  const { visibility } = await services.store.db.place.findUniqueOrThrow({ where: { id: source.placeId } });
  const narrowest = WIDTH[visibility] < WIDTH[source.visibility] ? visibility : source.visibility;
  return placeIds.includes(source.placeId) || visibilities.includes(narrowest);
}

/** Whether more people can read the Place now than could when this Audience was fixed. */
export const hasWidened = (audience: Audience, place: Place): boolean =>
  WIDTH[place.visibility] > WIDTH[audience.visibility];
