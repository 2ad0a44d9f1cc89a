import { Cron } from "croner";
import { DateTime } from "luxon";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/time.ts";
import { momentOf } from "../../core/zones.ts";
import { Refusal } from "../../policies/refusal.ts";
import { readerOf, ruleOf, showRule } from "./rules.ts";

const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const USUAL_TIME = "09:00";
const MAX_YEARS = 5;
/** No clock change is longer. */
const MAX_SHIFT_MS = 2 * HOUR_MS;

/** A time as someone said it. `day` is today, tomorrow, a weekday or a date. With a `rule`, it is where that starts. */
export type When = { cron?: string; rule?: string; day?: string; time?: string; in_minutes?: number };

/** One that has neither a pattern nor a rule fires once. */
type Repeating = { cron: string | null; rule: string | null; timeZone: string };

export type Timing = Repeating & { nextAt: Date };

const unclear = (message: string) => new Refusal("invalid", message);

/*
 * All counting is done on what the clocks read, held as if it were UTC, where no hour is skipped or doubled.
 * Each reading then becomes exactly one moment.
 */

const readingAt = (moment: Date, zone: string) =>
  DateTime.fromJSDate(moment, { zone }).setZone("utc", { keepLocalTime: true });

const patternOf = (cron: string) => new Cron(cron, { utcOffset: 0, mode: "5-part" });

/** Gives the reading that follows another. */
function stepOf({ cron, rule }: Repeating): (after: Date) => Date | undefined {
  if (rule) return readerOf(rule);
  const pattern = cron ? patternOf(cron) : undefined;
  return (after) => pattern?.nextRun(after) ?? undefined;
}

export function nextFiring(repeating: Repeating, after: Date): Date | undefined {
  const [step, zone] = [stepOf(repeating), repeating.timeZone];
  for (let reading = step(readingAt(after, zone).minus(MAX_SHIFT_MS).toJSDate()); reading; reading = step(reading)) {
    const moment = momentOf(DateTime.fromJSDate(reading, { zone: "utc" }), zone);
    if (moment > after) return moment;
  }
}

/** Throws a `Refusal` that says what is unclear or past a limit. */
export function timingOf(when: When, timeZone: string, minGapMs: number, now = new Date()): Timing {
  const { cron, rule, day, time, in_minutes: minutes } = when;
  if ([cron, rule ?? day ?? time, minutes].filter((given) => given !== undefined).length !== 1)
    throw unclear("Give exactly one of: cron; rule, with day and time; day and time; in_minutes.");

  const repeating = {
    cron: cron ? checked(cron) : null,
    rule: rule ? ruleFrom(rule, when, timeZone, now) : null,
    timeZone,
  };
  const nextAt =
    cron || rule
      ? firstFiring(repeating, minGapMs, now)
      : minutes !== undefined
        ? new Date(now.getTime() + minutes * MINUTE_MS)
        : momentOf(dayAndTime(when, timeZone, now), timeZone);
  if (!(nextAt.getTime() - now.getTime() < MAX_YEARS * 366 * DAY_MS))
    throw unclear(`A Schedule must first fire within ${MAX_YEARS} years.`);
  if (nextAt <= now)
    throw unclear(`${showMoment(nextAt, timeZone)} has passed: it is ${showMoment(now, timeZone)} in ${timeZone}.`);
  return { ...repeating, nextAt };
}

function firstFiring(repeating: Repeating, minGapMs: number, now: Date): Date {
  const first = nextFiring(repeating, now);
  if (!first) throw unclear("That names a day that never comes.");
  // Enough to cover more than a day of any pattern that is within the limits.
  const step = stepOf(repeating);
  let last = step(readingAt(now, repeating.timeZone).toJSDate());
  for (let count = 0; last && count < 100 && Number(last) - Number(first) < 366 * DAY_MS; count++) {
    const next = step(last);
    if (next && Number(next) - Number(last) < minGapMs)
      throw unclear(`This kind of Schedule may fire no more often than every ${minGapMs / MINUTE_MS} minutes.`);
    last = next;
  }
  return first;
}

function checked(cron: string): string {
  const form = `"${cron}" is not five cron fields (minute, hour, day of month, month, weekday)`;
  // The library would take a date, too.
  if (cron.includes(":")) throw unclear(`${form}.`);
  try {
    patternOf(cron).nextRun();
    return cron;
  } catch (error) {
    throw unclear(`${form}: ${(error as Error).message}`);
  }
}

/** A day that has passed can still say which weeks are meant. */
function ruleFrom(rule: string, { day, time }: When, zone: string, now: Date): string {
  const isHourly = /HOURLY/i.test(rule) && !day;
  const seed = dayAndTime({ day: day ?? "today", time: time ?? (isHourly ? "0:00" : undefined) }, zone, now);
  const isToday = !day || day.toLowerCase() === "today";
  return ruleOf(rule, seed, isToday ? readingAt(now, zone) : seed.startOf("day").minus(1));
}

/** As a reading. */
function dayAndTime({ day, time = USUAL_TIME }: When, zone: string, now: Date): DateTime {
  const clock = DateTime.fromFormat(time, "H:mm", { zone: "utc" });
  if (!clock.isValid) throw unclear(`"${time}" is not a time such as 16:00.`);
  const at = { hour: clock.hour, minute: clock.minute };
  const today = readingAt(now, zone).startOf("day").set(at);
  const orLater = (reading: DateTime, days: number) =>
    momentOf(reading, zone) > now ? reading : reading.plus({ days });
  const named = day?.toLowerCase();

  if (named === undefined) return orLater(today, 1);
  if (named === "today" || named === "tomorrow") return today.plus({ days: named === "today" ? 0 : 1 });
  if (WEEKDAYS.includes(named))
    return orLater(today.plus({ days: (WEEKDAYS.indexOf(named) + 8 - today.weekday) % 7 }), 7);
  const date = DateTime.fromFormat(named, "yyyy-MM-dd", { zone: "utc" });
  if (!date.isValid) throw unclear(`"${day}" is not today, tomorrow, a weekday, or a date such as 2030-01-31.`);
  return date.set(at);
}

/** `Fri 6 Mar 2026 at 16:00` */
export const showMoment = (moment: Date, zone: string): string =>
  DateTime.fromJSDate(moment, { zone }).toFormat("ccc d LLL yyyy 'at' HH:mm", { locale: "en-US" });

/** Its next firings, as `showMoment` writes them. */
export function nextMoments(timing: Timing, count = 3): string[] {
  const shown: string[] = [];
  let next: Date | undefined = timing.nextAt;
  for (; next && shown.length < count; next = nextFiring(timing, next)) shown.push(showMoment(next, timing.timeZone));
  return shown;
}

/** Real firings say what a Schedule will do better than its pattern does. */
export function showTiming(timing: Timing, count = 3): string {
  const { rule, timeZone } = timing;
  const shown = nextMoments(timing, count + 1);
  const next = shown.splice(count)[0];
  return `${rule ? `${showRule(rule)}: ` : ""}on ${shown.join(", ")}${next ? ", and so on" : ""} (${timeZone})`;
}
