import type { Tx } from "../database/store.ts";
import type { Button, Effect } from "./effect.ts";
import { createEffect, type Origin } from "./effects.ts";

/** Keeps one message up to date. Saying the same again does nothing. */
export async function showInPlace(tx: Tx, origin: Origin, slot: string, text: string, buttons?: Button[]) {
  const where = { threadId: origin.thread.id, slot };
  const latest = (await tx.db.effect.findFirst({ where, orderBy: { seq: "desc" } })) as Effect | null;
  if (latest?.content.kind === "message" && latest.content.text === text) return;
  await tx.db.effect.deleteMany({ where: { ...where, state: "pending" } });
  await createEffect(tx, origin, { kind: "message", text, buttons }, { slot });
}
