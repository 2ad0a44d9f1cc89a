import type { Tx } from "../../core/database/store.ts";
import { react } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { giveToRouter, giveToSession } from "../../core/events/inbox.ts";
import type { Services } from "../../core/services.ts";
import { type Session, type Subscriber, startSession } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/thread.ts";
import type { Decision, Trust } from "../../policies/admission.ts";
import { isReviewer, startReview } from "../review/start.ts";
import { runCommand } from "./commands.ts";
import { followedSession } from "./facts.ts";

export type Admitted = {
  services: Services;
  tx: Tx;
  thread: Thread;
  event: Event;
  trust: Trust;
  subscribers: Subscriber[];
};

/** Carries out a decision, in the transaction that stores its receipt. */
export async function dispatch(admitted: Admitted, decision: Decision): Promise<void> {
  const { tx, thread, event, subscribers } = admitted;
  const followed = decision.outcome === "follow_up" ? followedSession(event, subscribers) : undefined;
  if (followed || decision.outcome === "request") await react(tx, thread, event);

  if (decision.outcome === "command") return runCommand(admitted);
  if (decision.outcome === "start") await start(admitted, decision);
  if (decision.outcome === "request" || decision.outcome === "candidate") {
    await giveToRouter(tx, thread.id, { eventId: event.id, kind: decision.outcome });
  }
  if (event.text) await tellSubscribers(admitted, followed);
}

async function start(
  { services, tx, thread, event, trust }: Admitted,
  { role, asked }: Decision & { outcome: "start" },
) {
  const session = {
    role,
    thread,
    eventId: event.id,
    eventIds: [event.id],
    trust,
    requester: asked ? event.actor : null,
  };
  if (asked) await react(tx, thread, event);
  if (isReviewer(services.roles.get(role))) await startReview(tx, { ...session, brief: "Review this pull request." });
  else
    await startSession(tx, { ...session, brief: "Respond to what has just happened in this Thread.", mayOwn: false });
}

/** A Subscription carries context, never authority: only a follow-up or a CI result wakes anyone. */
async function tellSubscribers({ tx, thread, event, subscribers }: Admitted, followed?: Session): Promise<void> {
  const heard = event.kind === "ci" && !thread.muted ? "signal" : "context";
  for (const { session } of subscribers) {
    await giveToSession(tx, session.id, { eventId: event.id, kind: session.id === followed?.id ? "follow_up" : heard });
  }
}
