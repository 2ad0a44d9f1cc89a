import { findEvents } from "../../../core/receipts/find.ts";
import type { Call } from "../../../workers/feature/operation.ts";
import { readableEvents, showEvents } from "../../../workers/operations/events.ts";
import { threadAt, threadsById } from "../../../workers/operations/places.ts";
import { CHANNELS } from "../channels/index.ts";

/** The Events that a link stands for. A viewer is told the same of what they may not read as of what never came. */
export async function explainLink(call: Call, link: string) {
  const { db } = call.services.store;
  const { events: found, isLink, own } = await findEvents(db, link, CHANNELS);
  const isOwn = own && (await threadsById(call, [own])).size > 0;
  const where = { id: { in: own && !isOwn ? [] : found.map(({ id }) => id) }, ...readableEvents(call.caller) };
  const events = await db.event.findMany({ where, orderBy: { seq: "asc" } });
  const thread = await threadAt(call, link.replace(/^<|>$/g, ""));
  return { isLink, isOwn: isOwn || undefined, events: await showEvents(call, events, 300), thread };
}
