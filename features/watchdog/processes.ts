import { hostname } from "node:os";
import type { Sql } from "../../core/database/sql.ts";
import { hashOf } from "../../core/hash.ts";
import type { Part } from "../../core/health/health.ts";

export type Process = {
  name: string;
  parts: Part[];
  isAlive: boolean;
  /** Why it says that it cannot do its work. */
  problem: string | null;
  startedAt: Date;
  seenAt: Date;
};

/** The same after a restart. The data folder tells apart those on one machine. */
export const processName = (kind: "server" | "watchdog", home: string): string =>
  `${kind} on ${hostname()} (${hashOf(home).slice(0, 6)})`;

/** The server that the same supervisor runs, if it runs one. */
export const serverBeside = (watchdog: string): string => watchdog.replace("watchdog", "server");

/** The database's clock alone says who is alive, so machines need not agree on the time. */
export function createHeartbeat(sql: Sql, name: string, parts: readonly Part[], patienceMs: number) {
  let isFirst = true;
  return {
    async beat(problem?: string): Promise<void> {
      const size = Math.round(process.memoryUsage.rss() / 2 ** 20);
      const detail = problem ? `${problem}.` : `Runs ${parts.join(" and ")}, in ${size} MB.`;
      await sql`
        INSERT INTO "Health" AS old (kind, name, ok, detail, parts, "expiresAt")
        VALUES ('process', ${name}, ${!problem}, ${detail}, ${parts}::text[], now() + ${patienceMs} * interval '1 ms')
        ON CONFLICT (kind, name) DO UPDATE SET ok = excluded.ok, detail = excluded.detail, parts = excluded.parts,
          "checkedAt" = now(), "expiresAt" = excluded."expiresAt",
          since = CASE WHEN ${isFirst} THEN now() ELSE old.since END`;
      isFirst = false;
    },
    /** A process that was stopped on purpose is not missed. */
    leave: () => forgetProcess(sql, name),
  };
}

export async function forgetProcess(sql: Sql, name: string): Promise<void> {
  await sql`DELETE FROM "Health" WHERE kind = 'process' AND name = ${name}`;
}

export const listProcesses = (sql: Sql) => sql<Process>`
  SELECT name, parts, "expiresAt" > now() AS "isAlive", since AS "startedAt", "checkedAt" AS "seenAt",
    CASE WHEN NOT ok THEN detail END AS problem
  FROM "Health" WHERE kind = 'process' ORDER BY name`;
