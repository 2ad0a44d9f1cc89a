import type { Db } from "../database/client.ts";
import { idsOf } from "../ids.ts";
import type { Event } from "./event.ts";

/** The ids of the message that an edit or a deletion changes, and of its changes. An issue's comments go with it. */
export async function changedBy(db: Db, { kind, subject, threadId }: Event): Promise<string[]> {
  const versions = await db.read<Event>`SELECT id, kind FROM "Event" WHERE key = ${subject} OR subject = ${subject}`;
  const takesAll = kind === "deletion" && versions.some((version) => version.kind === "opened");
  return idsOf(takesAll ? await db.read<Event>`SELECT id FROM "Event" WHERE "threadId" = ${threadId}` : versions);
}

/** The requests of a Turn that have not been deleted. */
export async function undeletedOf(db: Db, turnId: string): Promise<string[]> {
  const ids = (await db.inboxItem.findMany({ where: { readBy: turnId } })).map(({ eventId }) => eventId);
  return undeleted(db, ids);
}

/** Those of these Events whose message has not been deleted. */
export async function undeleted(db: Db, ids: string[]): Promise<string[]> {
  const standing = await db.read<Event>`
    SELECT id FROM "Event" event WHERE id = ANY(${ids}) AND NOT EXISTS (
      SELECT FROM "Event" WHERE kind = 'deletion' AND subject IN (coalesce(event.subject, event.key),
        (SELECT key FROM "Event" WHERE "threadId" = event."threadId" AND kind = 'opened' LIMIT 1)))`;
  return idsOf(standing);
}
