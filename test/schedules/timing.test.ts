import fc from "fast-check";
import { DateTime } from "luxon";
import { expect, test } from "vitest";
import { checkTimeZone } from "../../features/accounts/time-zones.ts";
import { nextFiring, showTiming, timingOf } from "../../features/schedules/timing.ts";

const QUARTER_HOUR = 15 * 60_000;
/** A Friday, and already Saturday in Tokyo. */
const NOW = new Date("2026-03-06T17:00Z");

function firings(cron, timeZone, from, count) {
  let last = new Date(from);
  return Array.from({ length: count }, () => (last = nextFiring({ cron, timeZone }, last)).toISOString().slice(5, 16));
}

test.each([
  [{ cron: "0 16 * * FRI" }, "Europe/Berlin", "Fri 13 Mar 2026 at 16:00, Fri 20 Mar 2026 at 16:00, and so on"],
  [{ cron: "0 16 * * 5" }, "America/New_York", "Fri 6 Mar 2026 at 16:00, Fri 13 Mar 2026 at 16:00, and so on"],
  [{ cron: "0 9 L * *" }, "UTC", "Tue 31 Mar 2026 at 09:00, Thu 30 Apr 2026 at 09:00, and so on"],
  [{ cron: "0 9 * * 1#2" }, "UTC", "Mon 9 Mar 2026 at 09:00, Mon 13 Apr 2026 at 09:00, and so on"],
  [{ cron: "0 9 29 2 *" }, "UTC", "Tue 29 Feb 2028 at 09:00, Sun 29 Feb 2032 at 09:00, and so on"],
  [{ day: "tomorrow" }, "Europe/Berlin", "Sat 7 Mar 2026 at 09:00"],
  [{ day: "tomorrow" }, "Asia/Tokyo", "Sun 8 Mar 2026 at 09:00"],
  [{ day: "Friday", time: "16:00" }, "Europe/Berlin", "Fri 13 Mar 2026 at 16:00"],
  [{ day: "friday", time: "16:00" }, "America/New_York", "Fri 6 Mar 2026 at 16:00"],
  [{ time: "8:30" }, "Europe/Berlin", "Sat 7 Mar 2026 at 08:30"],
  [{ day: "2026-03-29", time: "02:30" }, "Europe/Berlin", "Sun 29 Mar 2026 at 03:30"],
  [{ in_minutes: 90 }, "Asia/Kolkata", "Sat 7 Mar 2026 at 00:00"],
])("%j in %s is on %s", (when, zone, words) => {
  expect(showTiming(timingOf(when, zone, QUARTER_HOUR, NOW), 2)).toBe(`on ${words} (${zone})`);
});

test.each([
  [{}, "exactly one"],
  [{ cron: "0 9 * * *", day: "today" }, "exactly one"],
  [{ cron: "every friday" }, "not five cron fields"],
  [{ cron: "0 0 9 * * *" }, "not five cron fields"],
  [{ cron: "0 25 * * *" }, "not five cron fields"],
  [{ cron: "2030-01-01T09:00:00" }, "not five cron fields"],
  [{ cron: "0 9 30 2 *" }, "never comes"],
  [{ cron: "* * * * *" }, "every 15 minutes"],
  [{ cron: "0,55 0,23 * * *" }, "every 15 minutes"],
  [{ rule: "FREQ=DAILY", cron: "0 9 * * *" }, "exactly one"],
  [{ rule: "every other week" }, "cannot be part"],
  [{ rule: "BYDAY=TU" }, "needs its FREQ"],
  [{ rule: "FREQ=SECONDLY" }, "cannot be part"],
  [{ rule: "FREQ=DAILY;BYHOUR=25" }, "cannot be part"],
  [{ rule: "FREQ=DAILY;INTERVAL=0" }, "cannot be part"],
  [{ rule: "FREQ=DAILY;EXDATE=20260310" }, "cannot be part"],
  [{ rule: "FREQ=WEEKLY;BYDAY=2TU" }, "numbered weekday"],
  [{ rule: "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30" }, "no time to come"],
  [{ rule: "FREQ=WEEKLY;BYDAY=TU;BYSETPOS=5" }, "no time to come"],
  [{ rule: "FREQ=DAILY;UNTIL=20200101" }, "no time to come"],
  [{ rule: "FREQ=DAILY;UNTIL=20261345" }, "cannot be kept"],
  [{ rule: "FREQ=DAILY;COUNT=2", day: "2026-01-01" }, "never comes"],
  [{ rule: "FREQ=MONTHLY;BYMINUTE=0,5" }, "every 15 minutes"],
  [{ day: "03/04" }, "or a date such as"],
  [{ day: "2026-02-30" }, "or a date such as"],
  [{ time: "4pm" }, "not a time"],
  [{ day: "today", time: "09:00" }, "has passed: it is Fri 6 Mar 2026 at 17:00"],
  [{ day: "2099-01-01" }, "within 5 years"],
  [{ in_minutes: 1e300 }, "within 5 years"],
])("%j is refused: %s", (when, cause) => {
  expect(() => timingOf(when, "UTC", QUARTER_HOUR, NOW)).toThrow(cause);
});

const WORKING = "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS";

