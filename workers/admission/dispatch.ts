import type { Tx } from "../../core/database/store.ts";
import { react, say } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { giveToRouter, giveToSession } from "../../core/events/inbox.ts";
import type { Person } from "../../core/people/accounts.ts";
import { postReading } from "../../core/sensors/sensors.ts";
import type { Services } from "../../core/services.ts";
import { type Session, type Subscriber, startSession, steerSession } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/thread.ts";
import type { Decision } from "../../policies/admission.ts";
import { REPO_FILE } from "../../policies/repo-file.ts";
import type { Trust } from "../../policies/trust.ts";
import { wakeCoder } from "../coder/news.ts";
import { runCommand } from "../commands/index.ts";
import { pairingNotice } from "../commands/people.ts";
import { noteForMuse } from "../muse/notice.ts";
import { noteForReview } from "../review/events.ts";
import { isReviewer, startReview } from "../review/start.ts";

export type Admitted = {
  services: Services;
  tx: Tx;
  thread: Thread;
  event: Event;
  person: Person;
  trust: Trust;
  subscribers: Subscriber[];
  /** The Session that a follow-up would be for. */
  followed?: Session;
  muted: boolean;
  /** Carries out a command that had to ask a Channel first. */
  prepared?: (tx: Tx) => Promise<string | undefined> | string;
};

/** Carries out a decision, in the transaction that stores its receipt. */
export async function dispatch(admitted: Admitted, decision: Decision): Promise<void> {
  const { tx, thread, event } = admitted;
  const { outcome } = decision;
  await noteForMuse(admitted, decision);
  if (outcome === "command") return runCommand(admitted);
  const origin = { thread, eventId: event.id, requester: event.actor };
  if (decision.rule === "unpaired") await say(tx, origin, await pairingNotice(admitted));
  if (decision.rule === "stranger-press") await say(tx, origin, "That button is only for people who are trusted here.");
  if (outcome === "follow_up" && admitted.followed && event.details.replyTo)
    await steerSession(tx, admitted.followed.id, { eventId: event.id, requester: event.actor, trust: admitted.trust });
  if (outcome === "follow_up" || outcome === "request") await react(tx, thread, event);
  await postReading(tx, admitted.services.live.policy, thread, event, decision);
  if (outcome === "start") await start(admitted, decision);
  if (outcome === "request") await giveToRouter(tx, thread.id, { eventId: event.id, kind: outcome });
  if (outcome === "candidate")
    await giveToRouter(tx, thread.id, { eventId: event.id, kind: outcome, note: decision.guidance });
  if (event.kind === "push" && event.details.paths?.includes(REPO_FILE)) {
    await tx.db.place.update({ where: { id: thread.placeId }, data: { repoFileAt: null } });
  }
  await noteForReview(admitted);
  await wakeCoder(tx, thread, event.details.sha);
  if (event.text) await tellSubscribers(admitted, outcome === "follow_up" ? admitted.followed : undefined);
}

async function start({ services, tx, thread, event, trust }: Admitted, decision: Decision & { outcome: "start" }) {
  const role = services.live.roles.get(decision.role);
  if (!role) throw new Error(`The rule ${decision.rule} names the Role ${decision.role}, which does not exist`);
  const requester = decision.asked ? event.actor : null;
  const session = { role, thread, eventId: event.id, eventIds: [event.id], trust, requester };
  if (decision.asked) await react(tx, thread, event);
  if (isReviewer(role)) await startReview(tx, { ...session, brief: decision.guidance ?? "Review this pull request." });
  else
    await startSession(tx, {
      ...session,
      brief: decision.guidance ?? "Respond to what has just happened in this Thread.",
      mayOwn: false,
    });
}

/** A Subscription carries context, never authority: only a follow-up or a CI result wakes anyone. */
async function tellSubscribers(admitted: Admitted, followed?: Session): Promise<void> {
  const { tx, event, subscribers, muted } = admitted;
  const isCi = event.kind === "ci";
  const ids = [...subscribers.map(({ session }) => session.id), ...(isCi ? await followersOfCommit(admitted) : [])];
  for (const id of new Set(followed ? [followed.id, ...ids] : ids)) {
    const kind = id === followed?.id ? "follow_up" : isCi && !muted ? "signal" : "context";
    await giveToSession(tx, id, { eventId: event.id, kind });
  }
}

/** A fork's CI result, or a commit status, names no pull request. Its commit does. */
async function followersOfCommit({ tx, thread, event }: Admitted): Promise<string[]> {
  const { sha } = event.details;
  if (!sha || thread.kind === "pull") return [];
  const subscriptions = await tx.db.subscription.findMany({
    where: {
      session: { state: { in: ["running", "waiting"] } },
      thread: {
        placeId: thread.placeId,
        muted: false,
        events: { some: { kind: "revision", details: { path: ["sha"], equals: sha } } },
      },
    },
  });
  return subscriptions.map(({ sessionId }) => sessionId);
}
