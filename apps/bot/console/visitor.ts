import { type Reach, withinReach } from "../../../core/audience/audience.ts";
import { promptly, readableRepositories } from "../../../core/audience/direct-reach.ts";
import type { Prisma } from "../../../core/database/generated/client.ts";
import { personOf } from "../../../core/people/accounts.ts";
import { apiPlaceId } from "../../../core/people/actors.ts";
import type { Visibility } from "../../../core/places/place.ts";
import { type Level, levelOf } from "../../../core/rights/levels.ts";
import { isMemberAt } from "../../../core/rights/trust.ts";
import type { Services } from "../../../core/services.ts";

/** Whoever is signed in, as of this request. It serves as a `Decider` too. */
export type Visitor = {
  actor: string;
  /** With those linked to it. */
  accounts: string[];
  level: Level;
  isAdmin: boolean;
  /** What a viewer may read, and every Place in that. Operators and admins read everything, and have neither. */
  reach?: Reach;
  placeIds?: string[];
};

/** A viewer reads what their own DMs may draw on: what is public, their team's chats, their repositories and DMs. */
export async function findVisitor(services: Services, actor: string): Promise<Visitor | undefined> {
  const { db } = services.store;
  const person = await personOf(db, actor);
  const { accounts } = person;
  const level = await levelOf(services, person);
  if (level !== "viewer") return level && { actor, accounts, level, isAdmin: level === "admin" };

  const idsOf = async (where: Prisma.PlaceWhereInput) =>
    (await db.place.findMany({ where, select: { id: true } })).map(({ id }) => id);
  const [own, repositories, isMember] = await Promise.all([
    idsOf({ OR: [{ owner: { in: accounts } }, { id: { in: accounts.map(apiPlaceId) } }] }),
    readableRepositories(services, person),
    promptly(isMemberAt(services, person, { visibility: "team" })),
  ]);
  const reach: Reach = {
    visibilities: isMember ? ["public", "team"] : ["public"],
    placeIds: [...own, ...repositories],
  };
  return { actor, accounts, level, isAdmin: false, reach, placeIds: await idsOf(withinReach(reach)) };
}

/** A filter on rows that have a `placeId` alone, such as Threads and findings. */
export const inPlaces = ({ placeIds }: Visitor): { placeId?: { in: string[] } } =>
  placeIds ? { placeId: { in: placeIds } } : {};

type KeptFilter = { placeId: { in: string[] }; visibility?: { in: Visibility[] } };

/** A filter on rows that keep their Audience, such as Sessions: what was made for fewer people stays with them. */
export function inAudiences({ reach, placeIds = [] }: Visitor): { AND?: { OR: KeptFilter[] } } {
  if (!reach) return {};
  const wide = { placeId: { in: placeIds }, visibility: { in: reach.visibilities } };
  return { AND: { OR: [{ placeId: { in: reach.placeIds } }, wide] } };
}
