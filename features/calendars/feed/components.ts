import ICAL from "ical.js";
import { Refusal } from "../../../policies/refusal.ts";

/** As jCal (RFC 7265) has them. */
export type Property = [
  name: string,
  parameters: Record<string, string | undefined>,
  type: string,
  ...values: unknown[],
];
export type Component = [name: string, properties: Property[], inner: Component[]];

/** All others are dropped unread: Apple's own, for one, hold bare line breaks that no parser takes. */
const READ = new RegExp(
  `^(?:${`BEGIN END UID SEQUENCE RECURRENCE-ID DTSTART DTEND DURATION RRULE RDATE EXDATE STATUS TRANSP CLASS SUMMARY
    LOCATION DESCRIPTION ORGANIZER ATTENDEE TZID TZOFFSETFROM TZOFFSETTO X-WR-TIMEZONE X-WR-CALNAME
    X-MICROSOFT-CDO-ALLDAYEVENT`.replace(/\s+/g, "|")})[;:].*`,
  "gim",
);

/** The text of a feed, with its long lines joined again. A fold may fall inside a letter, so that comes first. */
export function unfolded(body: Buffer): string {
  const joined = Buffer.from(body.toString("latin1").replace(/(?:\r\n?|\n)[ \t]/g, ""), "latin1");
  // A regular expression would end a line at these two.
  const text = new TextDecoder().decode(joined).replace(/[\u2028\u2029]/g, "\\n");
  if (/^\s*</.test(text)) throw new Refusal("invalid", "It gives a web page. Copy the address in iCal (ICS) format.");
  if (!/^\s*BEGIN:VCALENDAR/i.test(text))
    throw new Refusal("invalid", "It gives no calendar: an iCalendar file is UTF-8, and begins with BEGIN:VCALENDAR.");
  if (!/^END:VCALENDAR\s*$/im.test(text.trimEnd().slice(-20)))
    throw new Refusal("invalid", "Its calendar is cut short: the last line is not END:VCALENDAR.");
  return text;
}

/** The text of each such component, apart, so that a broken one spoils no other. */
export const sourcesOf = (text: string, name: "VEVENT" | "VTIMEZONE"): string[] =>
  text
    .split(new RegExp(`^(?=BEGIN:${name}\\b)`, "im"))
    .slice(1)
    .map((rest) => rest.split(new RegExp(`(?<=^END:${name})`, "im"), 1)[0] ?? "");

export const parse = (source: string): Component =>
  ICAL.parse((source.match(READ) ?? []).map((line) => line.trimEnd()).join("\n")) as Component;

/** What the calendar says of itself. */
export const headOf = (text: string): Component =>
  parse(["BEGIN:VCALENDAR", ...(text.match(/^X-WR-.*/gim) ?? []), "END:VCALENDAR"].join("\n"));

export const all = ([, properties]: Component, name: string): Property[] => properties.filter(([own]) => own === name);

export function textOf(component: Component, name: string): string {
  const value = all(component, name)[0]?.[3];
  return typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
}

/** A recurrence rule as a feed writes it. */
export const ruleOf = (parts: object): string =>
  ICAL.stringify.property(["rrule", {}, "recur", parts], ICAL.design.icalendar, true);
