import type { Db } from "../../core/database/client.ts";
import { counted } from "../../core/text.ts";
import { Refusal } from "../../policies/refusal.ts";
import { PIN_ROOM, pinCard } from "./cards.ts";
import type { Memory } from "./memory.ts";

/** Pins are shown whole in every prompt of their Place, so one that does not fit beside the others is refused. */
export async function requireRoomForPin(db: Db, memory: Memory): Promise<void> {
  const { id, placeId } = memory;
  const others = await db.memory.findMany({ where: { placeId, pinned: true, supersededBy: null, id: { not: id } } });
  const left = others.reduce((room, other) => room - pinCard(other).length, PIN_ROOM);
  const label = pinCard(memory).length - memory.text.length;
  if (memory.text.length + label <= left) return;
  throw new Refusal(
    "conflict",
    `The pins of this repository or chat leave room for ${counted(Math.max(0, left - label), "more character")}, and this Memory has ${memory.text.length}. Shorten it, or unpin another.`,
  );
}
