import { Duration } from "luxon";
import { hashOf } from "../../../core/hash.ts";
import type { Pausable } from "../../../core/pausable.ts";
import { redactShapes } from "../../../core/secrets/redact.ts";
import { clip, oneLine } from "../../../core/text.ts";
import { DAY_MS, type Span } from "../../../core/time.ts";
import { Refusal } from "../../../policies/refusal.ts";
import type { Entry } from "../calendars.ts";
import { all, type Component, headOf, type Property, parse, sourcesOf, textOf } from "./components.ts";
import { type Clocks, clocksOf, momentAt, repeatsOf, type Time, timesOf } from "./times.ts";

const MAX_ENTRIES = 50_000;
const MAX_PEOPLE = 30;
const MAX_DESCRIPTION_LENGTH = 2000;

/** `owner`: Google names a person's own calendar after their address. */
type Feed = { clocks: Clocks; span: Span; owner: string };

/** `leftOut` names each event that could not be read, and the cause. `text` is unfolded. */
export function* entriesIn(text: string, span: Span, zone?: string): Pausable<{ entries: Entry[]; leftOut: string[] }> {
  const head = headOf(text);
  const clocks = clocksOf(text, textOf(head, "x-wr-timezone") || zone, span.until.getTime() + DAY_MS);
  const feed = { clocks, span, owner: `mailto:${textOf(head, "x-wr-calname").toLowerCase()}` };
  const leftOut: string[] = [];
  const leaveOut = (title: string, error: unknown) =>
    leftOut.push(`“${oneLine(title, 60) || "Untitled"}”: ${oneLine((error as Error).message, 160)}`);

  const series = new Map<string, Component[]>();
  for (const source of sourcesOf(text, "VEVENT")) {
    try {
      const event = parse(source);
      const uid = textOf(event, "uid") || hashOf(event);
      series
        .set(uid, series.get(uid) ?? [])
        .get(uid)
        ?.push(event);
    } catch (error) {
      leaveOut(/^SUMMARY[^:]*:(.*)/im.exec(source)?.[1] ?? "", error);
    }
    yield;
  }

  const entries: Entry[] = [];
  for (const [uid, events] of series) {
    try {
      for (const entry of entriesOf(uid, events, feed)) {
        if (entry) entries.push(entry);
        yield;
      }
    } catch (error) {
      leaveOut(events.map((each) => textOf(each, "summary")).find(Boolean) ?? "", error);
    }
    if (entries.length > MAX_ENTRIES)
      throw new Refusal("invalid", `It has over ${MAX_ENTRIES.toLocaleString("en")} entries in about a year.`);
    yield;
  }
  return { entries: entries.sort((one, other) => Number(one.startsAt) - Number(other.startsAt)), leftOut };
}

/** The events of one UID: a series, and the changes to single times of it. Someone may be invited to only the latter. */
function* entriesOf(uid: string, events: Component[], feed: Feed): Generator<Entry | undefined> {
  const latestLast = events.sort((one, other) => Number(textOf(one, "sequence")) - Number(textOf(other, "sequence")));
  const main = latestLast.findLast((each) => all(each, "recurrence-id").length === 0);
  if (main && textOf(main, "status").toUpperCase() === "CANCELLED") return;
  const first = main && startOf(main, feed);
  // Outlook names a day by its midnight, in any zone.
  const slotOf = (time: Time) => (first?.isDate ? Math.round(time.reading / DAY_MS) * DAY_MS : momentAt(time));
  const changes = new Map(
    latestLast.flatMap((event) =>
      timesOf(all(event, "recurrence-id"), feed.clocks).map((was) => [slotOf(was), { event, was }] as const),
    ),
  );
  const excluded = main ? timesOf(all(main, "exdate"), feed.clocks) : [];
  const [goneSlots, goneDays] = [new Set(excluded.map(slotOf)), excluded.filter(({ isDate }) => isDate)];
  const isGone = (time: Time) =>
    goneSlots.has(slotOf(time)) || goneDays.some(({ reading }) => reading === midnightOf(time.reading));

  for (const { event, was } of changes.values())
    if (!isGone(was)) yield entryOf(uid, event, startOf(event, feed), feed, main);
  if (!main || !first) return;

  const onward = [...changes]
    .filter(([, { event }]) => all(event, "recurrence-id")[0]?.[1].range?.toUpperCase() === "THISANDFUTURE")
    .sort(([one], [other]) => one - other);
  const since = feed.span.since.getTime() - Math.max(0, endOf(main, first, feed).reading - first.reading) - DAY_MS;
  const repeats = repeatsOf(main, first, since, feed.span.until.getTime() + DAY_MS);
  const times = [
    first,
    ...timesOf(all(main, "rdate"), feed.clocks),
    ...repeats.map((reading) => ({ ...first, reading })),
  ];
  const seen = new Set(changes.keys());
  for (const time of times.filter(({ reading }) => reading >= since)) {
    const slot = slotOf(time);
    if (seen.has(slot) || isGone(time)) continue;
    seen.add(slot);
    const [from, change] = onward.findLast(([each]) => each < slot) ?? [];
    const shift = change && from ? momentAt(startOf(change.event, feed)) - from : 0;
    yield entryOf(uid, change?.event ?? main, { ...time, reading: time.reading + shift }, feed, main);
  }
}

