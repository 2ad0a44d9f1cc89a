import { closeAlerts } from "../../core/alerts/alerts.ts";
import type { Tx } from "../../core/database/store.ts";

/**
 * Closes the Alerts whose cause has gone: a stopped Session that has since finished, a Thread whose replies have all
 * arrived after all, and a budget whose day or month is over.
 */
export async function closeMended(tx: Tx): Promise<void> {
  const mended = await tx.db.read<{ key: string }>`
    SELECT key FROM "Alert" alert WHERE state <> 'closed' AND CASE split_part(key, ':', 1)
      WHEN 'failure' THEN EXISTS (SELECT FROM "Session" WHERE id = split_part(key, ':', 2) AND state = 'done')
      WHEN 'delivery' THEN NOT EXISTS (
        SELECT FROM "Effect" WHERE "threadId" = split_part(key, ':', 2) AND state NOT IN ('sent', 'shadow')
          AND content->>'kind' <> 'reaction' AND slot IS NULL AND NOT awaited)
      WHEN 'budget' THEN NOT starts_with(to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD'), split_part(key, ':', 3))
    END`;
  if (mended.length > 0)
    await closeAlerts(
      tx,
      mended.map(({ key }) => key),
    );
}
