import type { Db } from "../database/client.ts";
import type { Tx } from "../database/store.ts";
import type { Button, Effect } from "../effects/effect.ts";
import { createEffect, type Origin } from "../effects/effects.ts";
import type { Event } from "../events/event.ts";
import { paragraphs } from "../text.ts";
import { getThread, type Thread } from "../threads/threads.ts";

/** A card is one message, so that it can be edited. This fits in one on every Channel. */
const MAX_CARD_LENGTH = 2500;

export type Card = {
  id: string;
  heading: string;
  body: string;
  files?: { name: string; text: string }[];
  footer: string;
  buttons: Button[];
};

/** Asks for a decision in each of these Threads. A long body goes ahead of its card, whole. */
export async function postCards(tx: Tx, origin: Origin, threads: Thread[], card: Card) {
  const { id, heading, body, files = [], footer, buttons } = card;
  const isShort = body.length <= MAX_CARD_LENGTH;
  for (const thread of new Map(threads.map((each) => [each.id, each])).values()) {
    if (!isShort) await createEffect(tx, { ...origin, thread }, { kind: "message", text: paragraphs(heading, body) });
    for (const file of files) await createEffect(tx, { ...origin, thread }, { kind: "file", ...file });
    const text = paragraphs(heading, isShort ? body : "It is shown in full above.", footer);
    await createEffect(tx, { ...origin, thread }, { kind: "message", text, buttons }, { slot: id });
  }
}

/** Puts the outcome in the place of each card's last paragraph and its buttons. */
export async function closeCards(tx: Tx, id: string, outcome: string): Promise<void> {
  const cards = await tx.db.effect.findMany({ where: { slot: id }, orderBy: { seq: "desc" }, distinct: "threadId" });
  for (const { threadId, eventId, journalId, content, unasked } of cards as Effect[]) {
    if (content.kind !== "message" || !content.buttons) continue;
    const thread = await getThread(tx.db, threadId);
    const origin = { thread, eventId, journalId: journalId ?? undefined, requester: null };
    const text = paragraphs(content.text.slice(0, content.text.lastIndexOf("\n\n")), outcome);
    await createEffect(tx, origin, { kind: "message", text }, { slot: id, unasked });
  }
}

/** The open Approvals that an Event's author could have read in its Thread when they wrote. Events count whole seconds. */
export async function shownApprovals(db: Db, { threadId, sentAt }: Event): Promise<string[]> {
  const rows = await db.read<{ id: string }>`
    SELECT id FROM "Approval" approval WHERE state = 'pending' AND "expiresAt" > now()
      AND "createdAt" < ${sentAt}::timestamptz + interval '1 second'
      AND EXISTS (SELECT FROM "Effect" WHERE "threadId" = ${threadId} AND slot = approval.id AND state = 'sent')
    ORDER BY "createdAt"`;
  return rows.map(({ id }) => id);
}
