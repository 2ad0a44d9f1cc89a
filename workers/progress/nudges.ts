import type { Approval } from "../../core/approvals/approvals.ts";
import { say } from "../../core/effects/effects.ts";
import { type Nudge, nudge } from "../../core/messages/nudge.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { homeOf, originOf, type Session } from "../../core/sessions/sessions.ts";
import { getThread } from "../../core/threads/threads.ts";
import { DAY_MS, HOUR_MS, showTime, soonest } from "../../core/time.ts";
import type { Final } from "../feature/kind.ts";
import type { SessionContext } from "../feature/session-tool.ts";

/** Reminds people of a Session's question and its Approvals. Returns when the next reminder is due. */
export async function sendNudges(services: Services, lease: Lease, session: Session, approvals: Approval[]) {
  const nudges = session.waitingFor === "person" ? await ofQuestion(services, session) : [];
  for (const approval of approvals) nudges.push(...(await ofApproval(services, session, approval)));
  const dues = [];
  for (const each of nudges) dues.push(await nudge(services, lease, each));
  return soonest(dues);
}

async function ofQuestion({ store: { db } }: Services, session: Session): Promise<Nudge[]> {
  const where = { journalId: session.id, threadId: session.threadId, slot: null };
  const question = await db.effect.findFirst({ where, orderBy: { seq: "desc" } });
  if (!question) return [];
  const text = "I still need an answer to my question before I can go on. I will not ask again.";
  const dueAt = new Date(Number(question.createdAt) + DAY_MS);
  return [{ about: question.id, dueAt, origin: await homeOf(db, session), text, whom: session.requester }];
}

/** Halfway to its end, if it lasts an hour or more: in the Thread of whoever asked, or else wherever the admins were asked. */
async function ofApproval({ store: { db } }: Services, session: Session, approval: Approval): Promise<Nudge[]> {
  const { id, decider, createdAt, expiresAt } = approval;
  if (expiresAt <= new Date() || Number(expiresAt) - Number(createdAt) < HOUR_MS) return [];
  const where = { journalId: approval.sessionId, slot: id, ...(decider && { threadId: session.threadId }) };
  const cards = await db.effect.findMany({ where, distinct: "threadId" });
  const text = `I am still waiting for an Approval: see my request above. With no answer by ${showTime(expiresAt)}, I will let it go.`;
  const dueAt = new Date((Number(createdAt) + Number(expiresAt)) / 2);
  const threads = await Promise.all(cards.map(({ threadId }) => getThread(db, threadId)));
  return threads.map((thread) => ({ about: id, dueAt, origin: originOf(session, thread), text, whom: decider }));
}

/** How a Session ends whose question was never answered. Nobody waits for these words, so they keep to quiet hours. */
export function lettingGo({ origin }: SessionContext): Final {
  const text = "I had no answer to my question, so I have let this go. Give me the answer, and I will pick it up.";
  return { do: "answer", text, publish: (tx) => say(tx, origin, text, { unasked: true }) };
}