const midnightOf = (reading: number) => Math.floor(reading / DAY_MS) * DAY_MS;

function timeIn(event: Component, name: string, { clocks }: Feed): Time | undefined {
  const [time] = timesOf(all(event, name), clocks);
  const isAllDay = time && textOf(event, "x-microsoft-cdo-alldayevent") === "TRUE";
  return isAllDay ? { reading: Math.round(time.reading / DAY_MS) * DAY_MS, isDate: true, clock: clocks("UTC") } : time;
}

function startOf(event: Component, feed: Feed): Time {
  const start = timeIn(event, "dtstart", feed) ?? timeIn(event, "recurrence-id", feed);
  if (!start) throw new Error("it has no DTSTART");
  return start;
}

function endOf(event: Component, start: Time, feed: Feed): Time {
  const duration = Duration.fromISO(textOf(event, "duration").replace(/^\+/, "") || "PT0S");
  if (!duration.isValid) throw new Error("its DURATION is not one such as PT30M");
  return timeIn(event, "dtend", feed) ?? { ...start, reading: start.reading + duration.toMillis() };
}

/** Nothing for one that is off, or outside the span. `main` is its series. */
function entryOf(uid: string, event: Component, start: Time, feed: Feed, main = event): Entry | undefined {
  if (isOff(event, feed)) return;
  const own = startOf(event, feed);
  const length = Math.max(momentAt(endOf(event, own, feed)) - momentAt(own), start.isDate ? DAY_MS : 0);
  const startsAt = new Date(momentAt(start));
  const endsAt = new Date(startsAt.getTime() + length);
  if (endsAt < feed.span.since || startsAt >= feed.span.until) return;
  return {
    key: hashOf([uid, startsAt]).slice(0, 32),
    startsAt,
    endsAt,
    isAllDay: start.isDate,
    isPrivate: [event, main].some((each) => !["", "PUBLIC"].includes(textOf(each, "class").toUpperCase())),
    title: oneLine(redactShapes(textOf(event, "summary") || textOf(main, "summary")), 200) || "Untitled",
    details: detailsOf(event),
  };
}

const hasDeclined = ([, { partstat }]: Property) => partstat?.toUpperCase() === "DECLINED";

function isOff(event: Component, { owner }: Feed): boolean {
  // Until its guest removes it, Outlook keeps a cancelled meeting as free time under a changed title.
  const isKept = textOf(event, "transp") === "TRANSPARENT" && /^Cancell?ed: /.test(textOf(event, "summary"));
  const isDeclined = all(event, "attendee").some(
    (each) => hasDeclined(each) && String(each[3]).toLowerCase() === owner,
  );
  return isKept || isDeclined || textOf(event, "status").toUpperCase() === "CANCELLED";
}

function detailsOf(event: Component): string {
  const people = (name: string) =>
    all(event, name)
      .filter((each) => !hasDeclined(each))
      .map(([, { cn }, , address]) => oneLine(cn ?? String(address).replace(/^mailto:/i, ""), 80));
  const guests = people("attendee");
  const more = guests.length > MAX_PEOPLE ? [`and ${guests.length - MAX_PEOPLE} more`] : [];
  const facts = {
    Where: oneLine(textOf(event, "location"), 300),
    Organiser: people("organizer").join(", "),
    With: [...guests.slice(0, MAX_PEOPLE), ...more].join(", "),
  };
  const description = redactShapes(textOf(event, "description").slice(0, 10 * MAX_DESCRIPTION_LENGTH));
  return [...Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}` : [])), description]
    .map((each) => clip(each, MAX_DESCRIPTION_LENGTH))
    .join("\n")
    .trim();
}
