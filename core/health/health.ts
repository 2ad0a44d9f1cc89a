import type { Db } from "../database/client.ts";
import type { Health, HealthKind } from "../database/generated/client.ts";
import type { Sql } from "../database/sql.ts";

export const PARTS = ["web", "workers", "watchdog"] as const;

export type Part = (typeof PARTS)[number];

export type { Health };

export type Reading = Pick<Health, "name" | "ok" | "detail">;

/** Every process, queue, Channel, model server and Runner, as last checked. */
export async function listHealth(db: Db): Promise<Health[]> {
  const rows = await db.health.findMany({ orderBy: [{ kind: "asc" }, { name: "asc" }] });
  return rows.map((row) =>
    row.expiresAt && row.expiresAt < new Date()
      ? { ...row, ok: false, detail: "It has gone silent.", since: row.checkedAt }
      : row,
  );
}

/** Replaces all that is known of one kind. Returns the readings, each with how long it has been as it is. */
export function saveReadings(sql: Sql, kind: HealthKind, readings: Reading[]) {
  return sql<Reading & { forMs: number }>`
    WITH gone AS (
      DELETE FROM "Health" WHERE kind = ${kind}::"HealthKind" AND name <> ALL(${readings.map(({ name }) => name)}::text[]))
    INSERT INTO "Health" AS old (kind, name, ok, detail, parts)
    SELECT ${kind}::"HealthKind", name, ok, detail, '{}'
    FROM jsonb_to_recordset(${JSON.stringify(readings)}::jsonb) AS reading (name text, ok boolean, detail text)
    ORDER BY name
    ON CONFLICT (kind, name) DO UPDATE SET ok = excluded.ok, detail = excluded.detail, "checkedAt" = now(),
      since = CASE WHEN old.ok = excluded.ok THEN old.since ELSE now() END
    RETURNING name, ok, detail, extract(epoch FROM now() - since)::float8 * 1000 AS "forMs"`;
}
