import { isDeepStrictEqual } from "node:util";
import type { Facts } from "../../policies/admission.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Trust } from "../../policies/trust.ts";
import { audit } from "../audit/audit.ts";
import type { Db } from "../database/client.ts";
import type { Event as EventRow, Thread } from "../database/generated/client.ts";
import type { Tx } from "../database/store.ts";
import type { Event } from "./event.ts";
import { merged, outside } from "./exposure.ts";

export const toEvent = (row: EventRow): Event => row as Event;

export const ADMISSION_BATCH = 100;

/** Those that look like strangers' come last. An actor's Events all go ahead if one does, and so keep their order. */
export function unadmittedEvents(db: Db, threadId: string): Promise<(Event & { isAhead: boolean })[]> {
  return db.read`
    SELECT *, actor IN (
      SELECT actor FROM "Event" WHERE "threadId" = ${threadId} AND outcome IS NULL AND details ->> 'isBehind' IS NULL
    ) AS "isAhead"
    FROM "Event" WHERE "threadId" = ${threadId} AND outcome IS NULL
    ORDER BY "isAhead" DESC, seq LIMIT ${ADMISSION_BATCH}`;
}

/** Whether any but these waits for admission, and does not look like a stranger's. */
export async function hasEventsAhead(db: Db, threadId: string, known: Event[]): Promise<boolean> {
  const others = await db.read`
    SELECT FROM "Event" WHERE "threadId" = ${threadId} AND outcome IS NULL AND details ->> 'isBehind' IS NULL
      AND id <> ALL(${known.map(({ id }) => id)}::text[]) LIMIT 1`;
  return others.length > 0;
}

/** What a receipt keeps: admission's facts but for the text, and what it made of them. */
export type StoredFacts = Omit<Facts, "text"> & { trust: Trust; policyVersion: number };

export function toStoredFacts(facts: Facts, trust: Trust, policyVersion: number): StoredFacts {
  const { text: _, ...kept } = facts;
  return { ...kept, trust, policyVersion };
}

export const factsOf = ({ facts }: Pick<Event, "facts">) => facts as StoredFacts | null;

const RECENT_EVENTS = 60;

/** A chat's first message is no more its subject than any other. */
const OPENS_WITH: Partial<Record<Thread["kind"], Event["kind"]>> = {
  issue: "opened",
  pull: "opened",
  thread: "message",
  review_thread: "message",
};

/** A Thread as its readers see it: the opening post and the latest Events, with edits and deletions applied. */
export async function conversation(db: Db, { id: threadId, kind }: Pick<Thread, "id" | "kind">) {
  const recent = await db.read<EventRow>`
    SELECT * FROM "Event" WHERE "threadId" = ${threadId} AND (text <> '' OR kind = 'deletion' OR details -> 'files' IS NOT NULL)
    ORDER BY "sentAt" DESC, seq DESC LIMIT ${RECENT_EVENTS}`;
  const isWhole = recent.length < RECENT_EVENTS;
  const first = OPENS_WITH[kind];
  const earliest = first && !isWhole ? await openingPost(db, threadId, first) : [];
  const rows = [...earliest, ...recent.reverse()];
  const openingKey = rows.find((row) => row.kind === first)?.key;
  return { events: applyChanges(rows.map(toEvent)), isWhole, openingKey };
}

async function openingPost(db: Db, threadId: string, kind: Event["kind"]): Promise<EventRow[]> {
  const post = await db.event.findFirst({ where: { threadId, kind }, orderBy: [{ sentAt: "asc" }, { seq: "asc" }] });
  if (!post) return [];
  return [post, ...(await db.event.findMany({ where: { threadId, subject: post.key }, orderBy: { sentAt: "asc" } }))];
}

function applyChanges(events: Event[]): Event[] {
  const shown = new Map<string, Event>();
  for (const event of events) {
    const key = event.subject ?? event.key;
    const original = shown.get(key);
    if (event.kind === "deletion") shown.delete(key);
    else if (!original || event.kind !== "edit") shown.set(key, event);
    else shown.set(key, edited(original, event));
  }
  return [...shown.values()];
}

function edited(original: Event, edit: Event): Event {
  const isRewritten = edit.actorKind === "self" || undefined;
  const isOwn = edit.actor === original.actor;
  const editor = isOwn || isRewritten ? [] : edit.actorKind === "bot" ? outside("bot") : [edit.actor];
  const exposure = merged(original.details.exposure, edit.details.exposure, editor);
  const actorName = isOwn ? original.actorName : `${original.actorName}, edited by ${edit.actorName}`;
  // An edit can add a file or take one away. What was read of one that stays need not be read again.
  const files = (isRewritten ? original : edit).details.files?.map((file) => ({
    ...original.details.files?.find(({ address }) => isDeepStrictEqual(address, file.address)),
    ...file,
  }));
  return { ...original, text: edit.text, actorName, details: { ...original.details, exposure, files, isRewritten } };
}

/** These Events as last edited, without those that were deleted or forgotten. */
export async function currentText(db: Db, events: Event[]): Promise<Event[]> {
  const keys = events.map(({ subject, key }) => subject ?? key);
  const rows = await db.read<EventRow & { isForgotten?: boolean }>`
    SELECT *, (SELECT true FROM "HiddenSource" WHERE "sourceId" = event.id LIMIT 1) AS "isForgotten"
    FROM "Event" event WHERE key = ANY(${keys}) OR subject = ANY(${keys}) ORDER BY "sentAt", seq`;
  const forgotten = rows.filter(({ isForgotten }) => isForgotten);
  const gone = new Set(forgotten.map(({ subject, key }) => subject ?? key));
  return applyChanges(rows.map(toEvent)).filter(({ subject, key }) => !gone.has(subject ?? key));
}

/** Admission commits a receipt together with the work that it starts, so an Event that it gave up on has started none. */
export async function readmitEvent({ db, wake }: Tx, id: string, actor: string): Promise<void> {
  const [event] = await db.event.updateManyAndReturn({
    where: { id, rule: "failed" },
    data: { outcome: null, rule: null },
  });
  if (!event?.threadId) throw new Refusal("conflict", `${id} is not set aside.`);
  await audit(db, { kind: "decision", action: "retry", subject: id, outcome: "retried", actor });
  wake("admission", event.threadId);
}
