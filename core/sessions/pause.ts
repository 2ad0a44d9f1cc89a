import type { Tx } from "../database/store.ts";
import { dropDrafts } from "../effects/drafts.ts";
import { revoke } from "../queues/leases.ts";
import { LIVE, refreshStatus, type Session } from "./sessions.ts";

/** A paused Session waits for this, and its worker leaves it alone. */
const RESUME = "resume";

export const isPaused = ({ waitingFor }: Pick<Session, "waitingFor">): boolean => waitingFor === RESUME;

/** Pauses a topmost Session with its children, at once: a model call in flight is dropped. Says whether it was live. */
export async function pauseSession(tx: Tx, session: Session): Promise<boolean> {
  const where = { rootId: session.id, state: { in: LIVE } };
  // Children's leases first, as in a stop.
  for (const { id } of await tx.db.session.findMany({ where, orderBy: { createdAt: "desc" }, select: { id: true } }))
    await revoke(tx.db, "session", id);
  const { count } = await tx.db.session.updateMany({ where, data: { state: "waiting", waitingFor: RESUME } });
  if (count === 0) return false;
  await dropDrafts(tx, [session.id]);
  refreshStatus(tx, session);
  return true;
}

/** Each goes on from its journal, and so back to waiting where it was. Says whether it was paused. */
export async function resumeSession(tx: Tx, session: Session): Promise<boolean> {
  const resumed = await tx.db.session.updateManyAndReturn({
    where: { rootId: session.id, waitingFor: RESUME },
    data: { state: "running", waitingFor: null },
    select: { id: true },
  });
  for (const { id } of resumed) tx.wake("session", id);
  refreshStatus(tx, session);
  return resumed.length > 0;
}
