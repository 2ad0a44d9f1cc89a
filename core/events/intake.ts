import { REPO_FILE } from "../../policies/repo-file.ts";
import type { Db } from "../database/client.ts";
import { json, type Statement } from "../database/statements.ts";
import type { Store, Tx } from "../database/store.ts";
import { createId } from "../ids.ts";
import { type Log, traced } from "../logs/log.ts";
import { metrics } from "../metrics/instruments.ts";
import { CODE, hashCode, hideCodes } from "../people/codes.ts";
import { ensureThreads, type Thread } from "../threads/threads.ts";
import { type Event, type IncomingEvent, ownMessageKey } from "./event.ts";

export type Stored = { eventId: string; threadId: string | null };

/** With no `threadId`, it goes in the Thread that it names, if any. */
type Entry = { event: IncomingEvent; threadId?: string | null; rule?: string };

type Inserted = Stored & Pick<Event, "channel" | "kind" | "addressed" | "rule">;

/** Hears of new Events in the transaction that stores them, before their Channel is answered. */
export type OnStored = (tx: Tx, events: Pick<Inserted, "eventId" | "kind">[]) => Promise<unknown>;

type Options = {
  onStored?: OnStored;
  /** Names a rule under which they are kept as context, and never admitted. */
  ignoredAs?: string;
  /** When those that do not address Heddle are due, if not at once. */
  chatterAt?: Date;
};

/** Stores Events and makes their admission due, in one transaction. Returns those that were not duplicates. */
export async function receive(store: Store, log: Log, events: IncomingEvent[], options?: Options): Promise<Stored[]> {
  const { onStored, ignoredAs, chatterAt } = options ?? {};
  // An Effect's words were stored when they were said, and a status is no part of the conversation.
  const news = events.filter(({ key }) => !key.startsWith(ownMessageKey("")));
  if (news.length === 0) return [];
  const stored = await store.transaction(async ({ db, wake }) => {
    await outdateRepoFiles(db, news);
    const threads = news.flatMap(({ thread }) => thread ?? []);
    await ensureThreads(db, threads);
    const entries = news.map((event) => ({ event, rule: ignoredAs ?? ruleOnSight(event) }));
    const fresh = await insertEvents(db.write<Inserted>, entries);
    await onStored?.({ db, wake }, fresh);
    for (const { threadId, rule, addressed } of fresh)
      if (threadId && !rule) wake("admission", threadId, addressed ? undefined : chatterAt);
    return fresh;
  });
  for (const { eventId, threadId, channel, kind } of stored) {
    metrics.events.inc({ channel, kind });
    traced(eventId, () => log.debug({ threadId }, "Stored an Event"));
  }
  return stored;
}

/** Not left to the push's admission, which a request in another Thread can overtake. */
async function outdateRepoFiles(db: Db, events: IncomingEvent[]): Promise<void> {
  const ids = events.flatMap(({ kind, thread, details }) =>
    kind === "push" && thread && details?.paths?.includes(REPO_FILE) ? thread.place.id : [],
  );
  if (ids.length > 0) await db.send`UPDATE "Place" SET "repoFileAt" = NULL WHERE id = ANY(${ids}::text[])`;
}

function ruleOnSight({ thread, actor, kind }: IncomingEvent): string | undefined {
  if (!thread) return kind === "installation" ? "installation" : "unknown-event";
  return actor.kind === "self" && kind !== "ci" ? "own-message" : undefined;
}

/** A Thread's earlier messages, kept as context. */
export async function storeHistory(store: Store, thread: Thread, events: IncomingEvent[]): Promise<void> {
  await store.transaction(async ({ db }) => {
    const requester = thread.requester ?? events[0]?.actor.id;
    await db.send`UPDATE "Thread" SET "historyLoaded" = true, requester = ${requester} WHERE id = ${thread.id}`;
    await storeContext(db, thread.id, events, "history");
  });
}

/** Keeps Events that are never to be admitted, under the name of a rule. */
export async function storeContext(db: Db, threadId: string, events: IncomingEvent[], rule: string): Promise<void> {
  const entries = events.map((event) => ({ event, threadId, rule }));
  await insertEvents(db.send, entries);
}

/** Returns nothing for a duplicate. */
export async function insertEvent(db: Db, event: IncomingEvent, threadId?: string, ignoredAs?: string) {
  const entry = { event: { ...event, thread: threadId ? event.thread : undefined }, threadId, rule: ignoredAs };
  return (await insertEvents(db.write<Inserted>, [entry]))[0]?.eventId;
}

function rowOf({ event, threadId, rule }: Entry) {
  const { thread, actor, text, ask, command, details = {} } = event;
  const argument = command?.argument?.replace(CODE, hashCode);
  return {
    ...event,
    id: createId("event"),
    thread: thread?.key,
    threadId,
    actor: actor.id,
    actorName: actor.name,
    actorKind: actor.kind,
    text: hideCodes(text),
    ask: undefined,
    addressed: ask !== undefined,
    command: command?.name,
    details: { ...details, quote: details.quote && hideCodes(details.quote), argument },
    rule,
  };
}

/**
 * History can be read before a message's own delivery arrives, so that delivery takes the place of the copy,
 * and a request in it is still heard. GitHub counts whole seconds: with every Channel cut to that,
 * the order of arrival settles the rest. A message that arrives after its own deletion is stored without its words.
 */
function insertEvents<Result>(run: Statement<Result>, entries: Entry[]): Result {
  const firsts = new Map<string, Entry>();
  for (const entry of entries) if (!firsts.has(entry.event.key)) firsts.set(entry.event.key, entry);
  return run`
    INSERT INTO "Event" AS known (id, key, channel, "threadId", kind, actor, "actorName", "actorKind", subject, text,
      addressed, command, url, details, "sentAt", outcome, rule)
    SELECT id, key, channel, coalesce("threadId", (SELECT id FROM "Thread" WHERE key = given.thread)), kind, actor,
      "actorName", "actorKind", subject, CASE WHEN stands THEN text ELSE '' END, addressed AND stands,
      CASE WHEN stands THEN command END, url, CASE WHEN stands THEN details ELSE '{}' END, date_trunc('second', "sentAt"),
      CASE WHEN rule IS NOT NULL THEN 'ignore'::"Outcome" END, rule
    FROM json_to_recordset(${json([...firsts.values()].map(rowOf))}) AS given (id text, key text, channel text,
      thread text, "threadId" text, kind "EventKind", actor text, "actorName" text, "actorKind" "ActorKind",
      subject text, text text, addressed boolean, command text, url text, details jsonb, "sentAt" timestamptz, rule text),
      LATERAL (SELECT NOT EXISTS (SELECT FROM "Event" AS later
        WHERE later.subject = coalesce(given.subject, given.key) AND later.kind = 'deletion') AS stands) AS message
    ON CONFLICT (key) DO UPDATE
    SET seq = excluded.seq, text = excluded.text, addressed = excluded.addressed, command = excluded.command,
      details = excluded.details, outcome = NULL, rule = NULL
    WHERE known.rule = 'history' AND excluded.outcome IS NULL AND known."erasedAt" IS NULL
    RETURNING id AS "eventId", "threadId", channel, kind, addressed, rule`;
}
