import type { Db } from "../../core/database/client.ts";
import { audienceOf, hasWidened, readableBy } from "../../core/places/audience.ts";
import { LIVE, type Session } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/thread.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";

const MAX_CARDS = 8;

/** Of the Sessions that this Audience may see: the Thread's own, and the requester's recent ones elsewhere. */
export async function visibleSessions(
  db: Db,
  thread: Thread,
  requester?: string,
): Promise<(Session & { thread: Thread })[]> {
  const sessions = await db.session.findMany({
    where: {
      place: readableBy(audienceOf(thread.place)),
      OR: [
        { threadId: { in: thread.parentId ? [thread.id, thread.parentId] : [thread.id] } },
        { state: { in: LIVE }, OR: [{ requester }, { subscriptions: { some: { threadId: thread.id } } }] },
        { requester, placeId: thread.placeId, updatedAt: { gt: fromNow(-DAY_MS) } },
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
