import type { Event, Prisma } from "../../core/database/generated/client.ts";
import { changesOf } from "../../core/effects/done.ts";
import type { Effect } from "../../core/effects/effect.ts";
import { isStatus } from "../../core/effects/effects.ts";
import { factsOf } from "../../core/events/events.ts";
import { reasonFor } from "../../core/receipts/receipts.ts";
import { readResults } from "../../core/receipts/results.ts";
import { type Caller, inAudiences, inPlaces } from "../feature/caller.ts";
import type { Call } from "../feature/operation.ts";
import { threadsById } from "./places.ts";
import { excerpt, gistOf, pick } from "./reading.ts";

/** An Event with no Thread has no Audience, and is for operators. */
export const readableEvents = (caller: Caller): Prisma.EventWhereInput =>
  caller.placeIds ? { thread: inPlaces(caller) } : {};

/** For a viewer, words that were since edited away, deleted or forgotten are gone, as they are where they were said. */
export async function withdrawn({ services, caller }: Call, events: Event[]): Promise<(event: Event) => boolean> {
  if (!caller.reach) return () => false;
  const { db } = services.store;
  const keyOf = ({ subject, key }: Event) => subject ?? key;
  const [changes, hidden] = await Promise.all([
    db.event.findMany({ where: { subject: { in: events.map(keyOf) } } }),
    db.hiddenSource.findMany({ where: { sourceId: { in: events.map(({ id }) => id) } } }),
  ]);
  return (event) =>
    hidden.some(({ sourceId }) => sourceId === event.id) ||
    changes.some(
      (change) =>
        change.subject === keyOf(event) &&
        change.id !== event.id &&
        (change.kind === "deletion" || !event.subject || change.seq > event.seq),
    );
}

/** By which Heddle knows its own comments again. No reader of theirs sees it. */
const MARKER = /^<!-- [\w:]+ -->/;

/** Each Event with the gist of its receipt, in a fixed number of queries. Without `maxLength`, its text is whole. */
export async function showEvents(call: Call, events: Event[], maxLength?: number) {
  const { db } = call.services.store;
  const [threads, isWithdrawn, resultOf] = await Promise.all([
    threadsById(call, events),
    withdrawn(call, events),
    readResults(db, events),
  ]);
  const sessions = await db.session.findMany({
    where: { id: { in: events.flatMap((event) => resultOf(event).sessionIds) }, ...inAudiences(call.caller) },
    select: { id: true, role: true, state: true },
  });

  return events.map((event) => {
    const { actorKind, threadId } = event;
    const { result, sessionIds } = resultOf(event);
    const why = result.why && !isWithdrawn(event) ? excerpt(call, result.why, 600) : undefined;
    const said = actorKind === "self" ? event.text.replace(MARKER, "") : event.text;
    const text = isWithdrawn(event) ? "" : said;
    return {
      ...pick(event, "id", "kind", "channel", "actor", "actorName", "actorKind", "url", "sentAt", "receivedAt"),
      text: maxLength ? gistOf(call, text, maxLength) : text,
      isWithdrawn: isWithdrawn(event),
      thread: threads.get(threadId ?? ""),
      reason: reasonFor(event, factsOf(event)?.policyVersion ?? null),
      result: { ...pick(result, "label", "tone"), why },
      sessions: sessions.filter(({ id }) => sessionIds.includes(id)),
    };
  });
}

function wordsOf({ content }: Effect): string {
  const parts = [
    "tag" in content && content.tag,
    "title" in content && content.title,
    "name" in content && content.name,
    "text" in content && content.text,
  ];
  if ("add" in content)
    parts.push(...content.add.map((name) => `+${name}`), ...content.remove.map((name) => `−${name}`));
  if (content.kind === "state") parts.push(content.state);
  if (content.kind === "edit") parts.push(...changesOf(content));
  return parts.filter(Boolean).join(" · ");
}

/** The latest Effects, oldest first, in Threads that the caller may read. What a service said is for operators. */
export async function showEffects(call: Call, where: Prisma.EffectWhereInput, take?: number) {
  const rows = await call.services.store.db.effect.findMany({ where, orderBy: { createdAt: "desc" }, take });
  const threads = await threadsById(call, rows);
  return (rows as Effect[]).reverse().flatMap((effect) => {
    const { content, sent, error } = effect;
    const thread = threads.get(effect.threadId);
    if (!thread) return [];
    const kind = isStatus(effect) ? ("status" as const) : content.kind;
    const shown = pick(effect, "id", "state", "eventId", "journalId", "attempts", "createdAt");
    const text = gistOf(call, wordsOf(effect));
    return { ...shown, kind, thread, text, url: sent[0]?.url, error: call.caller.reach ? null : error };
  });
}
