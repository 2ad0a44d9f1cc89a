import { type Audited, audit } from "../audit/audit.ts";
import type { Db } from "../database/client.ts";
import type { Effect as EffectRow } from "../database/generated/client.ts";
import { json } from "../database/statements.ts";
import type { Tx } from "../database/store.ts";
import { type Event, ownEvent, ownMessageKey } from "../events/event.ts";
import type { Exposure } from "../events/exposure.ts";
import { storeContext } from "../events/intake.ts";
import { messageToAnswer } from "../events/replies.ts";
import { createId } from "../ids.ts";
import { metrics } from "../metrics/instruments.ts";
import type { Thread } from "../threads/threads.ts";
import { SECOND_MS } from "../time.ts";
import type { Effect, EffectContent, Sent } from "./effect.ts";

/** Where an Effect goes and why: the Event that it answers, for whom, and the Turn or Session that made it. */
export type Origin = {
  thread: Thread;
  eventId: string;
  requester: string | null;
  journalId?: string;
  role?: Audited["role"];
  /** Whose words it passes on, where no Turn or Session made it. */
  exposure?: Exposure;
};

/** For a request that left at the last moment to take effect, and to show in a look-up. */
export const GRACE_MS = 2 * SECOND_MS;

type EffectOptions = { id?: string; slot?: string; dueAt?: Date; awaited?: boolean; unasked?: boolean };

export async function createEffect(
  { db, wake }: Tx,
  { thread, eventId, journalId, requester, role, exposure = [] }: Origin,
  content: EffectContent,
  { id = createId("effect"), slot, dueAt, awaited = false, unasked = !requester }: EffectOptions = {},
): Promise<string> {
  // In a discussion, all that comes of a request belongs in its chain.
  const isInChain = thread.kind === "discussion" && (content.kind === "message" || content.kind === "file");
  const placed = isInChain
    ? { ...content, replyTo: content.replyTo ?? (await messageToAnswer(db, thread, eventId)) }
    : content;
  // The next thing that a Turn or Session says takes the place of its draft. An edit would notify nobody.
  const drafter = content.kind === "message" && !slot && !content.to ? journalId : undefined;
  await db.send`
    WITH taken AS (
      UPDATE "Draft" SET "journalId" = NULL, "effectId" = ${id}, text = ''
      WHERE "journalId" = ${drafter} AND "threadId" = ${thread.id})
    INSERT INTO "Effect" (id, "threadId", "eventId", "journalId", slot, content, "madeBy", unasked, awaited, "dueAt",
      exposure)
    VALUES (${id}, ${thread.id}, ${eventId}, ${journalId}, ${slot}, ${json(placed)}, ${json({ role, actor: requester })},
      ${unasked}, ${awaited}, ${dueAt ?? new Date()}, ${exposure}::text[]
      || (SELECT exposure FROM "Session" WHERE id = ${journalId} UNION ALL SELECT exposure FROM "Turn" WHERE id = ${journalId}))`;
  wake("delivery", thread.id, dueAt);
  return id;
}

/** Speaks in a Thread. The words become one of its Events at once, so the next prompt has them. */
export async function say(
  tx: Tx,
  origin: Origin,
  words: string | (EffectContent & { kind: "message" | "review" }),
  options?: EffectOptions,
) {
  const content = typeof words === "string" ? ({ kind: "message", text: words } as const) : words;
  const replyTo = await messageToAnswer(tx.db, origin.thread, origin.eventId);
  const placed = content.kind === "message" ? { replyTo, ...content } : content;
  const effectId = await createEffect(tx, origin, placed, options);
  const { thread, journalId, requester } = origin;
  // A command's reply is to nobody, so that "thanks" after one costs no model call.
  const details = { to: (journalId && requester) ?? undefined };
  const message = { key: ownMessageKey(effectId), kind: content.kind, text: content.text, details };
  await storeContext(tx.db, thread.id, [ownEvent(thread.place.channel, message)], "own-message");
  return effectId;
}

/** Says that what was asked will not be done, marked so that a program need not read the words. */
export const sayFailed = (tx: Tx, origin: Origin, text: string) =>
  say(tx, origin, { kind: "message", text, failed: true });

export async function react(tx: Tx, thread: Thread, { id, actor, details: { message } }: Event): Promise<void> {
  if (message) await createEffect(tx, { thread, eventId: id, requester: actor }, { kind: "reaction", message });
}

/** The slot of the message that says how a Session's work stands. */
export const statusSlot = (sessionId: string): string => `status:${sessionId}`;

export const isStatus = ({ slot }: Pick<Effect, "slot">): boolean => slot?.startsWith(statusSlot("")) === true;

/** The text of each status that a Thread shows now. */
export const shownStatuses = (db: Db, threadId: string) => db.read<{ slot: string; text: string }>`
  SELECT * FROM (SELECT DISTINCT ON (slot) slot, content->>'text' AS text FROM "Effect"
    WHERE "threadId" = ${threadId} AND slot IN (
      SELECT ${statusSlot("")} || id FROM "Session" WHERE state IN ('running', 'waiting') AND "parentId" IS NULL)
    ORDER BY slot, seq DESC) latest WHERE text IS NOT NULL`;

