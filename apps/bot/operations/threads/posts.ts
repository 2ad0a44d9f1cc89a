import type { Db } from "../../../../core/database/client.ts";
import type { Button, Effect } from "../../../../core/effects/effect.ts";
import { statusSlot } from "../../../../core/effects/effects.ts";
import { ownMessageKey } from "../../../../core/events/event.ts";

export type Post = { id: string; text: string; buttons: Button[] | null; delivery: Effect["state"]; sentAt: Date };

/**
 * What Heddle has posted in a Thread between two times, and no Event shows as it now stands: cards, plans and notices.
 * A message that is edited in place comes in its latest words, at the time of its first.
 */
export function postsIn(db: Db, threadId: string, from?: Date, until?: Date): Promise<Post[]> {
  return db.read`
    SELECT id, content->>'text' AS text, content->'buttons' AS buttons, state AS delivery, "sentAt" FROM (
      SELECT DISTINCT ON (coalesce(slot, id)) *, min("createdAt") OVER (PARTITION BY coalesce(slot, id)) AS "sentAt"
      FROM "Effect" effect
      WHERE "threadId" = ${threadId} AND content->>'kind' IN ('message', 'summary', 'removal')
        AND CASE WHEN slot IS NULL THEN NOT EXISTS (SELECT FROM "Event" WHERE key = ${ownMessageKey("")} || effect.id)
          ELSE NOT starts_with(slot, ${statusSlot("")}) END
      ORDER BY coalesce(slot, id), seq DESC) latest
    WHERE content->>'kind' <> 'removal' AND "sentAt" >= coalesce(${from}::timestamptz, '-infinity')
      AND "sentAt" < coalesce(${until}::timestamptz, 'infinity')
    ORDER BY "sentAt" DESC, seq DESC`;
}

/** The labels of a Thread's buttons, past ones too, by the command that each says. */
export async function buttonLabels(db: Db, threadId: string): Promise<Map<string, string>> {
  const buttons = await db.read<Button>`
    SELECT DISTINCT command, label FROM "Effect", jsonb_to_recordset(content->'buttons') AS button(command text, label text)
    WHERE "threadId" = ${threadId} AND jsonb_typeof(content->'buttons') = 'array'`;
  return new Map(buttons.map(({ command, label }) => [command, label]));
}
