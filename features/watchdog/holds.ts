import { type Db } from "../../core/database/client.ts";
import type { Hold } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { type Origin, say } from "../../core/effects/effects.ts";
import { putBack } from "../../core/events/inbox.ts";
import type { Tier } from "../../core/models/model.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { LIVE, refreshStatus } from "../../core/sessions/sessions.ts";
import { DAY_MS, fromNow, MINUTE_MS } from "../../core/time.ts";
import type { Failure } from "../../workers/agent/moves.ts";
import { kindOf } from "../../workers/feature/kind.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";

const MAX_HOLD_MS = DAY_MS;
/** Work that keeps failing on a server that serves others is at fault itself. */
const MAX_RESUMES = 3;
/** Work that was released this long ago, and has not been held again, got through or ended. */
const TRIAL_MS = 10 * MINUTE_MS;

const mayWait = ({ createdAt, resumes }: Hold) => resumes < MAX_RESUMES && createdAt > fromNow(-MAX_HOLD_MS);

const isSessionHold = ({ id, journalId }: Hold): boolean => id === journalId;

/** Puts work by until the model server is back, and tells whoever asked, once. False where it has waited enough. */
async function hold(tx: Tx, id: string, origin: Origin, tier: Tier, { reason, evidence = "" }: Failure) {
  const { thread, eventId, journalId = id, requester } = origin;
  const siblings = await tx.db.hold.findMany({ where: { eventId } });
  const earlier = siblings.find((each) => each.id === id);
  const worked = earlier && { journalId, tier, error: null, createdAt: { gt: earlier.heldAt } };
  // Work that has moved since is not at fault, and its wait begins anew.
  const anew = worked && (await tx.db.modelCall.count({ where: worked })) > 0 && { resumes: 0, createdAt: new Date() };
  if (earlier && !anew && !mayWait(earlier)) {
    await tx.db.hold.deleteMany({ where: { id } });
    return false;
  }
  const held = { journalId, threadId: thread.id, eventId, tier, evidence, heldAt: new Date(), releasedAt: null };
  await tx.db.hold.upsert({ where: { id }, create: { id, ...held }, update: { ...held, ...anew } });
  if (requester && siblings.length === 0)
    await say(tx, origin, `I cannot go on just now: ${reason}. I will pick this up once that clears, within a day.`);
  tx.wake("watchdog", "outside");
  return true;
}

/** A Turn ends, so that its Thread stays free, and its requests go before the Router again later. */
export const holdTurn = (tx: Tx, origin: Origin, failure: Failure): Promise<boolean> =>
  hold(tx, origin.eventId, origin, "fast", failure);

export const isTurnHeld = async (db: Db, journalId: string): Promise<boolean> =>
  (await db.hold.count({ where: { journalId, releasedAt: null } })) > 0;

export async function dropHeldTurns({ db }: Tx, threadId: string): Promise<boolean> {
  return (await db.hold.deleteMany({ where: { threadId, id: { startsWith: "evt_" }, releasedAt: null } })).count > 0;
}

/** Returns when it is to try by itself, if it is held. */
export async function holdSession(context: SessionContext, failure: Failure): Promise<Date | undefined> {
  const { services, session, origin, role, journal } = context;
  let isHeld = false;
  await journal.commit(async (tx) => {
    isHeld = await hold(tx, session.id, origin, role.tier, failure);
    if (!isHeld) return;
    await tx.db.session.update({ where: { id: session.id }, data: { state: "waiting", waitingFor: "model" } });
    refreshStatus(tx, session);
    await kindOf(services, session).held?.(tx, context, failure.reason);
  });
  return isHeld ? fromNow(MAX_HOLD_MS) : undefined;
}

async function release({ db, wake }: Tx, held: Hold, { hasCleared }: { hasCleared: boolean }): Promise<void> {
  const { id, journalId, threadId, heldAt } = held;
  const data = { releasedAt: new Date(), resumes: { increment: Number(hasCleared) } };
  if ((await db.hold.updateMany({ where: { id, heldAt, releasedAt: null }, data })).count === 0) return;
  if (isSessionHold(held)) {
    await db.session.updateMany({ where: { id, waitingFor: "model" }, data: { state: "running", waitingFor: null } });
    wake("session", id);
  } else {
    await putBack(db, journalId);
    wake("router", threadId);
  }
}

/**
 * Resumes what a tier's server held up, once a call to it has worked. Only a real call shows that there is credit
 * again, and a refused one is free, so now and then one piece of work is let go to try. Returns what is still held.
 */
export async function resume({ store: { db } }: Services, lease: Lease, tier: string, retryMs: number) {
  await db.hold.deleteMany({ where: { releasedAt: { lt: fromNow(-TRIAL_MS) } } });
  const all = await db.hold.findMany({ where: { tier }, orderBy: { heldAt: "asc" } });
  if (!all[0]) return [];
  const ended = await db.session.findMany({ where: { id: { in: all.map(({ id }) => id) }, state: { notIn: LIVE } } });
  const holds = all.filter((each) => !(isSessionHold(each) && ended.some(({ id }) => id === each.id)));
  await db.hold.deleteMany({ where: { id: { in: ended.map(({ id }) => id) } } });
  const where = { tier, error: null, createdAt: { gt: all[0].heldAt } };
  const workedAt = Number((await db.modelCall.aggregate({ where, _max: { createdAt: true } }))._max.createdAt);

  const stuck = holds.filter(({ heldAt }) => Number(heldAt) >= workedAt);
  const isTimeToTry = stuck.every(({ heldAt, releasedAt }) => (releasedAt ?? heldAt) < fromNow(-retryMs));
  const scout = isTimeToTry ? stuck.find(({ releasedAt }) => !releasedAt) : undefined;
  for (const each of holds.filter(({ releasedAt }) => !releasedAt)) {
    const hasCleared = !stuck.includes(each);
    if (hasCleared || each === scout || each.createdAt < fromNow(-MAX_HOLD_MS))
      await lease.transaction((tx) => release(tx, each, { hasCleared }));
  }
  return stuck;
}