test.each([
  [
    { rule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU" },
    "every 2 weeks on Tuesday at 9 AM",
    "03-10T09:00 03-24T09:00 04-07T09:00",
  ],
  [
    { rule: "rrule:freq=weekly; interval=2", day: "Friday", time: "16:30" },
    "every 2 weeks on Friday at 4:30 PM",
    "03-13T16:30 03-27T16:30 04-10T16:30",
  ],
  [
    { rule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU", day: "2026-03-03" },
    "every 2 weeks on Tuesday at 9 AM",
    "03-17T09:00 03-31T09:00 04-14T09:00",
  ],
  [
    { rule: `${WORKING}=-1`, time: "16:00" },
    "every month on the last weekday at 4 PM",
    "03-31T16:00 04-30T16:00 05-29T16:00",
  ],
  [{ rule: `${WORKING}=2` }, "every month on the 2nd weekday at 9 AM", "04-02T09:00 05-04T09:00 06-02T09:00"],
  [{ rule: "FREQ=DAILY;BYHOUR=8,20;COUNT=2" }, "every day at 8 AM and 8 PM for 2 times", "03-06T20:00 03-07T08:00"],
  [
    { rule: "FREQ=WEEKLY;BYDAY=MO;UNTIL=20260316" },
    "every week on Monday at 9 AM until March 16, 2026",
    "03-09T09:00 03-16T09:00",
  ],
  [{ rule: "FREQ=HOURLY;INTERVAL=5" }, "every 5 hours", "03-06T19:00 03-07T00:00 03-07T05:00"],
  [
    { rule: "FREQ=DAILY", day: "2026-03-28", time: "2:30" },
    "every day at 2:30 AM",
    "03-28T02:30 03-29T03:30 03-30T02:30",
  ],
])("%j is %s", (when, words, times) => {
  const zone = "Europe/Berlin";
  const timing = timingOf(when, zone, QUARTER_HOUR, NOW);
  const moments = [];
  for (let at = timing.nextAt; at && moments.length < 3; at = nextFiring(timing, at)) moments.push(at);
  expect(moments.map((at) => DateTime.fromJSDate(at, { zone }).toFormat("MM-dd'T'HH:mm")).join(" ")).toBe(times);
  expect(showTiming(timing)).toMatch(`${words}: on `);
  expect(showTiming(timing).includes("and so on")).toBe(moments.length === 3);
});

test("a rule fires when the same cron pattern does, through every change of the clocks and decades on", () => {
  const zones = fc.constantFrom("Europe/Berlin", "America/Santiago", "Australia/Lord_Howe");
  const dates = fc.date({ min: NOW, max: new Date("2060-01-01"), noInvalidDate: true });
  const same = fc.property(zones, fc.nat(3), fc.nat(59), dates, (zone, hour, minute, from) => {
    const byRule = timingOf(
      { rule: "FREQ=WEEKLY;BYDAY=SU", time: `${hour}:${`${minute}`.padStart(2, "0")}` },
      zone,
      0,
      NOW,
    );
    const byCron = { cron: `${minute} ${hour} * * 0`, timeZone: zone };
    for (let [week, at] = [0, from]; week < 53; week++, at = nextFiring(byCron, at))
      expect(nextFiring(byRule, at)).toEqual(nextFiring(byCron, at));
  });
  fc.assert(same, { seed: 1, numRuns: 8 });
});

test.each(["IST", "EST", "+02:00", "Etc/GMT+2", "Berlin", "Europe/Atlantis"])("%s is no time zone to keep", (zone) => {
  expect(() => checkTimeZone(zone)).toThrow("not a time zone");
});

test("a time in the skipped hour fires once, an hour later", () => {
  const from = "2026-03-28T12:00Z";
  expect(firings("30 2 * * *", "Europe/Berlin", from, 2)).toEqual(["03-29T01:30", "03-30T00:30"]);
  expect(firings("30 2,3 * * *", "Europe/Berlin", from, 2)).toEqual(["03-29T01:30", "03-30T00:30"]);
  expect(firings("30 2 * * *", "Europe/Berlin", "2026-03-29T01:10Z", 1)).toEqual(["03-29T01:30"]);
});

test("a time in the doubled hour fires once, the first time round", () => {
  expect(firings("30 2 * * *", "Europe/Berlin", "2026-10-24T12:00Z", 2)).toEqual(["10-25T00:30", "10-26T01:30"]);
  expect(firings("30 2 * * *", "Europe/Berlin", "2026-10-25T01:10Z", 1)).toEqual(["10-26T01:30"]);
});

test("a daily Schedule fires once on each day around any change of the clocks", () => {
  const changes = fc.constantFrom(
    ["America/New_York", "2026-03-08"],
    ["America/New_York", "2026-11-01"],
    ["America/Santiago", "2026-04-05"],
    ["America/Santiago", "2026-09-06"],
    ["Australia/Lord_Howe", "2026-04-05"],
    ["Australia/Lord_Howe", "2026-10-04"],
  );
  const onceADay = fc.property(changes, fc.constantFrom(23, 0, 1, 2, 3), fc.nat(59), ([zone, day], hour, minute) => {
    const first = DateTime.fromISO(day, { zone }).minus({ days: 2 }).startOf("day");
    let last = first.minus(1).toJSDate();
    for (let days = 0; days < 5; days++) {
      last = nextFiring({ cron: `${minute} ${hour} * * *`, timeZone: zone }, last);
      expect(DateTime.fromJSDate(last, { zone }).toISODate()).toBe(first.plus({ days }).toISODate());
    }
  });
  fc.assert(onceADay, { seed: 1, numRuns: 150 });
});
