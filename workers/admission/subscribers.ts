import { giveToSession } from "../../core/events/inbox.ts";
import { LIVE } from "../../core/sessions/sessions.ts";
import type { Decision } from "../../policies/admission.ts";
import type { Admitted } from "../feature/admitted.ts";

/** A Subscription carries context, never authority: only a follow-up or a CI result wakes anyone. */
export async function tellSubscribers(admitted: Admitted, { outcome }: Decision): Promise<void> {
  const { tx, event, subscribers, muted } = admitted;
  if (!event.text) return;
  const followed = outcome === "follow_up" ? admitted.followed : undefined;
  const isCi = event.kind === "ci";
  const ids = [...subscribers.map(({ session }) => session.id), ...(isCi ? await subscribersOfCommit(admitted) : [])];
  for (const id of new Set(followed ? [followed.id, ...ids] : ids)) {
    const kind = id === followed?.id ? "follow_up" : isCi && !muted ? "signal" : "context";
    await giveToSession(tx, id, { eventId: event.id, kind });
  }
}

/** A fork's CI result, or a commit status, names no pull request. Its commit does. */
async function subscribersOfCommit({ tx, thread, event }: Admitted): Promise<string[]> {
  const { sha } = event.details;
  if (!sha || thread.kind === "pull") return [];
  const subscriptions = await tx.db.subscription.findMany({
    where: {
      session: { state: { in: LIVE } },
      thread: {
        placeId: thread.placeId,
        muted: false,
        events: { some: { kind: "revision", details: { path: ["sha"], equals: sha } } },
      },
    },
  });
  return subscriptions.map(({ sessionId }) => sessionId);
}
