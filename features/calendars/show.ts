import { DateTime } from "luxon";
import { DAY_MS } from "../../core/time.ts";
import type { Calendar, Entry } from "./calendars.ts";
import { isOwn } from "./readers.ts";

const DAY = "ccc d LLL yyyy";

const format = (time: Date, zone: string, pattern: string) =>
  DateTime.fromJSDate(time, { zone }).toFormat(pattern, { locale: "en-US" });

/** `Mon 4 Jan 2027, 09:30 to 10:00` */
export function showWhen({ startsAt, endsAt, isAllDay }: Entry, given: string): string {
  const zone = isAllDay ? "utc" : given;
  const last = isAllDay ? new Date(endsAt.getTime() - DAY_MS) : endsAt;
  const [from, to] = [format(startsAt, zone, DAY), format(last, zone, DAY)];
  if (isAllDay) return `${from === to ? from : `${from} to ${to}`}, all day`;
  return `${from}, ${format(startsAt, zone, "HH:mm")} to ${from === to ? "" : `${to}, `}${format(endsAt, zone, "HH:mm")}`;
}

/** A secret address gives what its owner marked private too. Anyone else learns only when that is. */
export const asRead = <Row extends Entry>(entry: Row, calendar: Calendar): Row =>
  entry.isPrivate && !isOwn(calendar) ? { ...entry, title: "Private", details: "" } : entry;

export const showEntry = (entry: Entry, zone: string): string =>
  `${entry.title}\n${showWhen(entry, zone)} (${zone})\n${entry.details}`.trim();
