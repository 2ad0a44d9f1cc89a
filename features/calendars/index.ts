import { audienceOf } from "../../core/audience/audience.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { checkCalendars } from "./doctor.ts";
import { calendarOperations } from "./operations.ts";
import { allCalendars, NONE_HERE, readableCalendars } from "./readers.ts";
import { readCalendar } from "./tool.ts";
import { calendarWorker, serve } from "./worker.ts";

export { staleNote } from "./calendars.ts";
export { isBehind, type Lead, type Meeting, meetingsAhead } from "./meetings.ts";
export { calendarsNamed, isOwn, mayReadCalendar } from "./readers.ts";
export { showEntry, showWhen } from "./show.ts";

/** Reads iCalendar addresses, for Sessions, Schedules and sensors. */
export const calendars = {
  tools: [readCalendar],
  workers: [calendarWorker],
  serve,
  operations: { calendars: calendarOperations },
  doctor: { stored: checkCalendars },

  async tellRouter({ services, thread, authority }) {
    const all = hasTrustedRequester(authority) ? await allCalendars(services) : [];
    if (all.length === 0) return;
    const names = (await readableCalendars(services, audienceOf(thread.place), all)).map(({ name }) => name);
    if (names.length === 0) return NONE_HERE;
    return `The assistant can read these calendars, and the scheduler can act before their meetings: ${names.join(", ")}.`;
  },

  async afterRestore({ db }, now) {
    await db.calendar.updateMany({ data: { restoredAt: now } });
    return {};
  },
} satisfies Feature;
