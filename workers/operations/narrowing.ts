import { DateTime, IANAZone } from "luxon";
import { z } from "zod";
import type { Event } from "../../core/database/generated/client.ts";
import { Prisma } from "../../core/database/generated/client.ts";
import { personOf } from "../../core/people/accounts.ts";
import { RESULT_LABELS, readResults } from "../../core/receipts/results.ts";
import type { Span } from "../../core/time.ts";
import { filter, words } from "../feature/input.ts";
import type { Call } from "../feature/operation.ts";
import { withdrawn } from "./events.ts";
import { PAGE_SIZE, pageBy } from "./paging.ts";

const MAX_TERMS = 10;
const BATCH_SIZE = 500;
const MAX_BATCHES = 10;

const day = filter(z.iso.date("write a date such as 2026-03-01").refine((given) => given >= "1970", "it is too early"));

/** The filters that Search and Activity share. Both days are included, as the clocks of `zone` have them. */
export const narrowing = z.object({
  q: words,
  from: day,
  to: day,
  zone: filter(z.string().refine((zone) => IANAZone.isValidZone(zone), "that is not a time zone")),
  person: words,
  result: filter(z.enum(RESULT_LABELS)),
});

export type Narrowed = { terms: string[]; span?: Span; actors?: string[]; result?: (typeof RESULT_LABELS)[number] };

/** So that `%` and `_` stand for themselves in a LIKE. */
export const literal = (text: string): string => text.replace(/[\\%_]/g, "\\$&");

/** A condition that a column holds each of the terms, whole or as part of a word. */
export const holding = (column: string, terms: string[]) =>
  terms.map((term) => ({ [column]: { contains: literal(term), mode: "insensitive" as const } }));

export const during = (span?: Span) => span && { gte: span.since, lt: span.until };

/** Those with this account, login or name, or with it as a word of their name. Only operators learn what is linked. */
async function actorsCalled({ services, caller }: Call, given: string): Promise<string[]> {
  const { db } = services.store;
  const name = given.toLowerCase().replace(/^@/, "");
  const readable = caller.placeIds ? Prisma.sql`"placeId" = ANY(${caller.placeIds}::text[])` : Prisma.sql`true`;
  const seen = await db.$queryRaw<{ actor: string }[]>`
    SELECT actor FROM (SELECT DISTINCT actor, "actorName" FROM "Event" WHERE ${readable}) AS seen
    WHERE ${name} IN (lower(actor), lower(split_part(actor, ':', 2)))
      OR strpos(lower(' ' || "actorName" || ' '), ${` ${name} `}) > 0`;
  const actors = [name, ...seen.map(({ actor }) => actor)];
  if (caller.reach) return actors;
  const people = await Promise.all(actors.map((actor) => personOf(db, actor)));
  return people.flatMap(({ accounts }) => accounts);
}

export async function narrowedBy(call: Call, given: z.output<typeof narrowing>): Promise<Narrowed> {
  const { q = "", from, to, zone = "UTC", person, result } = given;
  const start = (date: string, days = 0) => DateTime.fromISO(date, { zone }).plus({ days }).toJSDate();
  const since = start(from ?? "1970-01-01");
  return {
    terms: q.toLowerCase().split(/\s+/).filter(Boolean).slice(0, MAX_TERMS),
    span: from || to ? { since, until: start(to && to < "9000" ? to : "9000-01-01", 1) } : undefined,
    actors: person ? await actorsCalled(call, person) : undefined,
    result,
  };
}

/**
 * A page of Events, newest first. A result is worked out and not stored, so only so many are read for one page:
 * it may then be short or empty, and still have a `next`. `where` must keep to what the caller may read.
 */
export async function findEvents(call: Call, narrowed: Narrowed, where: Prisma.EventWhereInput, before?: bigint) {
  const { db } = call.services.store;
  const { terms, span, actors, result } = narrowed;
  const AND = [where, ...holding("text", terms), { receivedAt: during(span), actor: actors && { in: actors } }];
  const take = result ? BATCH_SIZE : PAGE_SIZE + 1;
  const kept: Event[] = [];
  let reached = before;
  for (let batch = 0; batch < MAX_BATCHES; batch++) {
    const events = await db.event.findMany({ where: { AND, seq: { lt: reached } }, orderBy: { seq: "desc" }, take });
    const resultOf = result && (await readResults(db, events));
    // Being found by its words would give away words that are gone.
    const isGone = await withdrawn(call, terms.length > 0 ? events : []);
    kept.push(...events.filter((each) => !isGone(each) && resultOf?.(each).result.label === result));
    if (kept.length > PAGE_SIZE || events.length < take) return pageBy(kept, ({ seq }) => String(seq));
    reached = events.at(-1)?.seq;
  }
  return { rows: kept, next: String(reached) };
}
