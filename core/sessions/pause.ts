import type { Tx } from "../database/store.ts";
import { setStatus } from "../effects/effects.ts";
import { revoke } from "../queues/leases.ts";
import { homeOf, LIVE, type Session } from "./sessions.ts";

/** A paused Session waits for this, and its worker leaves it alone. */
const RESUME = "resume";

export const isPaused = ({ waitingFor }: Pick<Session, "waitingFor">): boolean => waitingFor === RESUME;

/** Pauses a topmost Session with its children, at once: a model call in flight is dropped. Says whether it was live. */
export async function pauseSession(tx: Tx, session: Session, by: string): Promise<boolean> {
  const where = { rootId: session.id, state: { in: LIVE } };
  // Children's leases first, as in a stop.
  for (const { id } of await tx.db.session.findMany({ where, orderBy: { createdAt: "desc" }, select: { id: true } }))
    await revoke(tx.db, "session", id);
  const { count } = await tx.db.session.updateMany({ where, data: { state: "waiting", waitingFor: RESUME } });
  if (count === 0) return false;
  await setStatus(tx, await homeOf(tx.db, session), `Paused by ${by}.`, { final: true });
  return true;
}

/** Each goes on from its journal, and so back to waiting where it was. Says whether it was paused. */
export async function resumeSession({ db, wake }: Tx, { id: rootId }: Session): Promise<boolean> {
  const resumed = await db.session.updateManyAndReturn({
    where: { rootId, waitingFor: RESUME },
    data: { state: "running", waitingFor: null },
    select: { id: true },
  });
  for (const { id } of resumed) wake("session", id);
  return resumed.length > 0;
}
