import { reachOf, withinReach } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import type { Actor } from "../../core/events/event.ts";
import { idsOf } from "../../core/ids.ts";
import { nameOf } from "../../core/people/accounts.ts";
import { actorNamed } from "../../core/people/bindings.ts";
import { identityOf } from "../../core/people/logins.ts";
import { bestNamed } from "../../core/people/names.ts";
import type { SessionContext } from "../feature/session-tool.ts";

export type Named = Pick<Actor, "id" | "name">;
type Seen = Named & { handle?: string };

export const meansAsker = (name: string): boolean => /^(?:me|myself|(?:the )?asker)$/i.test(name);

/** The people of a Place are known from this many of its latest Events. */
const RECENT_EVENTS = 2000;

/**
 * The accounts that a model may mean by "me", by an account such as `slack:U0GRACE`, or by a name as a prompt gives it.
 * The nearest count: those of this Thread, or else of this Place and its Channel's directory, or else of wherever the
 * Audience may read.
 */
export async function accountsNamed(context: SessionContext, given: string): Promise<Named[]> {
  const { services, session, thread } = context;
  const { db } = services.store;
  const { requester } = session;
  if (meansAsker(given) && requester) return [await asNow(db, { id: requester, name: await nameOf(db, requester) })];
  const name = given.replace(/^<@(\w+)>$/, `${thread.place.channel}:$1`);
  const channel = services.channels.get(/^([a-z]+):/i.exec(name)?.[1]?.toLowerCase() ?? "");
  // Anyone may call themselves by another's account, so an account is never looked for among names.
  const account = channel && (await actorNamed(db, name.toLowerCase().replace(":@", ":")));
  function among(people: Seen[]): Named[] {
    if (account) return people.filter(({ id }) => id === account);
    const holders = people.filter(({ handle }) => handle && `@${handle}` === name.toLowerCase());
    return holders.length > 0 ? holders : bestNamed(name, people, (each) => [each.name, each.handle]);
  }
  const listed = async (where: string) => (await services.channels.get(where)?.findPeople?.(account ?? name)) ?? [];

  async function elsewhere(): Promise<Named[]> {
    const places = await db.place.findMany({
      where: withinReach(await reachOf(services, session)),
      select: { id: true },
    });
    return among(await writersIn(db, idsOf(places)));
  }
  const circles = [
    async () => among(await writersOf(db, thread.id)),
    async () => [
      ...among(await writersIn(db, [thread.placeId])),
      ...(await listed(channel?.name ?? thread.place.channel)),
    ],
    elsewhere,
  ];
  for (const circle of circles) {
    const found = new Map((await circle()).map((each) => [each.id, each]));
    if (found.size > 0) return Promise.all([...found.values()].map((each) => asNow(db, each)));
  }
  return [];
}

const writersOf = (db: Db, threadId: string) => db.read<Seen>`
  SELECT DISTINCT actor AS id, "actorName" AS name, details ->> 'handle' AS handle
  FROM "Event" WHERE "threadId" = ${threadId} AND "actorKind" = 'person'`;

const writersIn = (db: Db, placeIds: string[]) => db.read<Seen>`
  SELECT DISTINCT actor AS id, "actorName" AS name, handle FROM unnest(${placeIds}::text[]) AS place, LATERAL (
    SELECT actor, "actorName", "actorKind", details ->> 'handle' AS handle
    FROM "Event" WHERE "placeId" = place ORDER BY seq DESC LIMIT ${RECENT_EVENTS}
  ) AS recent WHERE "actorKind" = 'person'`;

/** An old login may be another's by now. */
export async function asNow(db: Db, { id, name }: Named): Promise<Named> {
  const login = (await identityOf(db, id))?.login?.split(":")[1];
  return { id, name: login && login !== name.toLowerCase() ? login : name };
}
