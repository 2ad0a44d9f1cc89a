import { Refusal } from "../../policies/refusal.ts";
import type { Db } from "../database/client.ts";
import type { Tx } from "../database/store.ts";
import type { Button, Effect } from "../effects/effect.ts";
import { createEffect, type Origin } from "../effects/effects.ts";
import { isId } from "../events/commands.ts";
import type { Event } from "../events/event.ts";
import { writeMarkdown } from "../markdown/write.ts";
import { nameOf } from "../people/accounts.ts";
import { paragraphs } from "../text.ts";
import { getThread, type Thread, threadName } from "../threads/threads.ts";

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
  const { id, body, files = [], footer } = card;
  const [name, { url }] = [threadName(origin.thread), origin.thread];
  const isShort = body.length <= MAX_CARD_LENGTH;
  // No two cards of a Thread may get one number.
  await tx.db.send`SELECT pg_advisory_xact_lock(hashtext('cards'))`;
  for (const thread of new Map(threads.map((each) => [each.id, each])).values()) {
    const where = thread.id === origin.thread.id ? "" : ` It is for my work in ${url ? `[${name}](${url})` : name}.`;
    const heading = card.heading + where;
    // Beside another open card, only its number says which is meant.
    const isAlone = (await openCards(tx.db, thread.id, id.slice(0, 4))).length === 0;
    const number = 1 + Math.max(0, ...(await numberedCards(tx.db, thread.id, id.slice(0, 4))).values());
    const buttons = card.buttons.map((button) =>
      isAlone ? button : { ...button, words: button.command.replace(/ .*/, ` ${number}`) },
    );
    if (!isShort) await createEffect(tx, { ...origin, thread }, { kind: "message", text: paragraphs(heading, body) });
    for (const file of files) await createEffect(tx, { ...origin, thread }, { kind: "file", ...file });
    const text = paragraphs(heading, isShort ? body : "It is shown in full above.", footer);
    await createEffect(tx, { ...origin, thread }, { kind: "message", text, buttons, number }, { slot: id });
  }
}

/** The number of each card that a Thread has had, by the id of what it asks about. A number is never given again. */
export async function numberedCards(db: Db, threadId: string, prefix: string): Promise<Map<string, number>> {
  const rows = await db.read<{ id: string; number: number }>`
    SELECT split_part(slot, ':', 1) AS id, (content->>'number')::int AS number FROM "Effect"
    WHERE "threadId" = ${threadId} AND starts_with(slot, ${prefix}) AND content->'number' IS NOT NULL ORDER BY seq`;
  return new Map(rows.map(({ id, number }) => [id, number]));
}

/** The id that a command gives, or that of this Thread's card with the number that it gives. */
export async function cardNamed(db: Db, threadId: string, prefix: string, given: string): Promise<string> {
  if (isId(given)) return given.toLowerCase();
  const [id] = [...(await numberedCards(db, threadId, prefix))].find(([, number]) => number === Number(given)) ?? [];
  if (!id) throw new Refusal("not_found", `Nothing that I have asked here has the number ${given}. Say it with none.`);
  return id;
}

/** The ids of a Thread's cards that still have their buttons, by how those ids begin. */
export async function openCards(db: Db, threadId: string, prefix: string, madeBy = new Date()): Promise<string[]> {
  const rows = await db.read<{ slot: string }>`
    SELECT slot FROM (SELECT DISTINCT ON (slot) slot, content, "createdAt" FROM "Effect"
      WHERE "threadId" = ${threadId} AND starts_with(slot, ${prefix}) ORDER BY slot, seq DESC) latest
    WHERE content->'buttons' IS NOT NULL AND "createdAt" < ${madeBy}::timestamptz + interval '1 second'`;
  return rows.map(({ slot }) => slot);
}

/** Who decided, as the others in a Thread know them. */
export const byWhom = async (db: Db, actor: string): Promise<string> =>
  `by ${writeMarkdown({ type: "text", value: await nameOf(db, actor) })}`;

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
