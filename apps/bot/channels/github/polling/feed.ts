import type { z } from "zod";
import type { IncomingEvent } from "../../../../../core/events/event.ts";
import type { Log } from "../../../../../core/logs/log.ts";
import type { IncomingPlace } from "../../../../../core/places/places.ts";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../../../../core/time.ts";
import type { Client } from "../api.ts";
import { digest } from "../digest.ts";
import { ignoring } from "../errors.ts";
import type { Origin } from "../normalise.ts";
import type { ItemData, User } from "../payloads.ts";
import { type Answer, nextPage, type Parameters } from "../request.ts";
import { actorOf, CHANNEL } from "../threads.ts";
import type { Cursor } from "./cursor.ts";

/** A row can show in a list later than a newer one. What is read twice has the same key. */
const OVERLAP_MS = MINUTE_MS;
export const MAX_CATCH_UP_MS = 7 * DAY_MS;
/** A row this new is read again, since a second change within its second may leave it looking the same. */
export const SETTLING_MS = 3 * SECOND_MS;
const PAGE_SIZE = 50;
const MAX_PAGES = 20;

/** For each list: the ETag of its first page, and digests of the rows that have been dealt with. */
export type Memory = Map<string, { etag?: string; seen: Set<string> }>;

/** One poll of one repository. Its `cursor` and `memory` are drafts, kept only once the Events are stored. */
export type Poll = {
  client: Client;
  log: Log;
  slug: string;
  place: IncomingPlace;
  signal: AbortSignal;
  cursor: Cursor;
  memory: Memory;
  /** What this poll has come across: issues and pull requests by number, and who pushed each commit. */
  items: Map<number, ItemData>;
  pushers: Map<string, User>;
};

/** A list of GitHub's that has its newest rows first. */
export type Feed<Row> = {
  path: string;
  schema: z.ZodType<Row[]>;
  parameters?: Parameters;
  changedAt(row: Row): Date;
  /** Whether no later row can have changed since then. By default, when this one has not. */
  endsAt?: (row: Row, since: number) => boolean;
  /** Where to read from, for a list that has no place in the cursor. */
  since?: number;
};

export const LATEST_FIRST = { sort: "updated", direction: "desc" };

export const sinceOf = ({ from }: Cursor, readUpTo: number, now: number): number =>
  Math.max(from, readUpTo - OVERLAP_MS, now - MAX_CATCH_UP_MS);

/** Gives `tell` the rows that have changed, oldest first, and moves past them only if it succeeds. */
export async function follow<Row>(
  poll: Poll,
  feed: Feed<Row>,
  tell: (rows: Row[], since: number) => IncomingEvent[] | Promise<IncomingEvent[]>,
): Promise<IncomingEvent[]> {
  const { client, signal, cursor, memory } = poll;
  const { path, schema } = feed;
  const { etag, seen } = memory.get(path) ?? {};
  const parameters = { ...feed.parameters, per_page: PAGE_SIZE };
  const first = await client.poll(path, { schema, parameters, signal, known: { etag, data: [], link: "" } });
  if (etag && first.etag === etag) return [];

  const readUpTo = feed.since ?? cursor.newest[path] ?? 0;
  const since = sinceOf(cursor, readUpTo, first.answeredAt);
  const timeOf = (row: Row) => feed.changedAt(row).getTime();
  const recent = (await pagesFrom(first, poll, feed, since)).filter((row) => timeOf(row) >= since).reverse();
  const changed = recent.filter((row) => !seen?.has(digest(row)));
  const events = await tell(changed, since);

  const settled = recent.filter((row) => timeOf(row) < first.answeredAt - SETTLING_MS);
  const isSettled = settled.length === recent.length;
  memory.set(path, { etag: isSettled ? first.etag : undefined, seen: new Set(settled.map((row) => digest(row))) });
  if (!feed.since && recent.length > 0) cursor.newest[path] = Math.max(readUpTo, ...recent.map(timeOf));
  return events;
}

async function pagesFrom<Row>(first: Answer<Row[]>, poll: Poll, feed: Feed<Row>, since: number): Promise<Row[]> {
  const { path, schema, endsAt = (row) => feed.changedAt(row).getTime() < since } = feed;
  const rows: Row[] = [];
  for (let answer = first, page = 1; ; page++) {
    rows.push(...answer.data);
    const parameters = nextPage(answer);
    if (!parameters || answer.data.some((row) => endsAt(row, since))) return rows;
    if (page === MAX_PAGES) {
      poll.log.warn({ repository: poll.place.name, path }, `Catching up on only the newest ${rows.length} changes`);
      return rows;
    }
    answer = await poll.client.poll(path, { schema, parameters, signal: poll.signal });
  }
}

/** What a row refers to, unless it is gone. */
export async function lookUp<Data>({ client, signal }: Poll, path: string, schema: z.ZodType<Data>) {
  return (await client.poll(path, { schema, signal }).catch(ignoring("not_found")))?.data;
}

/** What a webhook would have said of who did it. */
export function originOf({ slug, place }: Poll, action: string, sender: User, sentAt: Date): Origin {
  return { slug, action, place, base: { channel: CHANNEL, actor: actorOf(sender, slug), sentAt } };
}
