import { isPaused } from "../../../../core/sessions/pause.ts";
import { DAY_MS, fromNow } from "../../../../core/time.ts";
import { inAudiences } from "../../../../workers/feature/caller.ts";
import type { Call } from "../../../../workers/feature/operation.ts";
import { showEffects } from "../../../../workers/operations/events.ts";
import { NEWEST_FIRST } from "../../../../workers/operations/paging.ts";
import { threadsById } from "../../../../workers/operations/places.ts";
import { excerpt } from "../../../../workers/operations/reading.ts";

const MAX_OF_A_KIND = 50;

type Need = {
  id: string;
  kind: "approval" | "doubt" | "question" | "paused" | "alert" | "effect";
  text: string;
  href: string;
  at: Date;
  where?: string;
};

/** Decisions that are this caller's to make, and Sessions that wait for them. An operator can steer any Session. */
async function waitingOn(call: Call): Promise<Need[]> {
  const { services, caller } = call;
  const { db } = services.store;
  const theirs = { in: caller.accounts };
  const latest = { orderBy: NEWEST_FIRST, take: MAX_OF_A_KIND };
  const [approvals, doubts, waiting] = await Promise.all([
    db.approval.findMany({
      where: {
        state: "pending",
        expiresAt: { gt: new Date() },
        OR: [{ decider: theirs }, ...(caller.isAdmin ? [{ adminsDecide: true }] : [])],
      },
      ...latest,
    }),
    db.doubt.findMany({
      where: { OR: [{ holder: theirs }, ...(caller.isAdmin ? [{ holder: "admins" }] : [])] },
      ...latest,
    }),
    db.session.findMany({
      where: {
        state: "waiting",
        waitingFor: { in: ["person", "resume"] },
        parentId: null,
        requester: caller.reach && { in: caller.accounts },
      },
      orderBy: { updatedAt: "desc" },
      take: MAX_OF_A_KIND,
    }),
  ]);
  const said = await showEffects(call, { journalId: { in: waiting.map(({ id }) => id) }, slot: null }, 200);
  const needs = [
    ...approvals.map(({ id, sessionId, shown: text, createdAt: at }) => ({
      id,
      sessionId,
      text,
      at,
      kind: "approval" as const,
      href: `/approvals?id=${id}`,
    })),
    ...doubts.map(({ id, sessionId, question: text, createdAt: at }) => ({
      id,
      sessionId,
      text,
      at,
      kind: "doubt" as const,
      href: `/approvals?id=${id}`,
    })),
    ...waiting.map((session) => {
      const { id, brief, updatedAt: at } = session;
      const question = said.findLast(({ journalId, kind }) => journalId === id && kind === "message")?.text;
      const text = (!isPaused(session) && question) || brief;
      return {
        id,
        sessionId: id,
        text,
        at,
        kind: isPaused(session) ? ("paused" as const) : ("question" as const),
        href: `/sessions/${id}`,
      };
    }),
  ];
  const where = { id: { in: needs.map(({ sessionId }) => sessionId) }, ...inAudiences(caller) };
  const sessions = await db.session.findMany({ where, select: { id: true, threadId: true } });
  const threads = await threadsById(call, sessions);
  return needs.flatMap(({ sessionId, text, ...need }) => {
    const thread = threads.get(sessions.find(({ id }) => id === sessionId)?.threadId ?? "");
    return thread ? { ...need, text: excerpt(call, text), where: thread.name } : [];
  });
}

async function faults(call: Call): Promise<Need[]> {
  const [alerts, effects] = await Promise.all([
    call.services.store.db.alert.findMany({
      where: { state: "open" },
      orderBy: { updatedAt: "desc" },
      take: MAX_OF_A_KIND,
    }),
    showEffects(
      call,
      {
        state: { in: ["failed", "unknown"] },
        createdAt: { gte: fromNow(-DAY_MS) },
        NOT: { content: { path: ["kind"], equals: "reaction" } },
      },
      MAX_OF_A_KIND,
    ),
  ]);
  return [
    ...alerts.map(
      ({ id, title, updatedAt }): Need => ({ id, kind: "alert", text: title, href: `/alerts/${id}`, at: updatedAt }),
    ),
    ...effects.reverse().map(
      ({ id, kind, state, error, eventId, createdAt, thread }): Need => ({
        id,
        kind: "effect",
        text: excerpt(
          call,
          `Heddle's ${kind} ${state === "failed" ? "did not arrive" : "may not have arrived"}. ${error ?? ""}`,
        ),
        // What tells of an Alert answers no Event.
        href: eventId.startsWith("evt_") ? `/events/${eventId}` : `/search?q=${eventId}`,
        at: createdAt,
        where: thread.name,
      }),
    ),
  ];
}

export const readNeeds = async (call: Call): Promise<Need[]> =>
  (await Promise.all([waitingOn(call), call.caller.reach ? [] : faults(call)])).flat();
