import type { Db } from "../database/client.ts";
import { createId } from "../ids.ts";
import { hideCodes } from "../people/codes.ts";
import type { Address, Place } from "../places/place.ts";
import { ensurePlace } from "../places/places.ts";
import type { IncomingThread, Thread } from "./thread.ts";

/** Returns its id. The Thread's row stays locked to the end of the transaction, which orders its Events. */
export async function ensureThread(db: Db, thread: IncomingThread): Promise<string> {
  const { key, place, parent, kind, number, title, url, requester, address } = thread;
  if (!parent) await ensurePlace(db, place);
  const parentId = parent && (await ensureThread(db, parent));
  const [{ id }] = await db.$queryRaw<[{ id: string }]>`
    INSERT INTO "Thread" AS known (id, key, "placeId", kind, "parentId", number, title, url, requester, address)
    VALUES (${createId("thread")}, ${key}, ${place.id}, ${kind}::"ThreadKind", ${parentId}, ${number}, ${hideCodes(title ?? "")},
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

/** The Thread of what concerns a repository as a whole, such as the opening of an issue. */
export function ensureRepositoryThread(db: Db, place: Place): Promise<string> {
  const known = { ...place, owner: undefined, address: place.address as Address };
  return ensureThread(db, { key: `${place.id}:repository`, place: known, kind: "repository", address: {} });
}

/** The top level of a chat, whose key is its Place's id. */
export async function ensureChatThread(db: Db, place: Place): Promise<Thread> {
  const address = place.address as Address;
  const known = { ...place, owner: place.owner ?? undefined, address };
  return getThread(db, await ensureThread(db, { key: place.id, place: known, kind: "chat", address }));
}
