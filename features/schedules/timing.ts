import { Cron } from "croner";
import { DateTime } from "luxon";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";

const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const USUAL_TIME = "09:00";
const MAX_YEARS = 5;
/** No clock change is longer. */
const MAX_SHIFT_MS = 2 * HOUR_MS;

/** A time as someone said it. `day` is today, tomorrow, a weekday or a date. */
export type When = { cron?: string; day?: string; time?: string; in_minutes?: number };

export type Timing = { cron: string | null; timeZone: string; nextAt: Date };

const unclear = (message: string) => new Refusal("invalid", message);

/*
 * All counting is done on what the clocks read, held as if it were UTC, where no hour is skipped or doubled.
 * Each reading then becomes exactly one moment.
 */

const readingAt = (moment: Date, zone: string) =>
  DateTime.fromJSDate(moment, { zone }).setZone("utc", { keepLocalTime: true });

/** A skipped reading comes late by the length of the skip, and a doubled one comes the first time round. */
function momentOf(reading: DateTime, zone: string): Date {
  const moments = DateTime.fromObject(reading.toObject(), { zone }).getPossibleOffsets();
  return new Date(Math.min(...moments.map(Number)));
}

const patternOf = (cron: string) => new Cron(cron, { utcOffset: 0, mode: "5-part" });

export function nextFiring(cron: string, zone: string, after: Date): Date | undefined {
  const pattern = patternOf(cron);
  let reading = pattern.nextRun(readingAt(after, zone).minus(MAX_SHIFT_MS).toJSDate());
  for (; reading; reading = pattern.nextRun(reading)) {
    const moment = momentOf(DateTime.fromJSDate(reading, { zone: "utc" }), zone);
    if (moment > after) return moment;
  }
}

/** Throws a `Refusal` that says what is unclear or past a limit. */
export function timingOf(when: When, timeZone: string, minGapMs: number, now = new Date()): Timing {
  const { cron, day, time, in_minutes: minutes } = when;
  if ([cron, day ?? time, minutes].filter((given) => given !== undefined).length !== 1)
    throw unclear("Give exactly one of: cron; day and time; in_minutes.");
  const nextAt =
    cron !== undefined
      ? firstFiring(cron, timeZone, minGapMs, now)
      : minutes !== undefined
        ? new Date(now.getTime() + minutes * MINUTE_MS)
        : dayAndTime(when, timeZone, now);
  if (!(nextAt.getTime() - now.getTime() < MAX_YEARS * 366 * DAY_MS))
    throw unclear(`A Schedule must first fire within ${MAX_YEARS} years.`);
  if (nextAt <= now)
    throw unclear(`${showMoment(nextAt, timeZone)} has passed: it is ${showMoment(now, timeZone)} in ${timeZone}.`);
  return { cron: cron ?? null, timeZone, nextAt };
}

function firstFiring(cron: string, zone: string, minGapMs: number, now: Date): Date {
  const readings = readingsOf(cron, now);
  const first = readings.length > 0 && nextFiring(cron, zone, now);
  if (!first) throw unclear(`"${cron}" names a day that never comes.`);
  if (readings.some((reading, index) => index > 0 && Number(reading) - Number(readings[index - 1]) < minGapMs))
    throw unclear(`This kind of Schedule may fire no more often than every ${minGapMs / MINUTE_MS} minutes.`);
  return first;
}

/** Enough to cover more than a day of any pattern that is within the limits. */
function readingsOf(cron: string, from: Date): Date[] {
  const form = `"${cron}" is not five cron fields (minute, hour, day of month, month, weekday)`;
  // The library would take a date, too.
  if (cron.includes(":")) throw unclear(`${form}.`);
  try {
    return patternOf(cron).nextRuns(100, from);
  } catch (error) {
    throw unclear(`${form}: ${(error as Error).message}`);
  }
}

function dayAndTime({ day, time = USUAL_TIME }: When, zone: string, now: Date): Date {
  const clock = DateTime.fromFormat(time, "H:mm", { zone: "utc" });
  if (!clock.isValid) throw unclear(`"${time}" is not a time such as 16:00.`);
  const today = readingAt(now, zone).startOf("day");
  const on = (date: DateTime) => momentOf(date.set({ hour: clock.hour, minute: clock.minute }), zone);
  const named = day?.toLowerCase();
  if (named === undefined) return on(today) > now ? on(today) : on(today.plus({ days: 1 }));
  if (named === "today" || named === "tomorrow") return on(today.plus({ days: named === "today" ? 0 : 1 }));
  if (WEEKDAYS.includes(named)) {
    const coming = today.plus({ days: (WEEKDAYS.indexOf(named) + 8 - today.weekday) % 7 });
    return on(coming) > now ? on(coming) : on(coming.plus({ weeks: 1 }));
  }
  const date = DateTime.fromFormat(named, "yyyy-MM-dd", { zone: "utc" });
  if (!date.isValid) throw unclear(`"${day}" is not today, tomorrow, a weekday, or a date such as 2030-01-31.`);
  return on(date);
}

/** `Fri 6 Mar 2026 at 16:00` */
export const showMoment = (moment: Date, zone: string): string =>
  DateTime.fromJSDate(moment, { zone }).toFormat("ccc d LLL yyyy 'at' HH:mm", { locale: "en-US" });

/** Real firings say what a Schedule will do better than its pattern does. */
export function showTiming({ cron, timeZone, nextAt }: Timing, count = 3): string {
  const moments = [nextAt];
  for (let last: Date | undefined = nextAt; cron && last && moments.length < count; ) {
    last = nextFiring(cron, timeZone, last);
    if (last) moments.push(last);
  }
  const shown = moments.map((moment) => showMoment(moment, timeZone)).join(", ");
  return `on ${shown}${cron ? ", and so on" : ""} (${timeZone})`;
}
