import type { Db } from "../../core/database/client.ts";
import type { Event } from "../../core/events/event.ts";
import { insertEvent } from "../../core/events/intake.ts";

/** Whether this person was told that their replies from this Thread would reach the Session. */
export const isRelayed = async (db: Db, id: string, threadId: string, requester: string): Promise<boolean> =>
  (await db.relay.count({ where: { id, threadId, requester } })) > 0;

/** A reply's own words, as an Event of no Thread: not what it quotes, nor its files. Returns its id. */
export async function relayCopy(db: Db, sessionId: string, { id, channel, actor, actorName, text, sentAt }: Event) {
  const key = `relay:${sessionId}:${id}`;
  const copy = {
    key,
    channel,
    kind: "message",
    actor: { id: actor, name: actorName, kind: "person" },
    text,
    sentAt,
  } as const;
  return (
    (await insertEvent(db, copy, undefined, "history")) ?? (await db.event.findUniqueOrThrow({ where: { key } })).id
  );
}
