import { spacesOf } from "../../policies/spaces.ts";
import type { Trust } from "../../policies/trust.ts";
import { Prisma } from "../database/generated/client.ts";
import { type Person, personOf } from "../people/accounts.ts";
import { getPlace, memberOf, type Place, type Visibility } from "../places/places.ts";
import { isMemberAt, trustOf } from "../rights/trust.ts";
import { namedReaders, type Services } from "../services.ts";
import { canRead, promptly, readableRepositories } from "./direct-reach.ts";

/** Who can read a Thread: the people of one Place, at one visibility. `trust` is that of whoever asked there. */
export type Audience = { placeId: string; visibility: Visibility; hasOutsiders?: boolean; trust?: Trust };

/** The Places whose words may enter an Audience's prompts: all those of these visibilities now, and these others. */
export type Reach = {
  visibilities: Visibility[];
  placeIds: string[];
  /** The reader, who may not read what was made in their own Place for fewer people. */
  own?: Audience;
};

const WIDTH: Record<Visibility, number> = { restricted: 0, team: 1, public: 2 };

export function audienceOf({ id, visibility, hasOutsiders }: Place, trust?: Trust): Audience {
  return { placeId: id, visibility, hasOutsiders, trust };
}

export async function reachOf(services: Services, audience: Audience): Promise<Reach> {
  const { visibilities, placeIds, readers = [] } = await reachInChats(services, audience);
  const [first = [], ...others] = await Promise.all(readers.map((each) => readableRepositories(services, each)));
  const repositories = first.filter((id) => others.every((theirs) => theirs.includes(id)));
  const own = audience.trust === "stranger" ? undefined : audience;
  return { visibilities, placeIds: [...placeIds, ...repositories], own };
}

/**
 * All of a Reach but the repositories of its named readers, such as a DM's owner. Strangers are answered from public knowledge.
 * A public, guest or shared Place may feed a space, and never reads from it.
 */
export async function reachInChats(services: Services, audience: Audience): Promise<Reach & { readers?: Person[] }> {
  const { db } = services.store;
  const { placeId, visibility, trust } = audience;
  if (trust === "stranger") return { visibilities: ["public"], placeIds: [] };
  if (visibility === "public") return { visibilities: ["public"], placeIds: [placeId] };

  const place = await getPlace(db, placeId);
  const named = namedReaders(services, place);
  const readers = await Promise.all(named.map((actor) => personOf(db, actor)));
  const owner = place.owner ? readers[0] : undefined;
  const trusts = await Promise.all(owner ? [] : named.map((actor) => trustOf(services, actor, place)));
  const hasOutsiders = audience.hasOutsiders === true || trusts.includes("stranger");
  const own = owner ? await db.read<Place>`SELECT * FROM "Place" WHERE owner = ANY(${owner.accounts})` : [place];
  const [peers, readsTeam] = await Promise.all([
    // Work begun among guests outlives their coming back, so it reads from no space while they are away.
    hasOutsiders && !owner ? [] : peersOf(services, own),
    all(readers, (each) => promptly(isMemberAt(services, each, { visibility: "team" }))),
  ]);
  const placeIds = [...own.map(({ id }) => id), ...peers];
  return {
    visibilities: readsTeam || (!owner && visibility === "team") ? ["public", "team"] : ["public"],
    placeIds,
    readers,
  };
}

/** Whether there are any, and it holds for each. */
const all = async (readers: Person[], holds: (reader: Person) => Promise<boolean>) =>
  readers.length > 0 && (await Promise.all(readers.map(holds))).every(Boolean);

async function peersOf({ store, live }: Services, places: Place[]): Promise<string[]> {
  const spacesHolding = (place: Place) => spacesOf(live.policy.spaces, memberOf(place));
  const own = places.filter(({ hasOutsiders }) => !hasOutsiders).flatMap(spacesHolding);
  if (own.length === 0) return [];
  const others = await store.db.place.findMany({ where: { visibility: { not: "public" } } });
  return others.filter((other) => spacesHolding(other).some((space) => own.includes(space))).map(({ id }) => id);
}

export const withinReach = ({ visibilities, placeIds }: Reach): Prisma.PlaceWhereInput => ({
  OR: [{ id: { in: placeIds } }, { visibility: { in: visibilities } }],
});

/** Whether what was said to `source` may be read by `reader`. */
export async function mayRead(services: Services, reader: Audience, source: Audience): Promise<boolean> {
  const place = await getPlace(services.store.db, source.placeId);
  if (reader.placeId === source.placeId) return !hasMoreReaders(source, { ...reader, owner: place.owner });
  const { visibilities, placeIds, readers = [] } = await reachInChats(services, reader);
  const narrowest = WIDTH[place.visibility] < WIDTH[source.visibility] ? place.visibility : source.visibility;
  if (placeIds.includes(source.placeId) || visibilities.includes(narrowest)) return true;
  return all(readers, (each) => canRead(services, each, { ...place, visibility: narrowest }));
}

type Now = Omit<Audience, "placeId"> & Pick<Place, "owner">;

/** Whether more people can read the Place now than could when this Audience was fixed. A DM has one reader. */
function hasMoreReaders(audience: Audience, now: Now): boolean {
  if (audience.visibility === "public") return false;
  const gainedOutsiders = now.hasOutsiders === true && audience.hasOutsiders === false && !now.owner;
  return gainedOutsiders || WIDTH[now.visibility] > WIDTH[audience.visibility];
}

/**
 * Whether work of this Audience must end. What began among outsiders, or while they were assumed, has drawn on
 * nothing private but its own chat. So it goes on when the team can read that, past and all.
 */
export const hasWidened = (audience: Audience, now: Now): boolean =>
  hasMoreReaders(audience, now) && !(audience.hasOutsiders && now.visibility === "team");

/** An Audience as a row keeps it. */
export type Kept = { placeId: string; visibility: Visibility; hasOutsiders: boolean };

export function keptOf({ placeId, visibility, hasOutsiders = false }: Audience): Kept {
  return { placeId, visibility, hasOutsiders };
}

export const keptIn = ({ id, visibility, hasOutsiders }: Place): Kept => ({ placeId: id, visibility, hasOutsiders });

/**
 * Each Place, with each Audience that something may have been made for there, that the reader may read now.
 * Visibilities sort from wide to narrow. What was made for fewer people than can read its Place now stays with them.
 */
export const readable = ({ visibilities, placeIds, own }: Reach) => Prisma.sql`
  SELECT made, inside, place.id
  FROM "Place" AS place, unnest(enum_range(NULL::"Visibility")) AS made, unnest('{true,false}'::boolean[]) AS inside
  WHERE CASE WHEN place.id = ${own?.placeId}
    THEN made <= ${own?.visibility}::"Visibility" AND NOT (inside AND ${own?.hasOutsiders === true} AND owner IS NULL)
    ELSE greatest(place.visibility, made) = ANY(${visibilities}::"Visibility"[])
      OR (place.id = ANY(${placeIds}::text[]) AND made <= place.visibility
        AND NOT (inside AND "hasOutsiders" AND owner IS NULL)) END`;

/** The same as a condition on `kept`: a row with the columns of `Kept`. */
export const isReadable = (reach: Reach) => Prisma.sql`
  ((kept.visibility, NOT kept."hasOutsiders" AND kept.visibility <> 'public', kept."placeId") IN (${readable(reach)})) IS TRUE`;
