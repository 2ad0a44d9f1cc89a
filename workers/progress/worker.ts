import type { Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { isPaused } from "../../core/sessions/pause.ts";
import { isLive } from "../../core/sessions/sessions.ts";
import { soonest } from "../../core/time.ts";
import { sendNudges } from "./nudges.ts";
import { showPause } from "./paused.ts";
import { standingOf } from "./standing.ts";
import { keepStatus, removeStatus } from "./status.ts";

/**
 * Keeps whoever asked for a Session in the picture. It reads how the work stands from the database, so the Session
 * only has to wake it, and whatever ends the work takes its status down.
 */
export function progressWorker(services: Services): Worker {
  const { db } = services.store;
  return {
    queue: "progress",
    concurrency: 8,
    async run(lease) {
      const session = await db.session.findUnique({ where: { id: lease.id } });
      if (session && (await db.pause.count()) > 0) return showPause(services, lease, session);
      if (!session || session.parentId || !isLive(session)) {
        await removeStatus(db, lease);
        return;
      }
      const standing = await standingOf(services, session);
      const statusAt = session.requester ? await keepStatus(services, lease, session, standing) : undefined;
      const nudgeAt = isPaused(session) ? undefined : await sendNudges(services, lease, session, standing.approvals);
      return soonest([statusAt, nudgeAt]);
    },
  };
}
