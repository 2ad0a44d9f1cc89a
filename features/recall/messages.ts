import type { Db } from "../../core/database/client.ts";
import type { Event } from "../../core/database/generated/client.ts";
import type { Source } from "./sources.ts";

type Version = Pick<Event, "id" | "kind" | "text" | "command" | "url" | "actorName" | "sentAt"> & {
  message: string;
  seq: number;
  threadId: string;
  placeId: string;
  isHandled: boolean;
};

/** The versions of each message that these Events are or change: the original, then its changes in order. */
export async function messagesOf(db: Db, ids: string[]): Promise<Version[][]> {
  const versions = await db.$queryRaw<Version[]>`
    SELECT message, event.id, event.kind, text, command, event.url, "actorName", "sentAt", seq::float8, "threadId",
      (SELECT "placeId" FROM "Thread" WHERE id = "threadId"),
      (outcome <> 'ignore' OR "actorKind" = 'self') IS TRUE AS "isHandled"
    FROM (SELECT DISTINCT coalesce(subject, key) AS message FROM "Event" WHERE id = ANY(${ids}::text[])) AS changed,
      LATERAL (SELECT * FROM "Event" WHERE key = message
        UNION ALL SELECT * FROM "Event" WHERE subject = message OFFSET 0) AS event
    WHERE "threadId" IS NOT NULL
    ORDER BY subject IS NOT NULL, "sentAt", event.seq`;
  const messages = new Map<string, Version[]>();
  for (const version of versions) messages.set(version.message, [...(messages.get(version.message) ?? []), version]);
  return [...messages.values()];
}

/** A message keeps its first id, author and time, and has the words, and so the Thread, of its latest version. */
export function messageSource(versions: Version[]): Source[] {
  const [first, latest] = [versions[0], versions.at(-1)];
  if (!first || !latest || versions.some(({ kind, command }) => kind === "deletion" || command)) return [];
  const { id, actorName: author, url, sentAt: at, seq } = first;
  const { text, placeId, threadId } = latest;
  const message = { seq, isChatter: !versions.some(({ isHandled }) => isHandled) };
  // Narrowed by nothing but its Place, whose readers can scroll back to it.
  return [{ id, kind: "event", text, placeId, visibility: "public", threadId, author, url, at, message }];
}
