import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Services } from "../../core/services.ts";
import { ERASED } from "../../core/text.ts";
import type { Forgotten } from "../../workers/feature/feature.ts";
import { removeSources } from "../recall/index.ts";
import { auditMemory, type ChangedBy } from "./memory.ts";
import { lockMemories } from "./save.ts";

/** A Memory's every version, whichever of them is named. */
export async function versionsOf(db: Db, id: string) {
  const current = (await db.memory.findUnique({ where: { id } }))?.supersededBy ?? id;
  return db.memory.findMany({ where: { OR: [{ id: current }, { supersededBy: current }] } });
}

type Asked = Pick<Forgotten, "askedIn" | "turnId">;

/** Erases a Memory with its history, and has its words erased wherever they were copied. */
export async function forgetMemory(tx: Tx, { features }: Services, id: string, by: ChangedBy, asked?: Asked) {
  const { db } = tx;
  await lockMemories(db);
  const versions = await versionsOf(db, id);
  if (versions.length === 0) return;
  const ids = versions.map((version) => version.id);
  await erase(db, ids);
  const forgotten = {
    texts: [...new Set(versions.flatMap(({ text, quote }) => (quote ? [text, quote] : text)))],
    markers: ids,
    eventIds: [...new Set(versions.flatMap(({ sources }) => sources))],
    since: new Date(Math.min(...versions.map(({ validFrom }) => Number(validFrom)))),
    ...asked,
  };
  for (const { onForget } of features) await onForget?.(tx, forgotten);
  for (const each of ids) await auditMemory(db, each, "forgotten", by);
}

/** One version alone, whose message was deleted. Its history rests on other messages, so it stays, and out of force. */
export async function dropMemory(db: Db, id: string): Promise<void> {
  await lockMemories(db);
  const data = { text: ERASED, topic: "", quote: null, pinned: false, validUntil: new Date() };
  const hasHistory = (await db.memory.count({ where: { supersededBy: id } })) > 0;
  await (hasHistory ? db.memory.updateMany({ where: { id }, data }) : db.memory.deleteMany({ where: { id } }));
  await removeSources(db, [id]);
  await auditMemory(db, id, "erased with its message", { actor: null });
}

async function erase(db: Db, ids: string[]): Promise<void> {
  await db.memory.deleteMany({ where: { OR: [{ id: { in: ids } }, { supersededBy: { in: ids } }] } });
  await removeSources(db, ids);
}

/** Erases a Place's expired notes, and says when the next one expires. */
export async function expireNotes(db: Db, placeId: string): Promise<Date | undefined> {
  await lockMemories(db);
  const notes = await db.memory.findMany({
    where: { placeId, kind: "note", supersededBy: null },
    orderBy: { validUntil: "asc" },
  });
  const expired = notes.filter(({ validUntil }) => Number(validUntil) <= Date.now()).map(({ id }) => id);
  if (expired.length > 0) await erase(db, expired);
  return notes[expired.length]?.validUntil ?? undefined;
}
