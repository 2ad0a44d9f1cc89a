import type { DateTime } from "luxon";
import { RRuleTemporal } from "rrule-temporal";
import { toText } from "rrule-temporal/totext";
import { Refusal } from "../../policies/refusal.ts";

// Recurrence rules of RFC 5545. Every time here is what the clocks read, held as if it were UTC.

/** The library gives up past these, so a rule that never fires costs little. They allow a gap of over five years. */
const BOUNDS = { maxIterations: 2000, maxCandidateEvaluations: 20_000 };

const list = (item: string) => new RegExp(`^(?:${item})(?:,(?:${item}))*$`);
const WEEKDAY = "MO|TU|WE|TH|FR|SA|SU";
const OF_YEAR = "[+-]?(?:[1-9]\\d?|[12]\\d\\d|3[0-5]\\d|36[0-6])";
const WEEK = "[+-]?(?:[1-9]|[1-4]\\d|5[0-3])";

/** The library passes over a part that it does not know and a number that is out of range, which would change the times. */
const PARTS: Record<string, RegExp> = {
  FREQ: /^(?:HOURLY|DAILY|WEEKLY|MONTHLY|YEARLY)$/,
  INTERVAL: /^[1-9]\d{0,2}$/,
  COUNT: /^[1-9]\d{0,2}$/,
  UNTIL: /^\d{8}(?:T\d{6}Z?)?$/,
  WKST: new RegExp(`^(?:${WEEKDAY})$`),
  BYMINUTE: list("[0-5]?\\d"),
  BYHOUR: list("[01]?\\d|2[0-3]"),
  BYDAY: list(`(?:${WEEK})?(?:${WEEKDAY})`),
  BYMONTHDAY: list("[+-]?(?:0?[1-9]|[12]\\d|3[01])"),
  BYYEARDAY: list(OF_YEAR),
  BYWEEKNO: list(WEEK),
  BYMONTH: list("0?[1-9]|1[0-2]"),
  BYSETPOS: list(OF_YEAR),
};

const refusal = (message: string) => new Refusal("invalid", message);

function partsOf(given: string): Map<string, string> {
  const parts = new Map<string, string>();
  for (const part of given
    .toUpperCase()
    .replace(/^RRULE:|\s/g, "")
    .split(";")
    .filter(Boolean)) {
    const [name = "", value = ""] = part.split(/=(.*)/);
    if (!PARTS[name]?.test(value) || parts.has(name))
      throw refusal(
        `"${part}" cannot be part of the rule. It takes FREQ (HOURLY to YEARLY) and ${Object.keys(PARTS).slice(1).join(", ")}, each once and within its range.`,
      );
    parts.set(name, name === "UNTIL" ? value.replace(/(?<=T\d{6})$/, "Z") : value);
  }
  const frequency = parts.get("FREQ");
  if (!frequency) throw refusal("A rule needs its FREQ, such as FREQ=WEEKLY.");
  if (parts.has("COUNT") && parts.has("UNTIL")) throw refusal("A rule takes COUNT or UNTIL, and not both.");
  if (/\d/.test(parts.get("BYDAY") ?? "") && !["MONTHLY", "YEARLY"].includes(frequency))
    throw refusal("A numbered weekday, such as 2TU, takes FREQ=MONTHLY or FREQ=YEARLY.");
  if (frequency === "HOURLY" && [...parts.keys()].some((name) => /^BY(?:MONTH|YEAR|WEEK|SET)/.test(name)))
    throw refusal("To choose dates, use FREQ=DAILY with BYHOUR.");
  return parts;
}

const open = (rule: string) => new RRuleTemporal({ rruleString: rule, ...BOUNDS });

/** With its start, which fixes which weeks are "every other". */
function written(start: Date, parts: Iterable<[string, string]>): string {
  const rule = Array.from(parts, (pair) => pair.join("=")).join(";");
  return `DTSTART:${start.toISOString().replace(/[-:]|\.\d+/g, "")}\nRRULE:${rule}`;
}

/** Gives the reading that follows another, if one does within the bounds. */
export function readerOf(rule: string): (after: Date) => Date | undefined {
  const opened = open(rule);
  return (after) => {
    try {
      const next = opened.next(after);
      return next ? new Date(next.epochMilliseconds) : undefined;
    } catch {
      // It has no error of its own for a bound that is passed.
      return undefined;
    }
  };
}

/**
 * The rule as it is stored. `seed` gives the day and the time that it leaves out. It starts at the first reading after
 * `after` that fits, so "every other Tuesday" begins on the coming one.
 */
export function ruleOf(given: string, seed: DateTime, after: DateTime): string {
  const parts = partsOf(given);
  const start = seed.set({
    hour: parts.has("BYHOUR") ? 0 : seed.hour,
    minute: parts.has("BYMINUTE") ? 0 : seed.minute,
  });
  const plain = [...parts].filter(([name]) => !["INTERVAL", "COUNT"].includes(name));
  try {
    const first = readerOf(written(start.toJSDate(), plain))(after.toJSDate());
    if (!first) throw new Error("it names no time to come");
    const rule = written(first, parts);
    // A count is made from the start each time, which must stay within the bounds to its end.
    if (parts.has("COUNT")) open(rule).all();
    return rule;
  } catch (error) {
    throw refusal(`"${given}" cannot be kept: ${(error as Error).message}.`);
  }
}

/** Such as "every 2 weeks on Tuesday at 9 AM". */
export const showRule = (rule: string): string =>
  toText(open(rule), "en", { excludeTzAbbreviation: true })
    .replace("Monday, Tuesday, Wednesday, Thursday and Friday", "weekdays")
    .replace(/on weekdays(.*) on the ([^,]+?) instance/, "on the $2 weekday$1");
