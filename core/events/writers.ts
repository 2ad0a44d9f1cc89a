import type { Db } from "../database/client.ts";
import { actorsOf } from "../people/logins.ts";
import { getThread, type Thread } from "../threads/threads.ts";
import { type Actor, type Event, effectOfKey } from "./event.ts";
import { toEvent } from "./events.ts";
import { type Exposure, exposureOfAll, merged, outside } from "./exposure.ts";

/** Who wrote something. Heddle's own words stand for all that it had read before the Effect that sent them. */
export type Writer = { actor: Pick<Actor, "id" | "userId" | "kind">; effectId?: string };

/** The text of these is a sentence of Heddle's own, or comes from the repository's own branches. */
const NOBODYS: Event["kind"][] = ["closed", "reopened", "labeled", "revision", "push", "release", "ci", "deletion"];

export async function exposureOfWriters(db: Db, writers: Writer[]): Promise<Exposure> {
  // What is read from a forge names its writer by a login, which may have been another's.
  const withIds = writers.flatMap(({ actor }) => (actor.userId ? actor : []));
  const actorOf = await actorsOf(db, withIds);
  const others = writers.flatMap(
    ({ actor }) => ({ person: [actorOf(actor)], bot: outside("bot"), self: [] })[actor.kind],
  );
  const ids = [...new Set(writers.flatMap(({ actor, effectId = "" }) => (actor.kind === "self" ? effectId : [])))];
  if (ids.length === 0) return merged(others);
  const effects = await db.read<{ exposure: Exposure }>`SELECT exposure FROM "Effect" WHERE id = ANY(${ids})`;
  return merged(others, exposureOfAll(effects), effects.length < ids.length ? outside("unknown") : []);
}

export async function exposureOfEvents(db: Db, events: Event[]): Promise<Exposure> {
  const written = await exposureOfWriters(db, events.flatMap(writerOf));
  const brought = await Promise.all([
    ...events.flatMap((event) => [exposureOfQuote(db, event), exposureOfEdited(db, event)]),
    exposureOfHunks(db, events),
  ]);
  return merged(written, ...brought, ...events.map(({ details }) => details.exposure));
}

/** An edit holds the whole text, which is also the words of its author and of those who edited it before. */
async function exposureOfEdited(db: Db, { kind, subject, addressed }: Event): Promise<Exposure> {
  if (kind !== "edit" || !subject) return [];
  const rows = await db.read<Event>`SELECT * FROM "Event" WHERE key = ${subject} OR subject = ${subject}`;
  // Only its author can make a request of a message by editing it.
  const hasAuthor = addressed || rows.some(({ key }) => key === subject);
  return hasAuthor ? exposureOfWriters(db, rows.flatMap(writerOf)) : outside("unknown");
}

/** A comment on a line brings that part of its pull request's diff with it. */
async function exposureOfHunks(db: Db, events: Event[]): Promise<Exposure> {
  const ids = new Set(events.flatMap(({ threadId, details }) => (details.quote && details.paths && threadId) || []));
  return merged(...(await Promise.all([...ids].map(async (id) => exposureOfThread(db, await getThread(db, id))))));
}

function writerOf({ kind, key, actor: id, actorKind, details }: Event): Writer[] {
  const effectId = effectOfKey(key) ?? details.effectId;
  // What else Heddle stores of its own is a notice, which names its sources, or a finding, which its Thread answers for.
  const isNotice = actorKind === "self" && !effectId && kind !== "opened";
  return NOBODYS.includes(kind) || isNotice ? [] : [{ actor: { id, kind: actorKind }, effectId }];
}

/** Of the message of Heddle's that an Event quotes. */
async function exposureOfQuote(db: Db, { threadId, details: { quote, replyTo } }: Event): Promise<Exposure> {
  if (!quote || !replyTo) return [];
  const effects = await db.read<{ exposure: Exposure }>`
    SELECT exposure FROM "Effect" WHERE "threadId" = ${threadId} AND sent @> ${JSON.stringify([{ id: replyTo }])}::jsonb`;
  return effects.length > 0 ? exposureOfAll(effects) : outside("unknown");
}

/** Of all that Heddle has put on an issue or a pull request outside its messages: findings, a summary, its edits. */
export async function exposureOfReviews(db: Db, threadKey: string): Promise<Exposure> {
  const effects = await db.read<{ exposure: Exposure }>`
    SELECT exposure FROM "Effect" WHERE "threadId" = (SELECT id FROM "Thread" WHERE key = ${threadKey})
      AND content ->> 'kind' IN ('review', 'summary', 'description', 'edit')`;
  return exposureOfAll(effects);
}

/** Of the titles that Heddle has put under their authors' names. */
export async function exposureOfTitles(db: Db, threadKeys: string[]): Promise<Exposure> {
  if (threadKeys.length === 0) return [];
  const effects = await db.read<{ exposure: Exposure }>`
    SELECT exposure FROM "Effect" WHERE "threadId" IN (SELECT id FROM "Thread" WHERE key = ANY(${threadKeys}))
      AND content ->> 'kind' = 'edit' AND content ->> 'title' IS NOT NULL`;
  return exposureOfAll(effects);
}

/** Of a Thread's title, and of what stands on it besides its Events. `shown` are those that are read with it. */
export async function exposureOfThread(db: Db, thread: Thread, shown: Event[] = []): Promise<Exposure> {
  const { id, key, kind, parentId, title, requester, place } = thread;
  if (parentId) {
    const pull = await db.thread.findUniqueOrThrow({ where: { id: parentId } });
    return exposureOfThread(db, { ...pull, place });
  }
  const reviews = kind === "pull" || kind === "issue" ? await exposureOfReviews(db, key) : [];
  const isShown = shown.some(({ actor, kind: what }) => actor === requester && !NOBODYS.includes(what));
  if (!requester || !title || title === place.name || isShown) return reviews;
  const opening = await db.read<Event>`SELECT * FROM "Event" WHERE "threadId" = ${id} AND kind = 'opened' LIMIT 1`;
  return merged(reviews, opening.length > 0 ? await exposureOfEvents(db, opening.map(toEvent)) : [requester]);
}
