import { DateTime, Info } from "luxon";
import { z } from "zod";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { personOf } from "../../core/people/accounts.ts";
import type { Span } from "../../core/time.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { timeZoneOf } from "../accounts/index.ts";

const FORMS = "an ISO date or time, today, yesterday or a weekday";
const WEEKDAYS = Info.weekdays("long", { locale: "en" }).map((name) => name.toLowerCase());

export const since = z.string().trim().max(40).describe(`From when, on the asker's clock: ${FORMS}.`);
export const until = z.string().trim().max(40).optional().describe("Up to when. A day is included whole.");

/** The asker's. Without one, times are in UTC. */
export async function zoneOf({ services, session }: SessionContext): Promise<string> {
  const person = await personOf(services.store.db, session.requester ?? "");
  const zone = await timeZoneOf(services, person).catch((error: unknown) => {
    if (!(error instanceof OutsideError)) throw error;
  });
  return zone ?? "UTC";
}

/** A weekday is the last one before today. */
function timeOf(given: string, now: DateTime): { start: DateTime; isDay: boolean } {
  const word = given.toLowerCase().replace(/^last /, "");
  const weekday = WEEKDAYS.findIndex((name) => word.length >= 3 && name.startsWith(word)) + 1;
  const days = weekday ? ((now.weekday - weekday + 6) % 7) + 1 : ["today", "yesterday"].indexOf(word);
  if (days >= 0) return { start: now.minus({ days }).startOf("day"), isDay: true };
  const [, count, unit] = /^(\d{1,4}|an?|one) (hour|day|week|month|year)s? ago$/.exec(word) ?? [];
  if (unit) return { start: now.minus({ [unit]: Number(count) || 1 }), isDay: false };
  // Prompts write times as `2026-03-01 09:30 UTC`.
  const start = DateTime.fromISO(given.replace(/ ?UTC$/i, "Z").replace(" ", "T"), { zone: now.zone });
  if (start.isValid && /^\d{4}-\d\d-\d\d/.test(given)) return { start, isDay: !given.includes(":") };
  throw new ToolError(`"${given}" is no time that I can read. Give ${FORMS}, such as ${now.toISODate()}.`);
}

export function spanOf(given: { since?: string; until?: string }, zone: string, at = new Date()): Span {
  const now = DateTime.fromJSDate(at, { zone });
  const first = given.since ? timeOf(given.since, now).start.toJSDate() : new Date(0);
  const last = given.until ? timeOf(given.until, now) : { start: now, isDay: true };
  const span = { since: first, until: last.start.plus({ days: last.isDay ? 1 : 0 }).toJSDate() };
  if (first > at) throw new ToolError(`That is in the future: it is now ${showLocal(at, zone)} (${zone}).`);
  if (first >= span.until) throw new ToolError("`until` must be later than `since`.");
  return span;
}

/** `Mon 2026-03-02 09:30` */
export const showLocal = (time: Date, zone: string): string =>
  DateTime.fromJSDate(time, { zone }).toFormat("ccc yyyy-MM-dd HH:mm", { locale: "en" });
