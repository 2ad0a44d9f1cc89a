import type { Db } from "../../core/database/client.ts";

const BATCH = 100;

/** A Turn or a Session. */
export type Work = { id: string; threadId: string; eventId: string; isLive: boolean };

/** All that may have read something said at `since`, oldest first. */
export const workSince = (db: Db, since: Date): Promise<Work[]> => db.$queryRaw`
  SELECT id, "threadId", "eventId", "isLive" FROM (
    SELECT id, "threadId", "eventId", "createdAt", "endedAt" IS NULL AS "isLive" FROM "Turn"
    WHERE "createdAt" >= ${since}::timestamptz - interval '1 hour' AND coalesce("endedAt", now()) >= ${since}
    UNION ALL
    SELECT id, "threadId", "eventId", "createdAt", state IN ('running', 'waiting') FROM "Session"
    WHERE "updatedAt" >= ${since} OR state IN ('running', 'waiting')) AS work
  ORDER BY "createdAt"`;

/** Those whose journals name any of these ids or links. Whatever leaves its Thread for a prompt goes under one. */
export async function naming(db: Db, work: Work[], markers: string[]): Promise<Set<string>> {
  if (markers.length > BATCH) {
    const [first, rest] = [markers.slice(0, BATCH), markers.slice(BATCH)];
    return new Set([...(await naming(db, work, first)), ...(await naming(db, work, rest))]);
  }
  const found = new Set<string>();
  // A link's last number may be the start of another's.
  const pattern = `(?:${markers.map((marker) => marker.replace(/\W/g, "\\$&")).join("|")})(?!\\w)`;
  for (let start = 0; start < work.length && markers.length > 0; start += BATCH) {
    const ids = work.slice(start, start + BATCH).map(({ id }) => id);
    const rows = await db.$queryRaw<{ id: string }[]>`
      SELECT DISTINCT "journalId" AS id FROM "Step" WHERE "journalId" = ANY(${ids}::text[]) AND data::text ~ ${pattern}`;
    for (const { id } of rows) found.add(id);
  }
  return found;
}
