import type { Audience } from "../../core/audience/audience.ts";
import type { Services } from "../../core/services.ts";
import { counted, oneLine } from "../../core/text.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";
import { calendarsNamed, isOwn, type Lead, meetingsAhead } from "../calendars/index.ts";
import { showMoment, type Timing } from "./timing.ts";

/** Of a Schedule that fires before each meeting of a calendar. */
export type Meetings = Lead & { calendar: string };

/** Anyone can send an invitation, and so must not be able to spend more than an hourly task would. */
export const MAX_IN_A_DAY = 24;

/** Its `nextAt` while no meeting is to come, since it has not ended. */
export const UNDATED = new Date("9999-01-01T00:00:00Z");

export const isUndated = ({ nextAt }: { nextAt: Date | null }): boolean => Number(nextAt) === Number(UNDATED);

export const meetingsOf = ({ meetings }: { meetings?: unknown }) => (meetings ?? undefined) as Meetings | undefined;

export const tellerOf = ({ id }: { id: string }) => `schedule:${id}`;

/** Such as "10 minutes before each meeting in the calendar ada". */
export const showMeetings = ({ calendar, minutes, titled }: Meetings): string =>
  `${counted(minutes, "minute")} before each meeting${titled ? ` with “${oneLine(titled, 200)}” in its title` : ""} in the calendar ${calendar}`;

type Asked = { before_meetings: number; calendar?: string; titled?: string; timeZone: string };

/** In a DM, "my meetings" are those of its owner's own calendar. Its words name no meeting, and so expose nobody. */
export async function meetingTiming(services: Services, reader: Audience, asked: Asked) {
  const { before_meetings: minutes, titled, timeZone } = asked;
  const named = await calendarsNamed(services, reader, asked.calendar);
  const [calendar, ...others] = named.some(isOwn) ? named.filter(isOwn) : named;
  if (!calendar || others.length > 0)
    throw new Refusal("invalid", `Ask which calendar is meant: ${named.map(({ name }) => name).join(", ")}.`);
  const meetings: Meetings = { calendar: calendar.name, minutes, ...(titled && { titled }) };
  const ahead = await meetingsAhead(services.store.db, calendar, "", meetings, 3);
  const starts = ahead.map(({ startsAt }) => showMoment(startsAt, timeZone)).join(", ");
  const timing: Timing = { cron: null, rule: null, timeZone, nextAt: ahead[0]?.dueAt ?? UNDATED };
  const next = ahead.length === 1 ? "The next is" : "The next are";
  return { ...timing, meetings, coming: starts ? ` ${next} on ${starts} (${timeZone}).` : " It has none to come yet." };
}

export async function firingsLeft({ store }: Services, schedule: { id: string; threadId: string }): Promise<number> {
  const key = { startsWith: `${tellerOf(schedule)}:` };
  const where = { threadId: schedule.threadId, key, sentAt: { gt: fromNow(-DAY_MS) }, outcome: "request" } as const;
  return MAX_IN_A_DAY - (await store.db.event.count({ where }));
}
