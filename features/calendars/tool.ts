import { DateTime, Info } from "luxon";
import { z } from "zod";
import { outside } from "../../core/events/exposure.ts";
import { clip, counted, fitting, paragraphs } from "../../core/text.ts";
import { dayOf } from "../../core/time.ts";
import { matchesName } from "../../policies/patterns.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { number } from "../../workers/tools/context.ts";
import { pageLength } from "../../workers/tools/page.ts";
import { noteAddresses } from "../../workers/tools/reading.ts";
import { zoneOf } from "../recall/index.ts";
import { type Calendar, spanKept, staleNote } from "./calendars.ts";
import { calendarsNamed, readableCalendars } from "./readers.ts";
import { asRead, showWhen } from "./show.ts";

const FORMS = "today, tomorrow, yesterday, this week, next week, last week, a coming weekday, or YYYY-MM-DD";
const WEEKDAYS = Info.weekdays("long", { locale: "en" }).map((name) => name.toLowerCase());
/** Among more entries than this, each one's details are cut short. */
const MAX_WHOLE = 5;
const BRIEF_LENGTH = 300;

type Days = { first: DateTime; after: DateTime };

/** A week begins on Monday. */
function daysOf(given: string, today: DateTime): Days {
  const word = given.toLowerCase();
  const weeks = ["last week", "this week", "next week"].indexOf(word);
  if (weeks >= 0) {
    const first = today.startOf("week").plus({ weeks: weeks - 1 });
    return { first, after: first.plus({ weeks: 1 }) };
  }
  const [near, weekday] = [["yesterday", "today", "tomorrow"].indexOf(word), WEEKDAYS.indexOf(word)];
  const days = near >= 0 ? near - 1 : weekday >= 0 ? (weekday + 8 - today.weekday) % 7 : undefined;
  const first =
    days === undefined
      ? DateTime.fromFormat(word.slice(0, 10), "yyyy-MM-dd", { zone: today.zone })
      : today.plus({ days });
  if (!first.isValid) throw new ToolError(`"${given}" is none of: ${FORMS}. Today is ${today.toISODate()}.`);
  return { first, after: first.plus({ days: 1 }) };
}

/** One that takes whole days is on its dates in every zone. */
async function entriesOn({ services }: SessionContext, calendars: Calendar[], { first, after }: Days, words: string) {
  const overlapping = (isAllDay: boolean) => {
    const at = (day: DateTime) => day.setZone("utc", { keepLocalTime: isAllDay }).toJSDate();
    const OR = [{ endsAt: { gt: at(first) } }, { startsAt: { gte: at(first) } }];
    return { isAllDay, startsAt: { lt: at(after) }, OR };
  };
  const found = await Promise.all(
    calendars.map(async (calendar) => {
      const where = { calendarName: calendar.name, OR: [overlapping(true), overlapping(false)] };
      return (await services.store.db.calendarEntry.findMany({ where })).map((each) => asRead(each, calendar));
    }),
  );
  const startOf = ({ startsAt, isAllDay }: (typeof found)[0][0]) =>
    DateTime.fromJSDate(startsAt, { zone: "utc" }).setZone(first.zone, { keepLocalTime: isAllDay }).toMillis();
  return found
    .flat()
    .filter(({ title, details }) => `${title}\n${details}`.toLowerCase().includes(words.toLowerCase()))
    .map((each) => ({ ...each, order: startOf(each) }))
    .sort((one, other) => one.order - other.order || one.hash.localeCompare(other.hash));
}

const text = (description: string) => z.string().trim().max(100).optional().describe(description);

export const readCalendar = tool({
  name: "read_calendar",
  doing: "Reading the calendar",
  description: "Lists the meetings and other entries of the connected calendars, on the asker's clock.",
  isLent: async ({ services, session, role }) =>
    matchesName(role.tools, ["read_calendar"]) && (await readableCalendars(services, session)).length > 0,
  args: z.object({
    when: text(`One of: ${FORMS}. Default: this week.`),
    until: text("To go on beyond that: the last day or week, in the same forms."),
    calendar: text("Default: all that can be read here."),
    words: text("Only entries that hold these words."),
    from: number.optional().describe("The entry to go on from."),
  }),
  async run({ when, until, calendar: name, words = "", from = 1 }, context) {
    const { services, session, journal } = context;
    const calendars = await calendarsNamed(services, session, name);
    const zone = await zoneOf(context);
    const today = DateTime.now().setZone(zone).startOf("day");
    const begun = daysOf(when || "this week", today);
    const days = { first: begun.first, after: until ? daysOf(until, today).after : begun.after };
    if (days.after <= days.first) throw new ToolError("`until` must not be before `when`.");

    const entries = await entriesOn(context, calendars, days, words);
    const quotes = entries.slice(from - 1, from + 199).map((entry) => {
      const details = entries.length > MAX_WHOLE ? clip(entry.details, BRIEF_LENGTH) : entry.details;
      const attributes = { when: showWhen(entry, zone), calendar: entry.calendarName };
      return quoted(services.redact(`${entry.title}\n${details}`.trim()), attributes);
    });
    const shown = fitting(quotes, pageLength(context));
    // Anyone can put an invitation there, and not every feed says who did.
    if (shown.length > 0) journal.expose(outside("calendar"));
    noteAddresses(context, shown.join("\n"));

    const kept = spanKept(new Date());
    const [first, last] = [days.first, days.after.minus({ days: 1 })].map((day) =>
      day.toFormat("ccc d LLL yyyy", { locale: "en-US" }),
    );
    return paragraphs(
      `Entries from ${first} to ${last} in ${calendars.map((each) => each.name).join(", ")}: ${entries.length}. Times are in ${zone}.`,
      (days.first.toJSDate() < kept.since || days.after.toJSDate() > kept.until) &&
        `Only those from ${dayOf(kept.since)} to ${dayOf(kept.until)} are known.`,
      ...calendars.flatMap((each) => [
        staleNote(each),
        each.leftOut.length > 0 && `${counted(each.leftOut.length, "event")} of ${each.name} could not be read.`,
      ]),
      shown.join("\n"),
      from + shown.length <= entries.length && `(Call again with from=${from + shown.length} to go on.)`,
    );
  },
});
