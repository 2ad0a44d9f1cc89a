import type { Db } from "../database/client.ts";
import type { InboxKind, InboxItem as InboxRow } from "../database/generated/client.ts";
import type { Tx } from "../database/store.ts";
import type { Event } from "./event.ts";
import { undeletedOf } from "./versions.ts";

export type InboxItem = InboxRow & { event: Event };

type Delivery = { eventId: string; kind: InboxKind; note?: string };

const put = (db: Db, inboxId: string, { eventId, kind, note }: Delivery) =>
  db.send`INSERT INTO "InboxItem" ("inboxId", "eventId", kind, note) VALUES (${inboxId}, ${eventId}, ${kind}, ${note})`;

export async function giveToRouter({ db, wake }: Tx, threadId: string, item: Delivery): Promise<void> {
  await put(db, threadId, item);
  wake("router", threadId);
}

/** What is only `context` wakes nothing, and is read when the Session next runs. */
export async function giveToSession({ db, wake }: Tx, sessionId: string, item: Delivery): Promise<void> {
  await put(db, sessionId, item);
  if (item.kind !== "context") wake("session", sessionId);
  if (item.kind === "follow_up") wake("progress", sessionId);
}

type Joined = Event & { item: Omit<InboxRow, "id"> & { id: number } };

const toItem = ({ item, ...event }: Joined): InboxItem => ({ ...item, id: BigInt(item.id), event });

export async function unreadItems(db: Db, inboxId: string): Promise<InboxItem[]> {
  const rows = await db.read<Joined>`
    SELECT event.*, to_json(item) AS item FROM "InboxItem" item JOIN "Event" event ON event.id = "eventId"
    WHERE "inboxId" = ${inboxId} AND "readBy" IS NULL ORDER BY item.id`;
  return rows.map(toItem);
}

export async function itemsReadBy(db: Db, journalId: string): Promise<InboxItem[]> {
  const rows = await db.read<Joined>`
    SELECT event.*, to_json(item) AS item FROM "InboxItem" item JOIN "Event" event ON event.id = "eventId"
    WHERE "readBy" = ${journalId} ORDER BY item.id`;
  return rows.map(toItem);
}

/** The Events that a Session has been given to handle, and has read. */
export async function askedOf(db: Db, sessionId: string): Promise<Event[]> {
  const items = await itemsReadBy(db, sessionId);
  return items.filter(({ kind }) => kind === "request" || kind === "follow_up").map(({ event }) => event);
}

export const unreadFollowUps = async (db: Db, sessionId: string): Promise<InboxItem[]> =>
  (await unreadItems(db, sessionId)).filter(({ kind }) => kind === "follow_up");

export async function markRead(db: Db, items: InboxItem[], readBy: string): Promise<void> {
  await db.send`UPDATE "InboxItem" SET "readBy" = ${readBy} WHERE id = ANY(${items.map(({ id }) => id)})`;
}

/** Leaves a Turn's requests for another, but for those that have been deleted since. */
export async function putBack(db: Db, turnId: string): Promise<void> {
  const eventId = { in: await undeletedOf(db, turnId) };
  await db.inboxItem.updateMany({ where: { readBy: turnId, eventId }, data: { readBy: null } });
}

/** Returns a message to its Thread's Router, unless it has been returned before. */
export async function handBack(tx: Tx, event: Event, note: string): Promise<void> {
  if (!event.threadId || (await wasHandedBack(tx.db, event.id))) return;
  await giveToRouter(tx, event.threadId, { eventId: event.id, kind: "handed_back", note });
}

export async function wasHandedBack(db: Db, eventId: string): Promise<boolean> {
  return (await db.inboxItem.count({ where: { eventId, kind: "handed_back" } })) > 0;
}
