import type { Db } from "../database/client.ts";
import { createId } from "../ids.ts";
import { ensurePlace } from "../places/places.ts";
import type { IncomingThread, Thread } from "./thread.ts";

/** Returns its id. The Thread's row stays locked to the end of the transaction, which orders its Events. */
export async function ensureThread(db: Db, thread: IncomingThread): Promise<string> {
  const { key, place, parent, kind, number, title, url, requester, address } = thread;
  if (!parent) await ensurePlace(db, place);
  const parentId = parent && (await ensureThread(db, parent));
  const [{ id }] = await db.$queryRaw<[{ id: string }]>`
    INSERT INTO "Thread" AS known (id, key, "placeId", kind, "parentId", number, title, url, requester, address)
    VALUES (${createId("thread")}, ${key}, ${place.id}, ${kind}::"ThreadKind", ${parentId}, ${number}, ${title ?? ""},
      ${url}, ${requester}, ${JSON.stringify(address)}::jsonb)
    ON CONFLICT (key) DO UPDATE
    SET title = coalesce(nullif(excluded.title, ''), known.title), url = coalesce(excluded.url, known.url),
      requester = coalesce(excluded.requester, known.requester)
    RETURNING id`;
  return id;
}

export function getThread(db: Db, id: string): Promise<Thread> {
  return db.thread.findUniqueOrThrow({ where: { id }, include: { place: true } });
}

/** `acme/api#42`, or the name of the chat. */
export const threadName = ({ place, number }: Thread): string => (number ? `${place.name}#${number}` : place.name);
