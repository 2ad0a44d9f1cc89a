import { findReceipts } from "../../../core/receipts/receipts.ts";
import { Refusal } from "../../../policies/refusal.ts";
import type { Call } from "../../../workers/feature/operation.ts";
import { readableEvents, showEvents } from "../../../workers/operations/events.ts";
import { threadAt } from "../../../workers/operations/places.ts";

/** The Events that a link stands for. A viewer is told the same of what they may not read as of what never came. */
export async function explainLink(call: Call, pasted: string) {
  const { db } = call.services.store;
  const link = pasted.replace(/^<|>$/g, "");
  const receipts = await findReceipts(db, link).catch((error: unknown) => {
    if (error instanceof Refusal) return [];
    throw error;
  });
  const keys = [...call.services.channels.values()].flatMap((channel) => channel.messageAt?.(link) ?? []);
  const OR = [{ id: { in: receipts.map(({ event }) => event.id) } }, { key: { in: keys } }, { subject: { in: keys } }];
  const events = await db.event.findMany({ where: { OR, ...readableEvents(call.caller) }, orderBy: { seq: "asc" } });
  const isLink = /^https?:\/\/\S+$/.test(link);
  return { isLink, events: await showEvents(call, events, 300), thread: await threadAt(call, link) };
}
