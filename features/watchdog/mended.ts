import { closeAlerts } from "../../core/alerts/alerts.ts";
import type { Tx } from "../../core/database/store.ts";
import { latestCall } from "../../core/health/model-calls.ts";
import { MESSAGES, NO_MODEL } from "../../core/models/failure.ts";
import { type Services, within } from "../../core/services.ts";

/** Those of work that failed for the models' settings. */
const MISCONFIGURED = [NO_MODEL, MESSAGES.authentication, MESSAGES.unknown_model].map((reason) => `failure:${reason}`);

/** When the first server last answered, unless it still fails a tier. */
async function lastAnswer(services: Services): Promise<Date | undefined> {
  const calls = [await latestCall(services, "fast"), await latestCall(services, "strong")].flatMap(
    (call) => call ?? [],
  );
  if (calls.length === 0 || calls.some(({ fault }) => fault)) return;
  return new Date(Math.max(...calls.map(({ at }) => Number(at))));
}

/**
 * Closes the Alerts whose cause has gone: a stopped Session that has since finished, a model that has since answered,
 * a Thread whose replies have all arrived after all, and a budget whose day or month is over.
 */
export async function closeMended(tx: Tx, services: Services): Promise<void> {
  const answeredAt = await lastAnswer(within(services, tx));
  const mended = await tx.db.read<{ key: string }>`
    SELECT key FROM "Alert" alert WHERE state <> 'closed' AND CASE split_part(key, ':', 1)
      WHEN 'failure' THEN EXISTS (SELECT FROM "Session" WHERE id = split_part(key, ':', 2) AND state = 'done')
        OR (key = ANY(${MISCONFIGURED}::text[]) AND "updatedAt" < ${answeredAt}::timestamptz)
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