const toEffect = (row: EffectRow): Effect => row as Effect;

/** `isBehind`: it is for a stranger, and nobody else's Effect waits to replace it. */
export type Unsettled = Effect & { isBehind: boolean; draftId: string | null };

/** In their order, but strangers' come last. Notices are counted apart, so that no backlog of them hides an answer. */
export function unsettledEffects(db: Db, threadId: string): Promise<Unsettled[]> {
  return db.read`
    WITH unsettled AS (
      SELECT *, is_strangers("eventId") AND NOT EXISTS (
        SELECT FROM "Effect" WHERE "threadId" = effect."threadId" AND slot = effect.slot AND seq > effect.seq
          AND "dueAt" IS NOT NULL AND NOT is_strangers("eventId")) AS "isBehind",
        (SELECT id FROM "Draft" WHERE "effectId" = effect.id) AS "draftId"
      FROM "Effect" effect WHERE "threadId" = ${threadId} AND "dueAt" IS NOT NULL)
    (SELECT * FROM unsettled WHERE unasked AND slot IS NULL ORDER BY "isBehind", seq LIMIT 100)
    UNION ALL (SELECT * FROM unsettled WHERE NOT unasked OR slot IS NOT NULL ORDER BY "isBehind", seq LIMIT 100)
    ORDER BY "isBehind", seq`;
}

export async function getEffect(db: Db, id: string): Promise<Effect> {
  return toEffect(await db.effect.findUniqueOrThrow({ where: { id } }));
}

/** The message that an Effect's slot already has outside. */
export async function slotMessage(db: Db, { threadId, slot }: Effect): Promise<Sent | undefined> {
  if (!slot) return;
  const row = await db.effect.findFirst({ where: { threadId, slot, state: "sent" }, orderBy: { seq: "desc" } });
  return row && toEffect(row).content.kind !== "removal" ? toEffect(row).sent[0] : undefined;
}

export type EffectChange = Partial<
  Pick<Effect, "state" | "dueAt" | "attempts" | "resent" | "sent" | "arrivedAt" | "error">
>;

/** Changes an Effect only if it is still as the caller saw it. Returns it as changed. */
export async function advance(db: Db, seen: Effect, change: EffectChange): Promise<Effect | undefined> {
  const { id, state, attempts } = seen;
  const changed = await db.write`
    UPDATE "Effect" effect SET (state, "dueAt", attempts, resent, sent, "arrivedAt", error) =
      (SELECT state, "dueAt", attempts, resent, sent, "arrivedAt", error FROM json_populate_record(effect, ${json(change)}))
    WHERE id = ${id} AND state = ${state} AND attempts = ${attempts} RETURNING 1`;
  return changed.length > 0 ? { ...seen, ...change } : undefined;
}

type LastChange = EffectChange & Pick<Effect, "state">;

/** An Effect's last change: it goes on record, and a Session that awaits it is woken. */
export async function settleEffect(tx: Tx, seen: Effect & Partial<Unsettled>, change: LastChange, identity?: string) {
  const settled = await advance(tx.db, seen, { ...change, dueAt: null });
  if (!settled) return;
  if (seen.draftId) await tx.db.send`DELETE FROM "Draft" WHERE "effectId" = ${seen.id}`;
  const { id: subject, content, madeBy, awaited, journalId, state, createdAt } = settled;
  const { kind } = content;
  metrics.effects.observe({ kind, state }, Math.max(0, Date.now() - createdAt.getTime()) / SECOND_MS);
  if (kind !== "reaction")
    await audit(tx.db, { kind: "effect", action: kind, subject, outcome: state, ...madeBy, identity, content });
  if (awaited && journalId) tx.wake("session", journalId);
  return settled;
}

/** Drops the versions of a slot's message that have yet to go out. */
export const dropUnsent = (db: Db, threadId: string, slot: string) => db.write`
  DELETE FROM "Effect" WHERE "threadId" = ${threadId} AND slot = ${slot} AND state = 'pending' AND sent = '[]'
    AND content->>'kind' <> 'removal'`;

/** Keeps one message up to date. Saying the same again does nothing. */
export async function showInPlace(tx: Tx, origin: Origin, slot: string, content: EffectContent & { kind: "message" }) {
  const where = { threadId: origin.thread.id, slot };
  const latest = (await tx.db.effect.findFirst({ where, orderBy: { seq: "desc" } })) as Effect | null;
  if (latest?.content.kind === "message" && latest.content.text === content.text) return;
  await dropUnsent(tx.db, origin.thread.id, slot);
  await createEffect(tx, origin, content, { slot });
}

/** Takes a slot's message down, with any version that has yet to go out. The slot's next version is a new message. */
export async function takeDown(tx: Tx, origin: Origin, slot: string): Promise<void> {
  const threadId = origin.thread.id;
  await dropUnsent(tx.db, threadId, slot);
  const [latest] = await tx.db.read<{ kind: string }>`
    SELECT content->>'kind' AS kind FROM "Effect" WHERE "threadId" = ${threadId} AND slot = ${slot} AND state <> 'shadow'
    ORDER BY seq DESC LIMIT 1`;
  if (latest && latest.kind !== "removal")
    await createEffect(tx, origin, { kind: "removal" }, { slot, unasked: false });
}
