import type { Tx } from "../../core/database/store.ts";
import { toEvent } from "../../core/events/events.ts";
import { storedPin } from "../../core/journals/pins.ts";
import { passReportRequests } from "../../core/sessions/reports.ts";
import { LIVE, type Session, stopSession } from "../../core/sessions/sessions.ts";
import { type InThread, startSession, type Work } from "../../core/sessions/start.ts";
import { getThread } from "../../core/threads/threads.ts";
import type { Role } from "../../policies/role.ts";
import type { Scope } from "../../workers/tools/reading.ts";
import { reviewOf } from "./findings/findings.ts";

export const REVIEW_BRIEF = "Review this pull request.";

export const isReviewer = (role?: Role): boolean => role?.tools.includes("submit_review") ?? false;

export const liveReviews = ({ db }: Tx, threadId: string): Promise<Session[]> =>
  db.session.findMany({ where: { threadId, kind: "review", parentId: null, state: { in: LIVE } } });

type Review = Omit<Work, "kind" | "brief"> & InThread & { brief?: string };

/** Takes the place of a review under way. Whoever asked for that one is still owed it, with their brief. */
export async function startReview(tx: Tx, review: Review): Promise<string | undefined> {
  const thread = review.thread.parentId ? await getThread(tx.db, review.thread.parentId) : review.thread;
  const earlier = (await liveReviews(tx, thread.id)).filter(({ role }) => role === review.role.name);
  if (!review.requester && (await isSeenTo(tx, { ...review, thread }, earlier))) return;
  for (const session of earlier) await stopSession(tx, session, "Replaced by a newer review.");
  const owed = review.requester ? undefined : earlier.find((each) => each.requester);
  const { requester, trust, brief = REVIEW_BRIEF } = owed ?? review;
  const asked = { requester, trust, brief, comesOf: owed?.id ?? review.comesOf };
  const id = await startSession(tx, { ...review, ...asked, kind: "review", thread, mayOwn: false });
  await passReportRequests(tx.db, earlier, id);
  return id;
}

/** Whether the Event's commit has been reviewed, or is being. */
async function isSeenTo({ db }: Tx, { eventId, thread }: InThread, live: Session[]) {
  const { sha, base } = toEvent(await db.event.findUniqueOrThrow({ where: { id: eventId } })).details;
  if (!sha) return false;
  for (const { id } of live) if ((await storedPin<Scope>(db, id, "review"))?.sha === sha) return true;
  return (await reviewOf(db, thread.id, { sha, base })) !== null;
}
