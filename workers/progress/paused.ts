import { createEffect, dropUnsent, statusSlot, unsettledEffects } from "../../core/effects/effects.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { isLive, originOf, type Session } from "../../core/sessions/sessions.ts";
import { getThread } from "../../core/threads/threads.ts";
import { fromNow, SECOND_MS, soonest } from "../../core/time.ts";
import { deliver } from "../delivery/deliver.ts";
import { removeStatus } from "./status.ts";

const PAUSED = "An admin has paused all my work. I will go on with this when they resume it.";

/** A restore ends its pause without waking anything. */
const LOOK_AGAIN_MS = 30 * SECOND_MS;

/** While all is paused, a status that is shown says that, in fixed words. Delivery is stopped, so it is sent from here. */
export async function showPause(services: Services, lease: Lease, session: Session): Promise<Date | undefined> {
  const { db } = services.store;
  const slot = statusSlot(session.id);
  const shown = await removeStatus(db, lease, () => isLive(session));
  if (shown?.content.kind === "message" && shown.content.text !== PAUSED) {
    const origin = { ...originOf(session, await getThread(db, shown.threadId)), eventId: shown.eventId };
    const content = { ...shown.content, text: PAUSED, buttons: undefined };
    await lease.transaction(async (tx) => {
      await dropUnsent(tx.db, shown.threadId, slot);
      await createEffect(tx, origin, content, { slot });
    });
  }
  const where = { journalId: session.id, slot, dueAt: { not: null } };
  const times = [isLive(session) ? fromNow(LOOK_AGAIN_MS) : undefined];
  for (const { threadId } of await db.effect.findMany({ where, distinct: "threadId" }))
    times.push(await sendStatus(services, lease, threadId, slot));
  return soonest(times);
}

/** Returns when to try again, if a version has to wait. */
async function sendStatus(services: Services, lease: Lease, threadId: string, slot: string): Promise<Date | undefined> {
  const { db } = services.store;
  const thread = await getThread(db, threadId);
  for (;;) {
    const effect = (await unsettledEffects(db, threadId)).find((each) => each.slot === slot);
    if (!effect?.dueAt) return;
    if (effect.dueAt > new Date()) return effect.state === "sending" ? fromNow(SECOND_MS) : effect.dueAt;
    await deliver({ services, lease, thread }, effect);
  }
}
