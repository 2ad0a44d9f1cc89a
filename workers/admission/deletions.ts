import { OPEN_APPROVALS } from "../../core/approvals/approvals.ts";
import { takeDown } from "../../core/effects/effects.ts";
import { unsay } from "../../core/effects/unsaid.ts";
import { changedBy, undeleted } from "../../core/events/versions.ts";
import { idsOf } from "../../core/ids.ts";
import { tellOfStop } from "../../core/sessions/reports.ts";
import { isLive, originOf, type Session, stopSession } from "../../core/sessions/sessions.ts";
import { getThread } from "../../core/threads/threads.ts";
import type { Admitted } from "../feature/admitted.ts";
import { withdraw } from "../router/rewind.ts";

/** Nobody waits for the answer to a message that is gone, so its work ends without a word. */
export async function dropWork(admitted: Admitted): Promise<void> {
  const { tx, services, thread, event } = admitted;
  const { db } = tx;
  const ids = await changedBy(db, event);
  // Sessions go first, as one that is ending may be waking the Router; and again after, as a Turn may just have started one.
  await dropSessions(admitted, ids);
  await withdraw(tx, services, thread.id, ids);
  await dropSessions(admitted, ids);
  await db.inboxItem.deleteMany({ where: { eventId: { in: ids }, readBy: null, kind: "follow_up" } });
  await db.send`
    DELETE FROM "Effect" WHERE "eventId" = ANY(${ids}) AND state = 'pending' AND content->>'kind' = 'reaction'`;
}

async function dropSessions(admitted: Admitted, ids: string[]): Promise<void> {
  const { tx, thread } = admitted;
  const { db } = tx;
  const given = await db.inboxItem.findMany({ where: { eventId: { in: ids }, kind: "request" } });
  const OR = [{ eventId: { in: ids } }, { id: { in: given.map(({ inboxId }) => inboxId) } }];
  for (const session of await db.session.findMany({ where: { OR, parentId: null } })) {
    const requests = await db.inboxItem.findMany({ where: { inboxId: session.id, kind: "request" } });
    const began = requests.map(({ eventId }) => eventId);
    // One that was reopened works for the message that reopened it.
    const causes = began.includes(session.eventId) ? began : [session.eventId];
    if ((await undeleted(db, causes)).length > 0) continue;
    if (isLive(session)) await stopQuietly(admitted, session);
    for (const threadId of new Set([thread.id, session.threadId])) await unsay(tx, session.id, threadId);
  }
}

async function stopQuietly({ tx, thread }: Admitted, session: Session): Promise<void> {
  const { db } = tx;
  const sessionId = { in: idsOf(await db.session.findMany({ where: { rootId: session.id } })) };
  const approvals = await db.approval.findMany({ where: { sessionId, state: { in: OPEN_APPROVALS } } });
  if (!(await stopSession(tx, session, "Its request was deleted."))) return;
  await tellOfStop(tx, session.id, thread.id);
  const cards = await db.effect.groupBy({ by: ["threadId", "slot"], where: { slot: { in: idsOf(approvals) } } });
  for (const { threadId, slot } of cards)
    if (slot) await takeDown(tx, originOf(session, await getThread(db, threadId)), slot);
}
