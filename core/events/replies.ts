import type { Db } from "../database/client.ts";
import type { Session } from "../database/generated/client.ts";
import type { Address } from "../places/places.ts";
import type { Thread } from "../threads/threads.ts";
import type { Event } from "./event.ts";

/** In a whole group many talk at once, and a discussion has many chains, so an answer points at its question. */
export async function messageToAnswer(db: Db, thread: Thread, eventId: string): Promise<Address | undefined> {
  if (thread.kind !== "discussion" && (thread.kind !== "chat" || thread.place.owner)) return;
  const [event] = await db.read<Event>`SELECT details FROM "Event" WHERE id = ${eventId} AND "threadId" = ${thread.id}`;
  return event?.details.message;
}

/** The Session of this Place that wrote what an Event replies to. */
export async function sessionRepliedTo(db: Db, { placeId }: Thread, event: Event): Promise<Session | undefined> {
  const { replyTo } = event.details;
  if (!replyTo) return;
  const [session] = await db.$queryRaw<Pick<Session, "rootId">[]>`
    SELECT "rootId" FROM "Effect" JOIN "Session" ON "Session".id = "journalId"
    WHERE "Effect"."threadId" IN (SELECT id FROM "Thread" WHERE "placeId" = ${placeId}) AND "placeId" = ${placeId}
      AND sent @> ${JSON.stringify([{ id: replyTo }])}::jsonb
    LIMIT 1`;
  return session && db.session.findUniqueOrThrow({ where: { id: session.rootId } });
}
