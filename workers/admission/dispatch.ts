import { react, say } from "../../core/effects/effects.ts";
import { giveToRouter } from "../../core/events/inbox.ts";
import { postReading } from "../../core/sensors/sensors.ts";
import { startSession, steerSession } from "../../core/sessions/sessions.ts";
import type { Decision } from "../../policies/admission.ts";
import { wakeCoder } from "../coder/news.ts";
import { runCommand } from "../commands/index.ts";
import { pairingNotice } from "../commands/people.ts";
import { noteForMuse } from "../muse/notice.ts";
import { noteForReview } from "../review/events.ts";
import { isReviewer, REVIEW_BRIEF, startReview } from "../review/start.ts";
import { interruptStrangers } from "../router/turns.ts";
import type { Admitted } from "./admitted.ts";
import { tellSubscribers } from "./subscribers.ts";

/** Each is told of every Event but a command, whatever became of it, and picks out those that it cares for. */
const LISTENERS: ((admitted: Admitted, decision: Decision) => Promise<unknown>)[] = [
  noteForMuse,
  ({ services, tx, thread, event }, decision) => postReading(tx, services.live.policy, thread, event, decision),
  noteForReview,
  ({ tx, thread, event }) => wakeCoder(tx, thread, event.details.sha),
  tellSubscribers,
];

/** Carries out a decision, in the transaction that stores its receipt. */
export async function dispatch(admitted: Admitted, decision: Decision): Promise<void> {
  if (decision.outcome === "command") return runCommand(admitted);
  await carryOut(admitted, decision);
  for (const listener of LISTENERS) await listener(admitted, decision);
}

async function carryOut(admitted: Admitted, decision: Decision): Promise<void> {
  const { tx, thread, event, trust, followed } = admitted;
  const { id: eventId, actor: requester } = event;
  const isForRouter = decision.outcome === "request" || decision.outcome === "candidate";
  if (isForRouter && trust !== "stranger") await interruptStrangers(tx, thread.id);
  switch (decision.outcome) {
    case "request":
      await react(tx, thread, event);
      return giveToRouter(tx, thread.id, { eventId, kind: "request" });
    case "candidate":
      return giveToRouter(tx, thread.id, { eventId, kind: "candidate", note: decision.guidance });
    case "follow_up":
      // It reaches the inbox with `tellSubscribers`.
      if (followed && event.details.replyTo) await steerSession(tx, followed.id, { eventId, requester, trust });
      return react(tx, thread, event);
    case "start":
      return start(admitted, decision);
    default:
      return answerStranger(admitted, decision);
  }
}

async function start({ services, tx, thread, event, trust }: Admitted, decision: Decision & { outcome: "start" }) {
  const role = services.live.roles.get(decision.role);
  if (!role) throw new Error(`The rule ${decision.rule} names the Role ${decision.role}, which does not exist`);
  const requester = decision.asked ? event.actor : null;
  const session = { role, thread, eventId: event.id, eventIds: [event.id], trust, requester };
  if (decision.asked) await react(tx, thread, event);
  if (isReviewer(role)) await startReview(tx, { ...session, brief: decision.guidance ?? REVIEW_BRIEF });
  else
    await startSession(tx, {
      ...session,
      brief: decision.guidance ?? "Respond to what has just happened in this Thread.",
      mayOwn: false,
    });
}

/** The two ignored Events that get a reply. */
async function answerStranger(admitted: Admitted, { rule }: Decision): Promise<void> {
  const { tx, thread, event } = admitted;
  const origin = { thread, eventId: event.id, requester: event.actor };
  if (rule === "unpaired") await say(tx, origin, await pairingNotice(admitted));
  if (rule === "stranger-press") await say(tx, origin, "That button is only for people who are trusted here.");
}
