import { DateTime, IANAZone } from "luxon";
import { RRuleTemporal } from "rrule-temporal";
import { findIana } from "windows-iana";
import { DAY_MS, MINUTE_MS } from "../../../core/time.ts";
import { momentOf } from "../../../core/zones.ts";
import { all, type Component, type Property, parse, ruleOf, sourcesOf, textOf } from "./components.ts";

// A reading is what the clocks show, in milliseconds as if it were UTC. Rules count in readings, as Schedules do.

/** Gives the moment of a reading. */
type Clock = (reading: number) => number;

export type Time = { reading: number; isDate: boolean; clock: Clock };

/** By a TZID, or by none. */
export type Clocks = (name?: string) => Clock;

/** The library throws past these, so no rule takes long. They allow a daily one with a COUNT fifty years. */
const BOUNDS = { maxIterations: 20_000, maxCandidateEvaluations: 20_000 };
const MAX_REPEATS = 2000;
/** A date that lacks VALUE=DATE ends in `T::`. */
const TIME = /^(\d{4}-\d\d-\d\d)(?:T::|T(\d\d:\d\d:\d\d)(Z)?)?$/;

const UTC: Clock = (reading) => reading;

export const momentAt = ({ reading, clock }: Time): number => clock(reading);

function timeOf(name: string, value: unknown, clock: () => Clock): Time {
  const [, date, time, isUtc] = TIME.exec(String(value)) ?? [];
  const read = DateTime.fromISO(`${date}T${time ?? "00:00"}Z`);
  if (!read.isValid) throw new Error(`its ${name.toUpperCase()} is no date such as 20300131 or 20300131T093000`);
  return { reading: read.toMillis(), isDate: !time, clock: !time || isUtc ? UTC : clock() };
}

/** Of a period, its start. */
export const timesOf = (properties: Property[], clocks: Clocks): Time[] =>
  properties.flatMap(([name, { tzid }, , ...values]) =>
    values.map((value) => timeOf(name, [value].flat()[0], () => clocks(tzid))),
  );

function between(rule: RRuleTemporal, since: number, until: number): number[] {
  try {
    const found = rule.between(new Date(since), new Date(until), true);
    if (found.length <= MAX_REPEATS) return found.map(({ epochMilliseconds }) => epochMilliseconds);
  } catch {
    // It has no error of its own for a bound that is passed.
  }
  throw new Error(`it repeats too often: ${MAX_REPEATS} times in a year is the most`);
}

/** The readings from `since` to `until` that a component's RRULEs give. */
export function repeatsOf(component: Component, start: Time, since: number, until: number): number[] {
  return all(component, "rrule").flatMap(([, , , value]) => {
    // A rule that ends in a semicolon has a part with no name.
    const { until: last, "": _, ...parts } = value as Record<string, unknown>;
    // Some feeds write an empty one on each event that does not repeat.
    if (Object.keys(parts).length === 0) return [];
    const end = last === undefined ? undefined : timeOf("until", last, () => start.clock);
    if (end && end.reading + DAY_MS < since) return [];
    const rruleString = `DTSTART:${new Date(start.reading).toISOString().replace(/[-:]|\.\d+/g, "")}\n${ruleOf(parts)}`;
    return between(
      new RRuleTemporal({ rruleString, ...BOUNDS }),
      since,
      Math.min(until, (end?.reading ?? Infinity) + DAY_MS),
    ).filter((each) => !end || (end.isDate ? each < end.reading + DAY_MS : start.clock(each) <= momentAt(end)));
  });
}

const ianaClock =
  (zone: string): Clock =>
  (reading) =>
    momentOf(DateTime.fromMillis(reading, { zone: "utc" }), zone).getTime();

function offsetOf(observance: Component, name: string): number {
  const [, sign, hours, minutes] = /^([+-])(\d\d):(\d\d)/.exec(textOf(observance, name)) ?? [];
  if (!sign) throw new Error(`its time zone has no ${name.toUpperCase()}`);
  return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}

/** By a VTIMEZONE. A skipped reading comes late, and a doubled one the first time round, as in any other zone. */
function describedClock([, , observances]: Component, until: number): Clock {
  const changes = observances
    .flatMap((each) => {
      const [from, to] = [offsetOf(each, "tzoffsetfrom"), offsetOf(each, "tzoffsetto")];
      const given = timesOf([...all(each, "dtstart"), ...all(each, "rdate")], () => (reading) => reading - from);
      const repeats = given[0] ? repeatsOf(each, given[0], 0, until) : [];
      const readings = [...given.map(({ reading }) => reading), ...repeats];
      return readings.map((reading) => ({ at: reading + Math.max(0, to - from), from, to }));
    })
    .sort((one, other) => one.at - other.at);
  const [first] = changes;
  if (!first) throw new Error("its time zone has no offsets");
  return (reading) => reading - (changes.findLast(({ at }) => at <= reading)?.to ?? first.from);
}

/**
 * A zone's name counts before the feed's account of it, which may be old. Outlook names zones as Windows does, and
 * describes only some of them. `usual` is for times with no zone.
 */
export function clocksOf(text: string, usual: string | undefined, until: number): Clocks {
  const known = new Map<string, Clock | undefined>();
  const sources = sourcesOf(text, "VTIMEZONE");
  function find(name: string): Clock | undefined {
    const zone = [...findIana(name, "001"), name].find((each) => IANAZone.isValidZone(each));
    if (zone) return ianaClock(zone);
    const described = sources.map(parse).find((each) => textOf(each, "tzid") === name);
    return described && describedClock(described, until);
  }
  return (name = usual) => {
    if (!name) throw new Error("its times have no time zone, so give the calendar one");
    if (!known.has(name)) known.set(name, find(name));
    const clock = known.get(name);
    if (!clock) throw new Error(`its time zone, ${name}, is neither well known nor described in the feed`);
    return clock;
  };
}
