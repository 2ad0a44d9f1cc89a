import type { Db } from "../database/client.ts";
import type { InboxKind, InboxItem as InboxRow } from "../database/generated/client.ts";
import type { Tx } from "../database/store.ts";
import type { Event } from "./event.ts";
import { toEvent } from "./events.ts";

export type InboxItem = InboxRow & { event: Event };

type Delivery = { eventId: string; kind: InboxKind; note?: string };

export async function giveToRouter({ db, wake }: Tx, threadId: string, item: Delivery): Promise<void> {
  await db.inboxItem.createMany({ data: { inboxId: threadId, ...item } });
  wake("router", threadId);
}

/** What is only `context` wakes nothing, and is read when the Session next runs. */
export async function giveToSession({ db, wake }: Tx, sessionId: string, item: Delivery): Promise<void> {
  await db.inboxItem.createMany({ data: { inboxId: sessionId, ...item } });
  if (item.kind !== "context") wake("session", sessionId);
}

const withEvents = async (db: Db, where: { inboxId?: string; readBy: string | null }): Promise<InboxItem[]> => {
  const rows = await db.inboxItem.findMany({ where, orderBy: { id: "asc" }, include: { event: true } });
  return rows.map((row) => ({ ...row, event: toEvent(row.event) }));
};

export const unreadItems = (db: Db, inboxId: string) => withEvents(db, { inboxId, readBy: null });

export const itemsReadBy = (db: Db, journalId: string) => withEvents(db, { readBy: journalId });

export async function markRead(db: Db, items: InboxItem[], readBy: string): Promise<void> {
  await db.inboxItem.updateMany({ where: { id: { in: items.map(({ id }) => id) } }, data: { readBy } });
}

/** Returns a message to its Thread's Router, unless it has been returned before. */
export async function handBack(tx: Tx, event: Event, note: string): Promise<void> {
  if (!event.threadId || (await wasHandedBack(tx.db, event.id))) return;
  await giveToRouter(tx, event.threadId, { eventId: event.id, kind: "handed_back", note });
}

export async function wasHandedBack(db: Db, eventId: string): Promise<boolean> {
  return (await db.inboxItem.count({ where: { eventId, kind: "handed_back" } })) > 0;
}
