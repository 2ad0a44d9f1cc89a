import type { Db } from "../../core/database/client.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { getThread } from "../../core/threads/threads.ts";
import { fromNow, MINUTE_MS, SECOND_MS, soonest } from "../../core/time.ts";
import { isBehind, mayReadCalendar, meetingsAhead, staleNote } from "../calendars/index.ts";
import { eventOf, fire } from "./fire.ts";
import { firingsLeft, MAX_IN_A_DAY, type Meetings, meetingsOf, tellerOf, UNDATED } from "./meetings.ts";
import type { Schedule } from "./schedules.ts";

const LAST = `That makes ${MAX_IN_A_DAY} meetings in a day, which is the most. I will pass over any more for now.`;

/** Looks at its calendar each minute, since a meeting may have moved, and fires for one that is due. */
export async function follow(services: Services, lease: Lease, schedule: Schedule, meetings: Meetings) {
  const { db } = services.store;
  const calendar = await db.calendar.findUnique({ where: { name: meetings.calendar } });
  if (!calendar) return fire(services, lease, schedule, { stop: "its calendar has been removed" });
  if (isBehind(calendar)) return fromNow(2 * SECOND_MS);
  const [meeting] = await meetingsAhead(db, calendar, tellerOf(schedule), meetings);
  const nextAt = meeting?.dueAt ?? UNDATED;
  if (Number(nextAt) !== Number(schedule.nextAt))
    await lease.transaction(({ db }) =>
      db.schedule.updateMany({ where: { id: schedule.id, nextAt: { not: null } }, data: { nextAt } }),
    );
  if (!meeting || nextAt > new Date()) return soonest([nextAt, fromNow(MINUTE_MS)]);

  if (!(await mayReadCalendar(services, schedule, calendar)))
    return fire(services, lease, schedule, { stop: "its calendar can no longer be read here" });
  const left = await firingsLeft(services, schedule);
  if (left <= 0) return fromNow(MINUTE_MS);
  const note = paragraphs(staleNote(calendar), left === 1 && LAST) || undefined;
  return fire(services, lease, schedule, { meeting, note });
}

/** Gives the meeting that is due its Event, and so is done with it. */
export async function passOver(db: Db, schedule: Schedule): Promise<void> {
  const meetings = meetingsOf(schedule);
  const calendar = meetings && (await db.calendar.findUnique({ where: { name: meetings.calendar } }));
  const [meeting] = calendar ? await meetingsAhead(db, calendar, tellerOf(schedule), meetings) : [];
  if (!meeting || meeting.dueAt > new Date()) return;
  const event = await eventOf(db, schedule, await getThread(db, schedule.threadId), meeting);
  const failed = { text: "", details: {}, facts: undefined, outcome: "ignore", rule: "failed" } as const;
  await db.event.createMany({ data: { ...event, seq: undefined, ...failed } });
}
