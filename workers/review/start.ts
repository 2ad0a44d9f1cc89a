import type { Tx } from "../../core/database/store.ts";
import { toEvent } from "../../core/events/events.ts";
import { reviewOf } from "../../core/findings/findings.ts";
import { storedPin } from "../../core/journals/pins.ts";
import { LIVE, type NewSession, type Session, startSession, stopSession } from "../../core/sessions/sessions.ts";
import type { Role } from "../../policies/role.ts";
import type { Scope } from "./scope.ts";

export const REVIEW_BRIEF = "Review this pull request.";

export const isReviewer = (role?: Role): boolean => role?.tools.includes("submit_review") ?? false;

export const liveReviews = ({ db }: Tx, threadId: string, roles: Iterable<Role>): Promise<Session[]> => {
  const role = { in: [...roles].filter(isReviewer).map(({ name }) => name) };
  return db.session.findMany({ where: { threadId, role, parentId: null, state: { in: LIVE } } });
};

/** Takes the place of a review under way. Whoever asked for that one is still owed it, with their brief. */
export async function startReview(tx: Tx, review: Omit<NewSession, "mayOwn">): Promise<void> {
  const earlier = await liveReviews(tx, review.thread.id, [review.role]);
  if (!review.requester && (await isSeenTo(tx, review, earlier))) return;
  for (const session of earlier) await stopSession(tx, session, "Replaced by a newer review.");
  const { requester, trust, brief } = (review.requester ? undefined : earlier.find((each) => each.requester)) ?? review;
  await startSession(tx, { ...review, requester, trust, brief, mayOwn: false });
}

/** Whether the Event's commit has been reviewed, or is being. */
async function isSeenTo({ db }: Tx, { eventId, thread }: Omit<NewSession, "mayOwn">, live: Session[]) {
  const { sha, base } = toEvent(await db.event.findUniqueOrThrow({ where: { id: eventId } })).details;
  if (!sha) return false;
  for (const { id } of live) if ((await storedPin<Scope>(db, id, "review"))?.sha === sha) return true;
  return (await reviewOf(db, thread.id, { sha, base })) !== null;
}
