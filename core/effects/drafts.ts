import type { Db } from "../database/client.ts";
import type { Draft as DraftRow } from "../database/generated/client.ts";
import { json } from "../database/statements.ts";
import type { Store, Tx } from "../database/store.ts";
import { createId } from "../ids.ts";
import { getThread } from "../threads/threads.ts";
import type { Sent } from "./effect.ts";
import { createEffect, type Origin } from "./effects.ts";

export type Draft = Omit<DraftRow, "sent"> & { sent: Sent | null };

/** A write of it may yet land, or one has left a message that nobody knows. No other write may go to its message. */
export const isUnsure = ({ sent, busyUntil }: Draft): boolean =>
  busyUntil !== null && (!sent || busyUntil > new Date());

/**
 * Stores a Turn's or Session's words so far, before they are shown. A successor gets the draft that was left.
 * Gives nothing while that one is unsure, or while something that was said earlier has yet to arrive.
 */
export async function storeDraft(db: Db, origin: Origin, text: string, busyUntil?: Date): Promise<Draft | undefined> {
  const { thread, eventId, journalId } = origin;
  const [draft] = await db.write<Draft>`
    INSERT INTO "Draft" AS known (id, "threadId", "eventId", "journalId", text, "busyUntil")
    SELECT ${createId("draft")}, ${thread.id}, ${eventId}, ${journalId}, ${text}, ${busyUntil}
    WHERE EXISTS (SELECT FROM "Draft" WHERE "journalId" = ${journalId}) OR NOT EXISTS (
      SELECT FROM "Effect" WHERE "threadId" = ${thread.id} AND "dueAt" IS NOT NULL AND slot IS NULL AND NOT unasked
        AND state <> 'unknown' AND content->>'kind' <> 'reaction')
    ON CONFLICT ("journalId") DO UPDATE SET text = excluded.text, "busyUntil" = excluded."busyUntil"
    WHERE known."busyUntil" IS NULL OR known.sent IS NOT NULL AND known."busyUntil" < ${new Date()}
    RETURNING *`;
  return draft;
}

/** A write of it has had its answer. Needs no lease: only its sender knows of the message. */
export async function noteShown(store: Store, draft: Draft, sent: Sent | null): Promise<void> {
  const { id, threadId, eventId, busyUntil } = draft;
  const message = sent && json(sent);
  const [now] = await store.db.write<Draft>`
    UPDATE "Draft" SET sent = ${message}, "busyUntil" = NULL WHERE id = ${id} AND "busyUntil" = ${busyUntil} RETURNING *`;
  if (now?.effectId) {
    await store.transaction(async ({ db, wake }) => {
      await db.send`UPDATE "Effect" SET "dueAt" = now() WHERE id = ${now.effectId} AND slot = ${slotOf(draft)} AND attempts = 0
        AND state = 'pending'`;
      wake("delivery", threadId);
    });
  }
  // Its sender was so slow that the message was looked for before it was there.
  if (now || draft.sent || !sent) return;
  await store.transaction(async (tx) => {
    const rows = await tx.db.write<Draft>`
      INSERT INTO "Draft" (id, "threadId", "eventId", text, sent)
      VALUES (${createId("draft")}, ${threadId}, ${eventId}, '', ${message}) RETURNING *`;
    for (const row of rows) await abandonDraft(tx, row);
  });
}

const slotOf = ({ id }: Draft) => `draft:${id}`;

/** Has its message taken down, unless an Effect has taken the draft since it was read. */
export async function abandonDraft(tx: Tx, seen: Draft): Promise<void> {
  const id = createId("effect");
  const [draft] = await tx.db.write<Draft>`
    UPDATE "Draft" SET "journalId" = NULL, "effectId" = ${id}, text = ''
    WHERE id = ${seen.id} AND "effectId" IS NOT DISTINCT FROM ${seen.effectId} RETURNING *`;
  if (!draft) return;
  const { threadId, eventId, sent, busyUntil } = draft;
  if (!sent && !busyUntil) {
    await tx.db.send`DELETE FROM "Draft" WHERE id = ${draft.id}`;
    return;
  }
  const origin = { thread: await getThread(tx.db, threadId), eventId, requester: null };
  const dueAt = sent || !busyUntil ? undefined : busyUntil;
  await createEffect(tx, origin, { kind: "removal" }, { id, slot: slotOf(draft), dueAt, unasked: false });
}

export const draftsOf = (db: Db, journalIds: string[]): Promise<Draft[]> =>
  db.read`SELECT * FROM "Draft" WHERE "journalId" = ANY(${journalIds})`;

/** For Turns and Sessions that will not finish what they were writing. */
export async function dropDrafts(tx: Tx, journalIds: string[]): Promise<void> {
  for (const draft of await draftsOf(tx.db, journalIds)) await abandonDraft(tx, draft);
}

export const draftsIn = (db: Db, threadId: string): Promise<Draft[]> =>
  db.read`SELECT * FROM "Draft" WHERE "threadId" = ${threadId} ORDER BY "createdAt"`;

/** Of the messages that could be a draft's, the first that is neither an Effect's nor another draft's. */
export async function firstUnclaimed(db: Db, { id, threadId }: Draft, found: Sent[]): Promise<Sent | undefined> {
  const claimed = await db.read<{ id: string }>`
    SELECT message->>'id' AS id FROM "Effect", jsonb_array_elements(sent) AS message
    WHERE "threadId" = ${threadId} AND message->>'id' = ANY(${found.map((each) => each.id)})
    UNION ALL SELECT sent->>'id' FROM "Draft" WHERE "threadId" = ${threadId} AND id <> ${id}`;
  return found.find((each) => !claimed.some((other) => other.id === each.id));
}
