import type { Tx } from "../../core/database/store.ts";
import { LIVE, type NewSession, startSession, stopSession } from "../../core/sessions/sessions.ts";
import type { Role } from "../../policies/role.ts";

export const isReviewer = (role?: Role): boolean => role?.tools.includes("submit_review") ?? false;

/** Takes the place of a review under way. Whoever asked for that one is still owed it, with their brief. */
export async function startReview(tx: Tx, review: Omit<NewSession, "mayOwn">): Promise<void> {
  const where = { threadId: review.thread.id, role: review.role.name, parentId: null, state: { in: LIVE } };
  const earlier = await tx.db.session.findMany({ where });
  for (const session of earlier) await stopSession(tx, session, "Replaced by a newer review.");
  const { requester, trust, brief } = (review.requester ? undefined : earlier.find((each) => each.requester)) ?? review;
  await startSession(tx, { ...review, requester, trust, brief, mayOwn: false });
}
