import type { Db } from "../database/client.ts";
import type { Session, SessionState, Trust } from "../database/generated/client.ts";
import type { Tx } from "../database/store.ts";
import { type Origin, setStatus } from "../effects/effects.ts";
import { giveToSession } from "../events/inbox.ts";
import { createId } from "../ids.ts";
import { revoke } from "../queues/leases.ts";
import type { Thread } from "../threads/thread.ts";
import { getThread } from "../threads/threads.ts";

export type { Session };

export const LIVE: SessionState[] = ["running", "waiting"];

export const isLive = ({ state }: Session): boolean => LIVE.includes(state);

/** Code takes this from the triggering Event. `requester` is null when nobody asked. */
export type Authority = { eventId: string; requester: string | null; trust: Trust };

export type NewSession = Authority & {
  role: string;
  brief: string;
  thread: Thread;
  /** The Events that it is to handle. */
  eventIds: string[];
  mayOwn: boolean;
};

export async function startSession(tx: Tx, { thread, eventIds, mayOwn, ...fields }: NewSession): Promise<string> {
  const id = createId("session");
  const { placeId, place } = thread;
  await tx.db.session.createMany({
    data: { id, ...fields, threadId: thread.id, placeId, visibility: place.visibility },
  });
  await subscribe(tx.db, id, thread.id, mayOwn);
  for (const eventId of eventIds) await giveToSession(tx, id, { eventId, kind: "request" });
  return id;
}

export async function subscribe(db: Db, sessionId: string, threadId: string, mayOwn: boolean): Promise<void> {
  await db.subscription.createMany({ data: { sessionId, threadId, mayOwn }, skipDuplicates: true });
}

/** It goes on with the rights of whoever reopened it, and behind any Session that owns its Threads by now. */
export async function reopenSession({ db }: Tx, id: string, authority: Authority): Promise<void> {
  const { count } = await db.session.updateMany({
    where: { id, state: { notIn: LIVE } },
    data: { ...authority, state: "running", result: null },
  });
  if (count > 0) await db.subscription.updateMany({ where: { sessionId: id }, data: { since: new Date() } });
}

/** Takes effect at once: its worker is fenced, so a model call in flight can say and do nothing. */
export async function stopSession(tx: Tx, session: Session, why: string): Promise<void> {
  await revoke(tx.db, "session", session.id);
  tx.wake("session", session.id);
  const { count } = await tx.db.session.updateMany({
    where: { id: session.id, state: { in: LIVE } },
    data: { state: "stopped", waitingFor: null, result: why },
  });
  if (count === 0) return;
  const index = await tx.db.step.count({ where: { journalId: session.id } });
  if (index > 0) await tx.db.step.create({ data: { journalId: session.id, index, data: { kind: "end" } } });
  // What it was told before the stop is stopped with it.
  await tx.db.inboxItem.updateMany({ where: { inboxId: session.id, readBy: null }, data: { readBy: session.id } });
  await setStatus(tx, originOf(session, await getThread(tx.db, session.threadId)), why, { final: true });
}

export const originOf = ({ id, eventId, requester }: Session, thread: Thread): Origin => ({
  thread,
  eventId,
  requester,
  journalId: id,
});

export type Subscriber = { session: Session; owns: boolean };

/** The live Sessions that hear a Thread. A pull request's subscribers hear its review threads too. */
export async function subscribersOf(db: Db, { id, parentId }: Thread): Promise<Subscriber[]> {
  const subscriptions = await db.subscription.findMany({
    where: { threadId: { in: parentId ? [id, parentId] : [id] }, session: { state: { in: LIVE } } },
    orderBy: { since: "asc" },
    include: { session: true },
  });
  const owner = subscriptions.find(({ mayOwn, threadId }) => mayOwn && threadId === id)?.sessionId;
  const sessions = new Map(subscriptions.map(({ session }) => [session.id, session]));
  return [...sessions.values()].map((session) => ({ session, owns: session.id === owner }));
}
