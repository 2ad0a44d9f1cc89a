import type { Code } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { ownEvent } from "../../core/events/event.ts";
import { giveToSession } from "../../core/events/inbox.ts";
import { insertEvent } from "../../core/events/intake.ts";
import { template } from "../../core/templates.ts";

const LINKED = template("features/accounts/linked.md")({});

/**
 * Takes up what was refused when a link was offered. A Session goes on from where it was, so that it does nothing twice.
 * Any other request is admitted again. One that was stopped or deleted meanwhile stays so.
 */
export async function goOn(tx: Tx, { refusedId: id, eventId, hash }: Code): Promise<void> {
  const { db } = tx;
  const asked = id && eventId && (await db.event.findFirst({ where: { id: eventId, erasedAt: null } }));
  if (!id || !asked || !asked.threadId) return;
  if (id === eventId) {
    await db.event.update({ where: { id }, data: { outcome: null, rule: null } });
    return tx.wake("admission", asked.threadId);
  }
  await db.session.updateMany({
    where: { id, state: { in: ["done", "failed"] } },
    data: { state: "running", result: null },
  });
  if ((await db.session.count({ where: { id, state: { not: "stopped" } } })) === 0) return;
  const notice = ownEvent(asked.channel, { key: `linked:${hash}`, kind: "message", text: LINKED });
  const noticeId = await insertEvent(db, notice, undefined, "own-message");
  if (noticeId) await giveToSession(tx, id, { eventId: noticeId, kind: "follow_up" });
}
