import type { Db } from "../../core/database/client.ts";
import type { Turn } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { dropDrafts } from "../../core/effects/drafts.ts";
import { factsOf } from "../../core/events/events.ts";
import { type InboxItem, itemsReadBy, markRead, unreadItems } from "../../core/events/inbox.ts";
import { continues } from "../../core/events/parts.ts";
import { createId, idsOf } from "../../core/ids.ts";
import { Journal } from "../../core/journals/journal.ts";
import { type Person, personOf } from "../../core/people/accounts.ts";
import { revoke } from "../../core/queues/leases.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";

export type OpenTurn = {
  turn: Omit<Turn, "createdAt" | "endedAt" | "exposure">;
  items: InboxItem[];
  journal: Journal;
  /** Its requester. */
  person?: Person;
  /** Other requests wait behind it. */
  hasQueue: boolean;
};

/** However many parts each has. */
const MAX_MESSAGES = 10;

/** A candidate with guidance comes from a rule, and so from nobody. */
const requesterOf = ({ kind, note, event }: InboxItem) => (kind === "candidate" && note ? null : event.actor);

const trustOf = ({ event }: InboxItem) => factsOf(event)?.trust ?? "stranger";

const askerOf = (db: Db, { requester }: OpenTurn["turn"]) => (requester ? personOf(db, requester) : undefined);

/**
 * The Turn that was cut off, or else a new one over the waiting requests of whoever has waited longest.
 * A stranger's comes only when nobody else waits.
 */
export async function takeTurn(db: Db, lease: Lease): Promise<OpenTurn | undefined> {
  const threadId = lease.id;
  const [begun, unread] = await Promise.all([
    db.read<Turn>`SELECT * FROM "Turn" WHERE "threadId" = ${threadId} AND "endedAt" IS NULL ORDER BY trust`,
    unreadItems(db, threadId),
  ]);
  const [open] = begun;
  const trusted = unread.find((item) => trustOf(item) !== "stranger");
  if (open && (open.trust !== "stranger" || !trusted)) {
    const hasQueue = unread.length > 0 || begun.length > 1;
    const [items, journal, person] = await Promise.all([
      itemsReadBy(db, open.id),
      Journal.load(db, open.id, lease),
      askerOf(db, open),
    ]);
    return { turn: open, items, journal, person, hasQueue };
  }

  const first = trusted ?? unread[0];
  if (!first) return;
  const requester = requesterOf(first);
  const theirs = unread.filter((item) => item.event.actor === first.event.actor && requesterOf(item) === requester);
  const starts = theirs.flatMap(({ event }, index) => {
    const last = theirs[index - 1];
    return last && continues(last.event, event) ? [] : index;
  });
  const items = theirs.slice(0, starts[MAX_MESSAGES]);
  const trust = trustOf(first);
  const turn = { id: createId("turn"), threadId, eventId: first.eventId, requester, trust };
  const storing = lease.transaction(async (tx) => {
    await tx.db.send`
      INSERT INTO "Turn" (id, "threadId", "eventId", requester, trust)
      VALUES (${turn.id}, ${threadId}, ${turn.eventId}, ${requester}, ${trust})`;
    await markRead(tx.db, items, turn.id);
  });
  const [person] = await Promise.all([askerOf(db, turn), storing]);
  const hasQueue = unread.length > items.length || begun.length > 0;
  return { turn, items, journal: new Journal(turn.id, lease), person, hasQueue };
}

/** What has come since the Turn began has made the Router due by itself. */
export async function endTurn({ db, wake }: Tx, { turn, hasQueue }: OpenTurn): Promise<void> {
  await db.send`UPDATE "Turn" SET "endedAt" = now() WHERE id = ${turn.id}`;
  if (hasQueue) wake("router", turn.threadId);
}

/** Fences a Router that is working for a stranger. That Turn is taken up again when nobody else waits. */
export async function interruptStrangers({ db }: Tx, threadId: string): Promise<void> {
  await db.send`DELETE FROM "Lease" WHERE queue = 'router' AND id = ${threadId} AND is_behind(queue, id)`;
}

/** Drops the Turn under way and the requests behind it. Says whether there were any. */
export async function stopRouter(tx: Tx, { features }: Services, threadId: string): Promise<boolean> {
  const { db } = tx;
  await revoke(db, "router", threadId);
  const turns = await db.turn.updateManyAndReturn({
    where: { threadId, endedAt: null },
    data: { endedAt: new Date() },
  });
  await dropDrafts(tx, idsOf(turns));
  const items = await db.inboxItem.deleteMany({ where: { inboxId: threadId, readBy: null } });
  let dropped = turns.length + items.count > 0;
  for (const { onStop } of features) if (await onStop?.(tx, threadId)) dropped = true;
  return dropped;
}
