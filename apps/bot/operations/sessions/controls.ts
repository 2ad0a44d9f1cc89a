import { z } from "zod";
import { audit } from "../../../../core/audit/audit.ts";
import type { Tx } from "../../../../core/database/store.ts";
import { giveToSession } from "../../../../core/events/inbox.ts";
import { insertEvent } from "../../../../core/events/intake.ts";
import { marksOf } from "../../../../core/events/pasted.ts";
import { REPLACE_IT } from "../../../../core/messages/warn-of-paste.ts";
import { trustOf } from "../../../../core/rights/trust.ts";
import { pauseSession, resumeSession } from "../../../../core/sessions/pause.ts";
import { retrySession, steerSession, stopSessionFrom } from "../../../../core/sessions/sessions.ts";
import { Refusal } from "../../../../policies/refusal.ts";
import { byId } from "../../../../workers/feature/input.ts";
import { action, type Call } from "../../../../workers/feature/operation.ts";
import { inert } from "../../../../workers/operations/reading.ts";
import {
  CONSOLE_RULE,
  displayName,
  messageText,
  requireTrust,
  saidBy,
  sayCommand,
} from "../../../../workers/operations/speaking.ts";
import { barsOf, type Control, type FoundSession, findSession } from "./find.ts";
import { sessionSchema } from "./records.ts";

const RETRY = "Please try again, from where you left off.";

/** Words that are sent again under one key are taken once. */
const steering = byId.extend({ text: messageText, key: z.string().max(100).optional() });

async function controlled(call: Call, id: string, control: Control): Promise<FoundSession> {
  const session = await findSession(call, id);
  const bar = (await barsOf(call, session))[control];
  if (bar) throw new Refusal("conflict", bar);
  return session;
}

const record = ({ db }: Tx, { caller }: Call, { id }: FoundSession, outcome: string) =>
  audit(db, { kind: "decision", action: "session", subject: id, outcome, actor: caller.actor });

/** What it began with, unless its asker has less by now. */
async function askersTrust({ services }: Call, { requester, trust, thread }: FoundSession) {
  const now = requester ? await trustOf(services, requester, thread.place) : trust;
  return now === "admin" || trust === "stranger" ? trust : now;
}

/** The words are an Event of the Session's Thread, whose Audience may read them in its report. */
async function steer(call: Call, session: FoundSession, text: string, outcome: "steered" | "retried", key?: string) {
  const { services, caller } = call;
  const { place } = session.thread;
  const trust = await requireTrust(call, place);
  const askers = outcome === "retried" && (await askersTrust(call, session));
  await services.store.transaction(async (tx) => {
    const said = saidBy(call, place.channel, text);
    if (key) said.key = `console:${caller.actor}:${session.id}:${key}`;
    const eventId = await insertEvent(tx.db, said, session.threadId, CONSOLE_RULE);
    if (!eventId) return;
    await tx.db.event.update({ where: { id: eventId }, data: { outcome: "follow_up", facts: { trust } } });
    if (!askers) await steerSession(tx, session.id, { eventId, requester: caller.actor, trust });
    else if (!(await retrySession(tx, session, askers, caller.actor)))
      throw new Refusal("conflict", "It is under way again already.");
    await giveToSession(tx, session.id, { eventId, kind: "follow_up" });
    await record(tx, call, session, outcome);
  });
}

const command = (call: Call, session: FoundSession, ask: "take over" | "hand back" | "review") =>
  sayCommand(call, session.thread, ask, (tx) => record(tx, call, session, `asked to ${ask}`));

const switching = (
  control: Control,
  outcome: string,
  change: (tx: Tx, session: FoundSession, by: string) => Promise<boolean>,
) =>
  action({ needs: "operator", input: byId }, async (call, { id }) => {
    const session = await controlled(call, id, control);
    await call.services.store.transaction(async (tx) => {
      if (!(await change(tx, session, displayName(call.caller.actor))))
        throw new Refusal("conflict", `It was not ${outcome}: it has just changed.`);
      await record(tx, call, session, outcome);
    });
    return `It is ${outcome}.`;
  });

export const sessionControls = {
  stop: action(
    {
      needs: "operator",
      api: { route: "POST /sessions/:id/stop", scope: "chat", summary: "Stop a Session, unless it has ended" },
      input: byId,
      returns: sessionSchema.extend({ wasLive: z.boolean().describe("False if it had ended already.") }),
      says: ({ wasLive }) => (wasLive ? "It is stopped." : "It had ended already."),
    },
    async (call, { id }) => {
      const session = await findSession(call, id);
      const wasLive = await call.services.store.transaction(async (tx) => {
        const stopped = await stopSessionFrom(tx, session, displayName(call.caller.actor));
        if (stopped) await record(tx, call, session, "stopped");
        return stopped;
      });
      return inert(call, { ...(await findSession(call, id)), wasLive }, "brief", "result");
    },
  ),
  pause: switching("pause", "paused", pauseSession),
  resume: switching("resume", "resumed", resumeSession),

  steer: action({ needs: "operator", input: steering }, async (call, { id, text, key }) => {
    await steer(call, await controlled(call, id, "steer"), text, "steered", key);
    const read = "It will read that before its next Step.";
    if (marksOf(text, call.services.redact).length === 0) return read;
    return `${read} It held what looks like a credential, which is masked. ${REPLACE_IT}`;
  }),

  retry: action({ needs: "operator", input: byId }, async (call, { id }) => {
    const session = await controlled(call, id, "retry");
    const isReview = session.kind === "review";
    await (isReview ? command(call, session, "review") : steer(call, session, RETRY, "retried"));
    return isReview ? "A new review has been asked for." : "It goes on from where it left off.";
  }),

  takeOver: action({ needs: "operator", input: byId }, async (call, { id }) => {
    await command(call, await controlled(call, id, "takeOver"), "take over");
    return "Heddle will post its branch and notes in the Thread.";
  }),

  handBack: action({ needs: "operator", input: byId }, async (call, { id }) => {
    await command(call, await controlled(call, id, "handBack"), "hand back");
    return "Heddle will go on from what you pushed.";
  }),
};
