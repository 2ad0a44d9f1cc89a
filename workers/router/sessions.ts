import { audienceOf, hasWidened, reachOf, withinReach } from "../../core/places/audience.ts";
import { LIVE, type Session } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/thread.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import type { RouterContext } from "./tools.ts";

const MAX_CARDS = 8;

/** Of the Sessions that this Audience may see: the Thread's own, and the requester's recent ones elsewhere. */
export async function visibleSessions({
  services,
  thread,
  person,
  authority,
}: RouterContext): Promise<(Session & { thread: Thread })[]> {
  if (!person || authority.trust === "stranger") return [];
  const theirs = { requester: { in: person.accounts } };
  const sessions = await services.store.db.session.findMany({
    where: {
      parentId: null,
      place: withinReach(await reachOf(services, audienceOf(thread.place))),
      OR: [
        { threadId: { in: thread.parentId ? [thread.id, thread.parentId] : [thread.id] } },
        { state: { in: LIVE }, OR: [theirs, { subscriptions: { some: { threadId: thread.id } } }] },
        { ...theirs, placeId: thread.placeId, updatedAt: { gt: fromNow(-DAY_MS) } },
      ],
    },
    orderBy: { updatedAt: "desc" },
    take: MAX_CARDS * 4,
    include: { thread: { include: { place: true } } },
  });
  return sessions
    .filter((session) => !hasWidened(session, session.thread.place))
    .sort((one, other) => Number(other.threadId === thread.id) - Number(one.threadId === thread.id))
    .slice(0, MAX_CARDS);
}
