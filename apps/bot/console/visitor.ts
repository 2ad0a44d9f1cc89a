import { type Reach, withinReach } from "../../../core/audience/audience.ts";
import { promptly, readableRepositories } from "../../../core/audience/direct-reach.ts";
import type { Prisma } from "../../../core/database/generated/client.ts";
import { personOf } from "../../../core/people/accounts.ts";
import { apiPlaceId } from "../../../core/people/actors.ts";
import { levelOf } from "../../../core/rights/levels.ts";
import { isMemberAt } from "../../../core/rights/trust.ts";
import type { Services } from "../../../core/services.ts";
import type { Caller } from "../../../workers/feature/caller.ts";

/** A viewer reads what their own DMs may draw on: what is public, their team's chats, their repositories and DMs. */
export async function findVisitor(services: Services, actor: string): Promise<Caller | undefined> {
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
