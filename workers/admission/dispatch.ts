import { react, say } from "../../core/effects/effects.ts";
import { type Event } from "../../core/events/event.ts";
import { giveToRouter, giveToSession } from "../../core/events/inbox.ts";
import { idsOf } from "../../core/ids.ts";
import { LIVE, steerSession } from "../../core/sessions/sessions.ts";
import type { Decision } from "../../policies/admission.ts";
import type { Admitted } from "../feature/admitted.ts";
import { kindFor, kindOf, startRole } from "../feature/kind.ts";
import { interruptStrangers } from "../router/turns.ts";
import { dropWork } from "./deletions.ts";

/** Carries out a decision that is no command, in the transaction that stores its receipt. */
export async function dispatch(admitted: Admitted, decision: Decision, parts: Event[]): Promise<void> {
  if (admitted.event.kind === "deletion") await dropWork(admitted);
  await carryOut(admitted, decision, idsOf(parts));
  for (const part of parts) {
    // Admission has found out more of a lone Event than was stored.
    const each = parts.length > 1 ? { ...admitted, event: part } : admitted;
    for (const { onEvent } of admitted.services.features) await onEvent?.(each, decision);
    await tellSubscribers(each, decision);
  }
}

async function carryOut(admitted: Admitted, decision: Decision, partIds: string[]): Promise<void> {
  const { tx, thread, event, trust, followed } = admitted;
  const { id: eventId, actor: requester } = event;
  const isForRouter = decision.outcome === "request" || decision.outcome === "candidate";
  if (isForRouter && trust !== "stranger") await interruptStrangers(tx, thread.id);
  switch (decision.outcome) {
    case "request":
      await react(tx, thread, event);
      for (const id of partIds) await giveToRouter(tx, thread.id, { eventId: id, kind: "request" });
      return;
    case "candidate":
      for (const id of partIds)
        await giveToRouter(tx, thread.id, { eventId: id, kind: "candidate", note: decision.guidance });
      return;
    case "follow_up":
      // It reaches the inbox with `tellSubscribers`.
      if (followed && event.details.replyTo) await steerSession(tx, followed.id, { eventId, requester, trust });
      return react(tx, thread, event);
    case "start":
      return start(admitted, decision, partIds);
    default:
      if (decision.rule === "stranger-press")
        await say(
          tx,
          { thread, eventId, requester },
          "That button is only for people who are trusted here. Ask one of them to press it.",
        );
  }
}

async function start(
  { services, tx, thread, event, trust }: Admitted,
  decision: Decision & { outcome: "start" },
  eventIds: string[],
) {
  const role = services.live.roles.get(decision.role);
  if (!role) throw new Error(`The rule ${decision.rule} names the Role ${decision.role}, which does not exist`);
  if (decision.asked) await react(tx, thread, event);
  const usual = kindOf(services, kindFor(services, role)).brief ?? "Respond to what has just happened in this Thread.";
  const authority = { eventId: event.id, requester: decision.asked ? event.actor : null, trust };
  await startRole(tx, services, {
    ...authority,
    role,
    thread,
    brief: decision.guidance ?? usual,
    eventIds,
  });
}

/** A Subscription carries context, never authority: only a follow-up or a CI result wakes anyone. */
async function tellSubscribers(admitted: Admitted, { outcome }: Decision): Promise<void> {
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
