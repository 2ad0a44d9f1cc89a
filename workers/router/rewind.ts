import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { dropDrafts } from "../../core/effects/drafts.ts";
import { unsaid, unsay } from "../../core/effects/unsaid.ts";
import { putBack } from "../../core/events/inbox.ts";
import { undeletedOf } from "../../core/events/versions.ts";
import { holdStill, revoke } from "../../core/queues/leases.ts";
import type { Services } from "../../core/services.ts";
import { firstAnswer } from "../feature/feature.ts";

/** It is under way, or put by until its model is back. */
async function isOpen(db: Db, services: Services, turnId: string): Promise<boolean> {
  if ((await db.turn.count({ where: { id: turnId, endedAt: null } })) > 0) return true;
  return (await firstAnswer(services, ({ isTurnHeld }) => isTurnHeld?.(db, turnId))) ?? false;
}

/** Whether nothing has been sent yet in answer to an item of a Router's inbox. */
export async function isUnanswered(db: Db, services: Services, { readBy }: { readBy: string | null }) {
  return !readBy || (await isOpen(db, services, readBy)) || (await unsaid(db, readBy)).length > 0;
}

/**
 * Takes these requests back from a Router that has yet to answer them, so that they wait unread with the others of
 * their Turn. The Router goes on at `at`.
 */
export async function rewind(tx: Tx, services: Services, threadId: string, eventIds: string[], at?: Date) {
  const { db } = tx;
  const read = () => db.inboxItem.findMany({ where: { inboxId: threadId, eventId: { in: eventIds } } });
  const states = await Promise.all((await read()).map((item) => isUnanswered(db, services, item)));
  if (!states.includes(true)) return;
  await holdStill(db, "router", threadId);
  // It may have begun or ended a Turn meanwhile.
  const turnIds = [...new Set((await read()).flatMap(({ readBy }) => readBy ?? []))];
  // A Turn for other requests goes on, and the next one reads the inbox afresh.
  const others = await db.turn.count({ where: { threadId, endedAt: null, id: { notIn: turnIds } } });
  if (others === 0 || at) await revoke(db, "router", threadId);
  tx.wake("router", threadId, at);
  for (const turnId of turnIds) {
    if (await mustFinish(db, turnId)) continue;
    if (!(await isOpen(db, services, turnId)) && !(await unsay(tx, turnId, threadId))) continue;
    await db.turn.updateMany({ where: { id: turnId, endedAt: null }, data: { endedAt: new Date() } });
    await dropDrafts(tx, [turnId]);
    await putBack(db, turnId);
  }
}

/** A Turn that has called a tool cannot be begun again, and so goes on for as long as any of its requests stands. */
async function mustFinish(db: Db, turnId: string): Promise<boolean> {
  const results = await db.step.count({ where: { journalId: turnId, data: { path: ["kind"], equals: "result" } } });
  return results > 0 && (await undeletedOf(db, turnId)).length > 0;
}

/** The same for requests that are no longer to be answered. */
export async function withdraw(tx: Tx, services: Services, threadId: string, eventIds: string[]): Promise<void> {
  await rewind(tx, services, threadId, eventIds);
  await tx.db.inboxItem.deleteMany({ where: { inboxId: threadId, eventId: { in: eventIds }, readBy: null } });
}

/** Whether anyone else waits for this Thread's Router. */
export async function servesOthers(db: Db, threadId: string, actor: string): Promise<boolean> {
  const others = await db.read`
    SELECT FROM "Turn" WHERE "threadId" = ${threadId} AND "endedAt" IS NULL AND requester IS DISTINCT FROM ${actor}
    UNION ALL SELECT FROM "InboxItem" JOIN "Event" event ON event.id = "eventId"
    WHERE "inboxId" = ${threadId} AND "readBy" IS NULL AND actor <> ${actor} LIMIT 1`;
  return others.length > 0;
}
