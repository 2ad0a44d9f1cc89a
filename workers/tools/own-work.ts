import type { Db } from "../../core/database/client.ts";

/** Whether Heddle opened this issue or pull request, or has pushed to it. Its words are then partly a model's. */
export async function isOwnWork(db: Db, placeId: string, number: number | null): Promise<boolean> {
  if (number === null) return false;
  const rows = await db.read`
    SELECT FROM "Thread" thread WHERE "placeId" = ${placeId} AND number = ${number} AND (
      EXISTS (SELECT FROM "Event" WHERE "threadId" = thread.id AND "actorKind" = 'self' AND kind IN ('opened', 'revision'))
      OR EXISTS (SELECT FROM "Workspace" WHERE "pullThreadId" = thread.id))`;
  return rows.length > 0;
}
