import { raiseAlert } from "../../core/alerts/alerts.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { fromNow, MINUTE_MS } from "../../core/time.ts";
import { fire, moveOn } from "./fire.ts";
import { follow, passOver } from "./follow.ts";
import { meetingsOf } from "./meetings.ts";
import { liveSchedules } from "./schedules.ts";

/** A Schedule's lease is due when it is, so that it waits in the database and fires on one process. */
export function scheduleWorker(services: Services): Worker {
  const { store, log } = services;
  return {
    queue: "schedule",
    concurrency: 8,

    async run(lease) {
      const [schedule] = await liveSchedules(store.db, { id: lease.id });
      const meetings = schedule && meetingsOf(schedule);
      if (!schedule || (!meetings && schedule.nextAt > new Date())) return schedule?.nextAt;
      return (meetings ? follow(services, lease, schedule, meetings) : fire(services, lease, schedule)).catch(
        (err: unknown) => {
          if (!(err instanceof OutsideError && err.isPassing)) throw err;
          log.warn({ err, scheduleId: schedule.id }, "A Schedule waits for its Channel");
          return fromNow(err.retryAfterMs ?? MINUTE_MS);
        },
      );
    },

    async setAside(lease) {
      const [schedule] = await liveSchedules(store.db, { id: lease.id });
      if (!schedule || schedule.nextAt > new Date()) return;
      await lease.transaction(async (tx) => {
        await (meetingsOf(schedule) ? passOver(tx.db, schedule) : moveOn(tx.db, schedule));
        const evidence = `Firing ${schedule.id} of ${schedule.creator} kept failing. See the log.`;
        await raiseAlert(tx, log, { key: `schedule:${schedule.id}`, title: "A Schedule missed a firing", evidence });
      });
    },
  };
}
