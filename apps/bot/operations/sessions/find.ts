import { hasWidened } from "../../../../core/audience/audience.ts";
import { isPaused } from "../../../../core/sessions/pause.ts";
import { isLive, type Session } from "../../../../core/sessions/sessions.ts";
import type { Thread } from "../../../../core/threads/threads.ts";
import { NOT_SCRATCH } from "../../../../features/coding/index.ts";
import { inAudiences } from "../../../../workers/feature/caller.ts";
import type { Call } from "../../../../workers/feature/operation.ts";
import { WITH_PLACE } from "../../../../workers/operations/places.ts";
import { found } from "../../../../workers/operations/reading.ts";

export type FoundSession = Session & { thread: Thread };

export async function findSession({ services, caller }: Call, id: string): Promise<FoundSession> {
  const where = { id, ...inAudiences(caller) };
  return found(await services.store.db.session.findFirst({ where, include: { thread: WITH_PLACE } }), "Session", id);
}

export type Control = "stop" | "pause" | "resume" | "steer" | "retry" | "takeOver" | "handBack";

/** The commands `take over` and `hand back` act on a Thread's latest checkout, so only that one's Session has them. */
async function checkoutOf({ services }: Call, { id, placeId, threadId }: Session) {
  const { db } = services.store;
  const where = { placeId, parentId: null, subscriptions: { some: { threadId } } };
  const ids = (await db.session.findMany({ where, select: { id: true } })).map((each) => each.id);
  const checkouts = await db.workspace.findMany({
    where: { id: { in: ids }, base: { not: null }, ...NOT_SCRATCH },
    orderBy: { createdAt: "desc" },
    select: { id: true, takenBy: true },
  });
  return {
    takenBy: checkouts.find((each) => each.id === id)?.takenBy,
    isLatest: checkouts[0]?.id === id,
    isLatestTaken: checkouts.find(({ takenBy }) => takenBy)?.id === id,
  };
}

/** For each control, why it cannot be used on this Session now. The page and the actions both go by this. */
export async function barsOf(call: Call, session: FoundSession): Promise<Record<Control, string | false>> {
  const { thread, parentId, state, waitingFor } = session;
  const { takenBy, isLatest, isLatestTaken } = await checkoutOf(call, session);
  const ended = !isLive(session) && "It has ended.";
  const child = parentId !== null && "It works for another Session. Use that one's controls.";
  const taken = Boolean(takenBy) && `${takenBy} has taken it over, and must hand it back first.`;
  const muted = thread.muted && "Heddle is muted in its Thread. Say `unmute` there first.";
  const widened = hasWidened(session, thread.place) && "More people can read its Thread than when it began.";
  const isReview = session.kind === "review";
  const deaf = child || taken || muted;
  return {
    stop: ended,
    pause: ended || child || (isPaused(session) && "It is paused.") || (waitingFor === "person" && "It is waiting."),
    resume: child || (!isPaused(session) && "It is not paused."),
    steer: deaf || widened || (isReview && !isLive(session) && "A finished review cannot be reopened."),
    retry:
      deaf ||
      (!isReview && widened) ||
      (state !== "failed" && state !== "stopped" && "It has not failed or been stopped."),
    takeOver: taken || (!isLatest && "It does not have its Thread's latest checkout."),
    handBack: muted || (!isLatestTaken && "Nobody has taken it over."),
  };
}
