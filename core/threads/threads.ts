import type { Db } from "../database/client.ts";
import type { ThreadKind, Thread as ThreadRow } from "../database/generated/client.ts";
import { inRounds } from "../database/rounds.ts";
import { json, only } from "../database/statements.ts";
import { createId } from "../ids.ts";
import { hideCodes } from "../people/codes.ts";
import { actorsOf, type SeenAccount } from "../people/logins.ts";
import { type Address, ensurePlaces, type IncomingPlace, type Place } from "../places/places.ts";
import { redactShapes } from "../secrets/redact.ts";
import { oneLine } from "../text.ts";

export type Thread = ThreadRow & { place: Place };

export type IncomingThread = {
  /** Unique among all Channels. */
  key: string;
  place: IncomingPlace;
  kind: ThreadKind;
  /** A review thread's pull request. */
  parent?: IncomingThread;
  /** Of the issue, pull request or discussion. */
  number?: number;
  /** Where this, `url` or `requester` is left out, what is already known stays. */
  title?: string;
  /** In place of a title: the whole message that began it, which is cut only once it has been masked. */
  opening?: string;
  url?: string;
  /** The actor who began the topic. */
  requester?: string;
  /** As an Actor's `userId`. */
  requesterUserId?: string;
  /** It has only now begun, so there are no earlier messages to fetch. */
  isNew?: boolean;
  address: Address;
};

/** A whole chat or a thread in one, as against anything in a repository. */
export const isChat = ({ kind }: { kind: ThreadKind }): boolean => kind === "chat" || kind === "thread";

export const isOnPull = ({ kind }: { kind: ThreadKind }): boolean => kind === "pull" || kind === "review_thread";

/** Who began a Thread, and who began its parent. */
export const requestersOf = (thread?: IncomingThread): SeenAccount[] => [
  ...(thread?.requester ? [{ id: thread.requester, userId: thread.requesterUserId }] : []),
  ...(thread?.parent ? requestersOf(thread.parent) : []),
];

export function withRequesters(thread: IncomingThread, actorOf: (sighting: SeenAccount) => string): IncomingThread {
  const { requester: id, requesterUserId: userId, parent } = thread;
  return { ...thread, requester: id && actorOf({ id, userId }), parent: parent && withRequesters(parent, actorOf) };
}

export const OPENING_LENGTH = 80;

export const DELETED_TITLE = "A deleted message";

/** Their rows stay locked to the end of the transaction, which orders each Thread's Events. */
export async function ensureThreads(db: Db, threads: IncomingThread[]): Promise<void> {
  const places = threads.map(({ place }) => place);
  await ensurePlaces(db, places);
  const roots = threads.map((thread) => thread.parent ?? thread);
  const children = threads.filter(({ parent }) => parent);
  for (const round of [roots, children].flatMap((some) => inRounds(some, ({ key }) => key))) {
    const rows = round.map(({ place, parent, title, opening = "", isNew = false, ...thread }) => ({
      ...thread,
      id: createId("thread"),
      placeId: place.id,
      parentId: parent?.key,
      historyLoaded: isNew,
      title: title === undefined ? oneLine(hideCodes(opening), OPENING_LENGTH) : redactShapes(hideCodes(title)),
    }));
    await db.send`
      INSERT INTO "Thread" AS known (id, key, "placeId", kind, "parentId", number, title, url, requester, address,
        "historyLoaded")
      SELECT id, key, "placeId", kind, (SELECT id FROM "Thread" WHERE key = given."parentId"), number, title, url,
        requester, address, "historyLoaded"
      FROM json_populate_recordset(NULL::"Thread", ${json(rows)}) AS given
      ON CONFLICT (key) DO UPDATE
      SET title = CASE
          -- A Channel goes on sending a title that was erased, and a deleted message may be delivered again.
          WHEN known."erasedTitle" = md5(excluded.title)
            OR (known.number IS NULL AND (known."erasedTitle" IS NOT NULL OR known.title = ${DELETED_TITLE}))
          THEN known.title ELSE coalesce(nullif(excluded.title, ''), known.title) END,
        url = coalesce(excluded.url, known.url),
        requester = coalesce(excluded.requester, known.requester)`;
  }
}

/** Returns its id. */
export async function ensureThread(db: Db, thread: IncomingThread): Promise<string> {
  const withIds = requestersOf(thread).filter(({ userId }) => userId);
  await ensureThreads(db, [withRequesters(thread, await actorsOf(db, withIds))]);
  return only(await db.read<Thread>`SELECT id FROM "Thread" WHERE key = ${thread.key}`, thread.key).id;
}

/** As `ensureThread`, and returns all of it. */
export const storedThread = async (db: Db, thread: IncomingThread) => getThread(db, await ensureThread(db, thread));

export async function getThread(db: Db, id: string): Promise<Thread> {
  const [threads, places] = await Promise.all([
    db.read<Thread>`SELECT * FROM "Thread" WHERE id = ${id}`,
    db.read<Place>`SELECT * FROM "Place" WHERE id = (SELECT "placeId" FROM "Thread" WHERE id = ${id})`,
  ]);
  return { ...only(threads, id), place: only(places, id) };
}

/** `acme/api#42`, or the name of the chat. */
export const threadName = ({ place, number }: Thread): string => (number ? `${place.name}#${number}` : place.name);

/** The Thread of what concerns a repository as a whole, such as the opening of an issue. */
export function ensureRepositoryThread(db: Db, place: Place): Promise<Thread> {
  const known = { ...place, owner: undefined, address: place.address as Address };
  return storedThread(db, { key: `${place.id}:repository`, place: known, kind: "repository", address: {} });
}

/** The top level of a chat, whose key is its Place's id. */
export function ensureChatThread(db: Db, place: Place): Promise<Thread> {
  const address = place.address as Address;
  const known = { ...place, owner: place.owner ?? undefined, address };
  return storedThread(db, { key: place.id, place: known, kind: "chat", address });
}
