import type { Db } from "../database/client.ts";
import type { Tx } from "../database/store.ts";
import { ownMessageKey } from "../events/event.ts";
import { idsOf } from "../ids.ts";
import { abandonDraft, draftsIn } from "./drafts.ts";

/** The messages and files of a Turn or a Session of which nothing has left. */
export const unsaid = (db: Db, journalId: string) => db.read<{ id: string; threadId: string }>`
  SELECT id, "threadId" FROM "Effect" WHERE "journalId" = ${journalId} AND state = 'pending' AND sent = '[]'
    AND slot IS NULL AND NOT awaited AND content->>'kind' IN ('message', 'file')`;

/** Drops those for one Thread, with their drafts and their words in its conversation. Says whether there were any. */
export async function unsay(tx: Tx, journalId: string, threadId: string): Promise<boolean> {
  const { db } = tx;
  const ids = idsOf((await unsaid(db, journalId)).filter((effect) => effect.threadId === threadId));
  const dropped = idsOf(
    await db.write<{ id: string }>`
      DELETE FROM "Effect" WHERE id = ANY(${ids}) AND state = 'pending' AND sent = '[]' RETURNING id`,
  );
  await db.send`DELETE FROM "Event" WHERE key = ANY(${dropped.map(ownMessageKey)})`;
  for (const draft of await draftsIn(db, threadId))
    if (draft.effectId && dropped.includes(draft.effectId)) await abandonDraft(tx, draft);
  return dropped.length > 0;
}
