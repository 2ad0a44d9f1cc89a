import type { Sql } from "../database/sql.ts";
import { createId } from "../ids.ts";
import type { Log } from "../logs/log.ts";

export type Fault = {
  key: string;
  title: string;
  evidence: string;
  /** What Heddle did about it, in a sentence. */
  done?: string;
  /** A check keeps finding it while it lasts, and closes it when it is gone. */
  checked?: boolean;
};

export type Action = { at: string; text: string };

const MAX_ACTIONS = 20;
const MAX_EVIDENCE = 20;

/** Stands between the evidence of an open Alert's repeats. The latest comes first. */
const EARLIER = "\n\nEarlier:\n";

/** Opens the fault's Alert, or brings it up to date. `isNews` says that it was not open before. */
export async function recordFault(sql: Sql, { key, title, evidence, done, checked = false }: Fault) {
  const actions: Action[] = done ? [{ at: new Date().toISOString(), text: done }] : [];
  const [alert] = await sql<{ id: string; isNews: boolean }>`
    INSERT INTO "Alert" AS old (id, key, title, evidence, checked, actions)
    VALUES (${createId("alert")}, ${key}, ${title}, ${evidence}, ${checked}, ${JSON.stringify(actions)}::jsonb)
    ON CONFLICT (key) DO UPDATE SET
      title = excluded.title, "updatedAt" = now(), "closedAt" = NULL,
      evidence = CASE WHEN excluded.checked OR old.state = 'closed' THEN excluded.evidence ELSE array_to_string(
        (excluded.evidence || array_remove(string_to_array(old.evidence, ${EARLIER}), excluded.evidence))[:${MAX_EVIDENCE}::int],
        ${EARLIER}) END,
      checked = excluded.checked OR (old.checked AND old.state <> 'closed'),
      count = old.count + (old.state = 'closed' OR NOT excluded.checked)::int,
      actions = CASE
        WHEN excluded.checked AND old.actions -> -1 ->> 'text' = excluded.actions -> 0 ->> 'text' THEN old.actions
        WHEN jsonb_array_length(old.actions || excluded.actions) > ${MAX_ACTIONS} THEN (old.actions - 0) || excluded.actions
        ELSE old.actions || excluded.actions END,
      "openedAt" = CASE WHEN old.state = 'closed' THEN now() ELSE old."openedAt" END,
      "acknowledgedBy" = CASE WHEN old.state <> 'closed' THEN old."acknowledgedBy" END,
      state = CASE WHEN old.state = 'closed' THEN 'open' ELSE old.state END
    RETURNING id, "openedAt" = now()::timestamptz(3) AS "isNews"`;
  return alert as { id: string; isNews: boolean };
}

/**
 * Takes all that a check found. Of the Alerts whose keys begin with one of its `kinds`, the others close.
 * Returns the ids of those that opened or closed.
 */
export async function syncFaults(sql: Sql, log: Log, kinds: string[], faults: Fault[]): Promise<string[]> {
  const opened: string[] = [];
  for (const fault of faults) {
    const { id, isNews } = await recordFault(sql, { ...fault, checked: true });
    if (!isNews) continue;
    log.error({ evidence: fault.evidence }, fault.title);
    opened.push(id);
  }
  const closed = await sql<{ id: string; title: string }>`
    UPDATE "Alert" SET state = 'closed', "closedAt" = now()
    WHERE state <> 'closed' AND checked AND split_part(key, ':', 1) = ANY(${kinds}::text[])
      AND key <> ALL(${faults.map(({ key }) => key)}::text[])
    RETURNING id, title`;
  for (const { title } of closed) log.info(`Cleared: ${title}`);
  return [...opened, ...closed.map(({ id }) => id)];
}

/** Nobody can tell that these were mended, so nobody is told that they closed. */
export async function closeStale(sql: Sql): Promise<void> {
  await sql`
    UPDATE "Alert" SET state = 'closed', told = 'closed', posted = 'closed', "closedAt" = now()
    WHERE state <> 'closed' AND NOT checked AND "updatedAt" < now() - interval '1 day'`;
}
