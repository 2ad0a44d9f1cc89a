import type { Db } from "../database/client.ts";
import type { Outcome } from "../database/generated/client.ts";
import { storable } from "../database/storable.ts";
import type { Store } from "../database/store.ts";
import { createId } from "../ids.ts";
import { type Log, traced } from "../logs/log.ts";
import { CODE, hashCode, hideCodes } from "../people/codes.ts";
import { isChat, type Thread } from "../threads/thread.ts";
import { ensureThread } from "../threads/threads.ts";
import { parseCommand } from "./commands.ts";
import { type IncomingEvent, ownMessageKey } from "./event.ts";

export type Stored = { eventId: string; threadId?: string };

/**
 * Stores Events and makes their admission due, in one transaction. Returns those that were not duplicates.
 * `ignoredAs` names a rule under which they are kept as context, and never admitted.
 */
export async function receive(store: Store, log: Log, events: IncomingEvent[], ignoredAs?: string): Promise<Stored[]> {
  // An Effect's words were stored when they were said, and a status is no part of the conversation.
  const news = events.filter(({ key }) => !key.startsWith(ownMessageKey("")));
  if (news.length === 0) return [];
  const stored = await store.transaction(async ({ db, wake }) => {
    const fresh: Stored[] = [];
    for (const event of news) {
      const threadId = event.thread && (await ensureThread(db, event.thread));
      const rule = ignoredAs ?? ruleOnSight(event);
      const eventId = await insertEvent(db, event, threadId, rule);
      if (!eventId) continue;
      if (threadId && !rule) wake("admission", threadId);
      fresh.push({ eventId, threadId });
    }
    return fresh;
  });
  for (const { eventId, threadId } of stored) traced(eventId, () => log.debug({ threadId }, "Stored an Event"));
  return stored;
}

function ruleOnSight({ thread, actor, kind }: IncomingEvent): string | undefined {
  if (!thread) return kind === "installation" ? "installation" : "unknown-event";
  return actor.kind === "self" && kind !== "ci" ? "own-message" : undefined;
}

/** A Thread's earlier messages, kept as context. */
export async function storeHistory(store: Store, thread: Thread, events: IncomingEvent[]): Promise<void> {
  await store.transaction(async ({ db }) => {
    const requester = thread.requester ?? events[0]?.actor.id;
    await db.thread.update({ where: { id: thread.id }, data: { historyLoaded: true, requester } });
    for (const event of events) await insertEvent(db, event, thread.id, "history");
  });
}

/**
 * Returns nothing for a duplicate. History can be read before a message's own delivery arrives,
 * so that delivery takes the place of the copy, and a request in it is still heard.
 */
export async function insertEvent(db: Db, event: IncomingEvent, threadId?: string, ignoredAs?: string) {
  const { key, channel, kind, actor, subject, text, ask, url, details = {}, sentAt } = event;
  const command = ask === undefined ? undefined : parseCommand(ask, event.thread && isChat(event.thread));
  const argument = command?.argument?.replace(CODE, hashCode);
  const quote = details.quote && hideCodes(details.quote);
  const outcome: Outcome | undefined = ignoredAs ? "ignore" : undefined;
  // GitHub counts whole seconds. With every Channel cut to that, the order of arrival settles the rest.
  const [row] = await db.$queryRaw<{ id: string }[]>`
    INSERT INTO "Event" AS known (id, key, channel, "threadId", kind, actor, "actorName", "actorKind", subject, text,
      addressed, command, url, details, "sentAt", outcome, rule)
    VALUES (${createId("event")}, ${key}, ${channel}, ${threadId}, ${kind}::"EventKind", ${actor.id}, ${actor.name},
      ${actor.kind}::"ActorKind", ${subject}, ${hideCodes(text)}, ${ask !== undefined}, ${command?.name}, ${url},
      ${JSON.stringify(storable({ ...details, quote, argument }))}::jsonb, date_trunc('second', ${sentAt}::timestamptz), ${outcome}::"Outcome", ${ignoredAs})
    ON CONFLICT (key) DO UPDATE
    SET seq = excluded.seq, text = excluded.text, addressed = excluded.addressed, command = excluded.command,
      details = excluded.details, outcome = NULL, rule = NULL
    WHERE known.rule = 'history' AND excluded.outcome IS NULL
    RETURNING id`;
  return row?.id;
}
