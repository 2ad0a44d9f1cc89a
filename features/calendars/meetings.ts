import type { Db } from "../../core/database/client.ts";
import { DAY_MS, MINUTE_MS } from "../../core/time.ts";
import { type Calendar, type Entry, READ_EVERY_MS } from "./calendars.ts";
import { isOwn } from "./readers.ts";

/** Word of a meeting is worth having until it starts, or for this long if that is later. */
const GRACE_MS = 5 * MINUTE_MS;

/** What is to happen before each meeting of a calendar. `titled`: only before those with these words in their title. */
export type Lead = { minutes: number; titled?: string };

/** `eventKey` is that of the Event which tells of it. Once that is stored, the meeting is due no more. */
export type Meeting = Entry & { dueAt: Date; eventKey: string };

/**
 * The next meetings that `teller`, a sensor or a Schedule, has not told of. A meeting is any entry of under a day.
 * One that is marked private is told only to its owner.
 */
export async function meetingsAhead(db: Db, calendar: Calendar, teller: string, lead: Lead, count = 1) {
  const { minutes, titled = "" } = lead;
  const leadMs = minutes * MINUTE_MS;
  const after = Math.max(Date.now() - Math.max(0, GRACE_MS - leadMs), Number(calendar.restoredAt ?? 0) + leadMs);
  const entries = await db.read<Entry>`
    SELECT * FROM "CalendarEntry" entry
    WHERE "calendarName" = ${calendar.name} AND "startsAt" > ${new Date(after)} AND NOT "isAllDay"
      AND "endsAt" - "startsAt" < ${DAY_MS}::int * interval '1 ms'
      AND (${isOwn(calendar)} OR NOT "isPrivate") AND strpos(lower(title), lower(${titled})) > 0
      AND NOT EXISTS (SELECT FROM "Event" WHERE key = ${`${teller}:`} || entry.key)
    ORDER BY "startsAt", key LIMIT ${count}`;
  return entries.map(
    (entry): Meeting => ({
      ...entry,
      dueAt: new Date(entry.startsAt.getTime() - leadMs),
      eventKey: `${teller}:${entry.key}`,
    }),
  );
}

/** Heddle was down or paused, and has yet to learn what was moved or cancelled meanwhile. */
export const isBehind = ({ triedAt }: Calendar): boolean => Date.now() - triedAt.getTime() > 2 * READ_EVERY_MS;
