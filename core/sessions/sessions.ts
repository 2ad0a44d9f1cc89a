import { withdrawApprovals } from "../approvals/approvals.ts";
import type { Db } from "../database/client.ts";
import type { Session, SessionState } from "../database/generated/client.ts";
import { only } from "../database/statements.ts";
import type { Tx } from "../database/store.ts";
import { dropDrafts } from "../effects/drafts.ts";
import { type Origin, sayFailed } from "../effects/effects.ts";
import { type Exposure, exposureOfAll, merged } from "../events/exposure.ts";
import type { Authority } from "../people/authority.ts";
import { revoke } from "../queues/leases.ts";
import { getThread, type Thread } from "../threads/threads.ts";
import { tellOfStop } from "./reports.ts";

export type { Session };

export const LIVE: SessionState[] = ["running", "waiting"];

export const isLive = ({ state }: Session): boolean => LIVE.includes(state);

/** What work passes to all that comes of it, so that rights never grow on the way. */
export type Inherited = Pick<Session, "steerers" | "exposure">;

/** Of a Turn or a Session as it is now, since a Session can be steered while it runs. */
export async function inheritedFrom(db: Db, id: string): Promise<Inherited> {
  const rows = await db.read<Inherited>`
    SELECT steerers, exposure FROM "Session" WHERE id = ${id} UNION ALL SELECT '{}', exposure FROM "Turn" WHERE id = ${id}`;
  const { steerers, exposure } = only(rows, id);
  return { steerers, exposure: merged(exposure) };
}

/** A Session that gathers its children's work has read what they have. */
export async function exposureOfChildren(db: Db, parentId: string): Promise<Exposure> {
  return exposureOfAll(await db.session.findMany({ where: { parentId }, select: { exposure: true } }));
}

export async function subscribe(db: Db, sessionId: string, threadId: string, mayOwn: boolean): Promise<void> {
  await db.subscription.createMany({ data: { sessionId, threadId, mayOwn }, skipDuplicates: true });
}

/**
 * One that has ended goes on with the rights of whoever reopens it, and behind any Session that owns its
 * Threads by now. One that is live keeps its requester, and from now on is held to its steerer's rights too.
 */
export async function steerSession(tx: Tx, id: string, authority: Authority & { requester: string }) {
  refreshStatus(tx, { rootId: id, ...authority });
  await reopen(tx.db, id, { ...authority, steerers: [] });
  await addSteerer(tx.db, id, authority.requester);
}

/** It goes on as its asker's, with the `trust` that they have now, and is held to the rights of whoever retries it too. */
export async function retrySession(tx: Tx, session: Session, trust: Session["trust"], by: string): Promise<boolean> {
  refreshStatus(tx, session);
  await addSteerer(tx.db, session.id, by);
  return reopen(tx.db, session.id, { trust });
}

async function reopen(db: Db, id: string, rights: Partial<Authority & Inherited>): Promise<boolean> {
  const { count } = await db.session.updateMany({
    where: { id, state: { notIn: LIVE } },
    data: { ...rights, state: "running", result: null },
  });
  if (count > 0) await db.subscription.updateMany({ where: { sessionId: id }, data: { since: new Date() } });
  return count > 0;
}

async function addSteerer(db: Db, id: string, actor: string): Promise<void> {
  await db.$executeRaw`
    UPDATE "Session" SET steerers = array_append(steerers, ${actor})
    WHERE id = ${id} AND requester IS DISTINCT FROM ${actor}
      AND array_position(steerers, ${actor}) IS NULL`;
}

/** How it stands has changed, so its status is looked at again. */
export function refreshStatus(
  { wake }: Tx,
  { rootId, requester }: Pick<Session, "rootId" | "requester">,
  at?: Date,
): void {
  if (requester) wake("progress", rootId, at);
}

/** A Session's wait is over. */
export async function markRunning(tx: Tx, id: string): Promise<void> {
  refreshStatus(tx, await tx.db.session.update({ where: { id }, data: { state: "running", waitingFor: null } }));
}

const liveChildren = (db: Db, parentId: string) => db.session.findMany({ where: { parentId, state: { in: LIVE } } });

type Ended = "done" | "failed" | "stopped";

/** Ends its children and withdraws its Approvals too. Says whether it was still live. */
export async function endSession(tx: Tx, session: Session, state: Ended, result?: string) {
  const { id, parentId } = session;
  const { count } = await tx.db.session.updateMany({
    where: { id, state: { in: LIVE } },
    data: { state, waitingFor: null, result },
  });
  if (count === 0) return false;
  for (const child of await liveChildren(tx.db, id)) await stopSession(tx, child, "Its parent ended.");
  await withdrawApprovals(tx, id);
  if (parentId) tx.wake("session", parentId);
  refreshStatus(tx, session);
  return true;
}

/** Takes effect at once: its worker is fenced, so a model call in flight can say and do nothing. */
export async function stopSession(tx: Tx, session: Session, why: string): Promise<boolean> {
  // A child that is ending holds its own lease and wakes its parent's, so the leases are taken in that order.
  for (const { id } of [...(await liveChildren(tx.db, session.id)), session]) await revoke(tx.db, "session", id);
  tx.wake("session", session.id);
  if (!(await endSession(tx, session, "stopped", why))) return false;
  await dropDrafts(tx, [session.id]);
  const index = await tx.db.step.count({ where: { journalId: session.id } });
  await tx.db.step.createMany({ data: { journalId: session.id, index, data: { kind: "end" } } });
  // What it was told before the stop is stopped with it.
  await tx.db.inboxItem.updateMany({ where: { inboxId: session.id, readBy: null }, data: { readBy: session.id } });
  return true;
}

/** A stop that comes from outside a Session's own Thread is told there, or its requester would wait in vain. */
export async function stopSessionFrom(tx: Tx, session: Session, by: string, threadId?: string): Promise<boolean> {
  const stopped = await stopSession(tx, session, `Stopped by ${by}.`);
  if (stopped) await tellOfStop(tx, session.id, threadId);
  if (stopped && session.requester && !session.parentId && threadId !== session.threadId)
    await sayFailed(
      tx,
      await homeOf(tx.db, session),
      `My work on this was stopped by ${by}. Ask again if you still want it.`,
    );
  return stopped;
}

export const originOf = ({ id, eventId, requester, role, roleVersion }: Session, thread: Thread): Origin => ({
  thread,
  eventId,
  requester,
  journalId: id,
  role: { name: role, version: roleVersion },
});

/** The origin of what a Session says in its own Thread. */
export const homeOf = async (db: Db, session: Session) => originOf(session, await getThread(db, session.threadId));

export type Subscriber = { session: Session; owns: boolean };

/** The live Sessions that hear a Thread. A pull request's subscribers hear its review threads too. */
export async function subscribersOf(db: Db, { id }: Pick<Thread, "id">): Promise<Subscriber[]> {
  const subscribed = await db.read<Session & { mayOwn: boolean }>`
    SELECT session.*, "mayOwn" AND subscription."threadId" = ${id} AS "mayOwn"
    FROM "Subscription" subscription JOIN "Session" session ON session.id = "sessionId"
    WHERE subscription."threadId" IN (${id}, (SELECT "parentId" FROM "Thread" WHERE id = ${id}))
      AND state IN ('running', 'waiting') ORDER BY since`;
  const owner = subscribed.find(({ mayOwn }) => mayOwn)?.id;
  // One that hears both the Thread and its parent is there twice.
  const sessions = new Map<string, Session>(subscribed.map((session) => [session.id, session]));
  return [...sessions.values()].map((session) => ({ session, owns: session.id === owner }));
}
