import { keptOf } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Event } from "../../core/events/event.ts";
import { createId } from "../../core/ids.ts";
import { MAX_QUOTE_LENGTH } from "../../core/markdown/quote.ts";
import { Refusal } from "../../policies/refusal.ts";
import { auditMemory, type Memory } from "./memory.ts";
import { requireRoomForPin } from "./pins.ts";
import { createMemory, indexMemory, lockMemories, supersede } from "./save.ts";

type Change = Pick<Memory, "text" | "topic" | "importance">;

async function lockCurrent(db: Db, id: string): Promise<Memory> {
  await lockMemories(db);
  const memory = await db.memory.findUnique({ where: { id } });
  if (!memory) throw new Refusal("not_found", `There is no Memory ${id}.`);
  if (!memory.supersededBy) return memory;
  const { author, text } = await db.memory.findUniqueOrThrow({ where: { id: memory.supersededBy } });
  const who = text === memory.text ? "Someone" : author;
  throw new Refusal("conflict", `${who} has changed this Memory in the meantime, so nothing was saved.`);
}

/** A new version in place of the one named, which must be current. The actor of `edit` must be trusted in its Place. */
export async function editMemory(tx: Tx, id: string, change: Change, edit: Event) {
  const old = await lockCurrent(tx.db, id);
  const { kind, threadId, links } = old;
  if (kind === "rule" && change.text.length > MAX_QUOTE_LENGTH)
    throw new Refusal("invalid", `A rule may take ${MAX_QUOTE_LENGTH} characters.`);
  // Only a person's own sentences instruct, and these are the editor's.
  const quote = kind === "rule" ? change.text : undefined;
  const draft = { ...change, kind, threadId, links, quote, audience: keptOf(old), replaces: [] };
  const next = await createMemory(tx, { ...draft, sources: [edit] }, createId("memory"));
  const kept = { sources: { push: old.sources }, url: old.url, validUntil: old.validUntil };
  await tx.db.memory.update({ where: { id: next.id }, data: kept });
  const by = { actor: edit.actor };
  await auditMemory(tx.db, next.id, "saved", by, change.text);
  await supersede(tx.db, id, next, by);
  if (old.pinned && next.text.length > old.text.length) await requireRoomForPin(tx.db, next);
  return next.id;
}

/** A new version with the same words, which stay their author's and hold for as long. False if nothing differs. */
export async function refileMemory(db: Db, id: string, change: Omit<Change, "text">, actor: string): Promise<boolean> {
  const old = await lockCurrent(db, id);
  if (change.topic === old.topic && change.importance === old.importance) return false;
  const next = await db.memory.create({ data: { ...old, ...change, id: createId("memory") } });
  await indexMemory(db, next);
  await auditMemory(db, next.id, "saved", { actor }, next.text);
  await supersede(db, id, { ...next, validFrom: new Date() }, { actor });
  return true;
}

export async function pinMemory(db: Db, id: string, pinned: boolean, actor: string): Promise<void> {
  const memory = await lockCurrent(db, id);
  if (memory.kind === "note" && pinned) throw new Refusal("invalid", "A working note expires, so it cannot be pinned.");
  if (pinned) await requireRoomForPin(db, memory);
  await db.memory.update({ where: { id }, data: { pinned } });
  await auditMemory(db, id, pinned ? "pinned" : "unpinned", { actor });
}
