import type { Event, Prisma } from "../../core/database/generated/client.ts";
import { changesOf } from "../../core/effects/done.ts";
import type { Effect } from "../../core/effects/effect.ts";
import { isStatus } from "../../core/effects/effects.ts";
import { reasonFor } from "../../core/effects/receipts.ts";
import { factsOf } from "../../core/events/events.ts";
import { type Caller, inAudiences, inPlaces } from "../feature/caller.ts";
import type { Call } from "../feature/operation.ts";
import { threadsById } from "./places.ts";
import { gistOf, pick } from "./reading.ts";

/** An Event with no Thread has no Audience, and is for operators. */
export const readableEvents = (caller: Caller): Prisma.EventWhereInput =>
  caller.placeIds ? { thread: inPlaces(caller) } : {};

/** For a viewer, words that were since edited away, deleted or forgotten are gone, as they are where they were said. */
async function withdrawn({ services, caller }: Call, events: Event[]): Promise<(event: Event) => boolean> {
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

type Tone = "good" | "busy" | "bad" | "quiet";

const isReply = ({ content, slot }: Effect) =>
  content.kind !== "reaction" && content.kind !== "removal" && !isStatus({ slot });

/** The end of the story in a few words. */
function resultOf({ outcome }: Event, effects: Effect[], states: string[]): { label: string; tone: Tone } {
  const has = (state: Effect["state"]) => effects.some((effect) => effect.state === state);
  if (!outcome) return { label: "Received", tone: "busy" };
  if (has("failed") || has("unknown")) return { label: "Not delivered", tone: "bad" };
  if (states.includes("running")) return { label: "Working", tone: "busy" };
  if (states.includes("waiting")) return { label: "Waiting", tone: "busy" };
  if (states.includes("failed")) return { label: "Failed", tone: "bad" };
  if (states.includes("stopped")) return { label: "Stopped", tone: "quiet" };
  if (has("pending") || has("sending")) return { label: "Sending", tone: "busy" };
  if (has("sent")) return { label: "Answered", tone: "good" };
  if (has("shadow")) return { label: "Shadowed", tone: "quiet" };
  if (outcome === "follow_up") return { label: "Passed on", tone: "good" };
  if (outcome === "command") return { label: "Done", tone: "good" };
  return { label: outcome === "ignore" ? "Ignored" : "No reply", tone: "quiet" };
}

/** Each Event with the gist of its receipt, in a fixed number of queries. Without `maxLength`, its text is whole. */
export async function showEvents(call: Call, events: Event[], maxLength?: number) {
  const { db } = call.services.store;
  const eventId = { in: events.map(({ id }) => id) };
  const threadIds = events.flatMap(({ threadId }) => threadId ?? []);
  const [threads, isWithdrawn, sessions, effects, items, turns] = await Promise.all([
    threadsById(call, events),
    withdrawn(call, events),
    db.session.findMany({
      where: { eventId, parentId: null, ...inAudiences(call.caller) },
      select: { id: true, eventId: true, role: true, state: true },
    }),
    db.effect.findMany({ where: { eventId } }) as Promise<Effect[]>,
    db.inboxItem.findMany({ where: { eventId, inboxId: { in: threadIds } } }),
    db.turn.findMany({ where: { threadId: { in: threadIds }, endedAt: null } }),
  ]);

  return events.map((event) => {
    const { id, actorKind, threadId } = event;
    const isOwn = (row: { eventId: string }) => row.eventId === id;
    const isRouting = items.filter(isOwn).some(({ readBy }) => !readBy || turns.some((turn) => turn.id === readBy));
    const states = [...sessions.filter(isOwn).map(({ state }) => state), ...(isRouting ? ["running"] : [])];
    const said = actorKind === "self" ? event.text.replace(MARKER, "") : event.text;
    const text = isWithdrawn(event) ? "" : said;
    return {
      ...pick(event, "id", "kind", "channel", "actor", "actorName", "actorKind", "url", "sentAt", "receivedAt"),
      text: maxLength ? gistOf(call, text, maxLength) : text,
      isWithdrawn: isWithdrawn(event),
      thread: threads.get(threadId ?? ""),
      reason: reasonFor(event, factsOf(event)?.policyVersion ?? null),
      result: resultOf(event, effects.filter(isOwn).filter(isReply), states),
      sessions: sessions.filter(isOwn),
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
export async function showEffects(call: Call, where: Prisma.EffectWhereInput, take = 100) {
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
