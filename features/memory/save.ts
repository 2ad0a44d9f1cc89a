import { type Kept, keptOf } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Event } from "../../core/events/event.ts";
import { createId, idsOf } from "../../core/ids.ts";
import { lettersAndDigits } from "../../core/markdown/quote.ts";
import { DAY_MS } from "../../core/time.ts";
import { indexSources, removeSources } from "../recall/index.ts";
import { auditMemory, type ChangedBy, type Memory } from "./memory.ts";

const NOTE_LIFE_MS = 7 * DAY_MS;

export type Draft = Pick<Memory, "kind" | "topic" | "text" | "importance" | "threadId"> & {
  audience: Kept;
  quote?: string;
  exposure?: Memory["exposure"];
  /** It holds from the time of the first, whose actor is its author. */
  sources: [Event, ...Event[]];
  links?: string[];
  /** The caller has checked that these may be superseded. */
  replaces: string[];
};

/** Memories change seldom, so one lock keeps doubles out and histories whole. */
export async function lockMemories(db: Db): Promise<void> {
  await db.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('memory'))`;
}

/** Stores a Memory, unless its Audience has the same already. */
export async function ensureMemory(tx: Tx, draft: Draft, by: ChangedBy, id = createId("memory")): Promise<void> {
  const { db } = tx;
  await lockMemories(db);
  const duplicate = await duplicateOf(db, draft);
  const sources = [...new Set([...(duplicate?.sources ?? []), ...idsOf(draft.sources)])];
  const memory = duplicate
    ? await db.memory.update({ where: { id: duplicate.id }, data: { sources } })
    : await createMemory(tx, draft, id);
  if (!duplicate) await auditMemory(db, id, "saved", by, draft.text);
  for (const old of draft.replaces.filter((each) => each !== memory.id)) await supersede(db, old, memory, by);
}

/** A lasting Memory that says the same. A rule is doubled only by a rule. */
export async function duplicateOf(db: Db, { audience, kind, text, quote, sources }: Draft) {
  const current = await db.memory.findMany({ where: { ...keptOf(audience), supersededBy: null } });
  return current.find((other) => {
    if (other.kind === "note" && (kind !== "note" || !other.sources.includes(sources[0].id))) return false;
    if (quote) return other.quote !== null && lettersAndDigits(other.quote) === lettersAndDigits(quote);
    return plainOf(other.text) === plainOf(text);
  });
}

/** Punctuation inside it stays, since 1.5 is not 15. */
export const plainOf = (text: string): string =>
  text
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/[.!。]$/, "");

export async function createMemory({ db, wake }: Tx, draft: Draft, id: string): Promise<Memory> {
  const { audience, sources, replaces: _, ...fields } = draft;
  const [{ actorName: author, sentAt: validFrom }] = sources;
  const validUntil = draft.kind === "note" ? new Date(validFrom.getTime() + NOTE_LIFE_MS) : undefined;
  const url = sources.find((event) => event.url)?.url;
  const origins = { sources: idsOf(sources), url, author };
  const memory = await db.memory.create({
    data: { id, ...fields, ...keptOf(audience), ...origins, validFrom, validUntil },
  });
  await indexMemory(db, memory);
  if (validUntil) wake("muse", audience.placeId, validUntil);
  return memory;
}

export async function indexMemory(db: Db, memory: Memory): Promise<void> {
  const { id, topic, quote, threadId, author, url, validFrom: at } = memory;
  const text = [topic && `${topic}:`, memory.text, quote !== memory.text && quote].filter(Boolean).join(" ");
  await indexSources(db, [{ id, kind: "memory", text, ...keptOf(memory), threadId, author, url, at }]);
}

export async function supersede(db: Db, id: string, next: Memory, by: ChangedBy): Promise<void> {
  const data = { supersededBy: next.id };
  const { count } = await db.memory.updateMany({
    where: { id, supersededBy: null },
    data: { ...data, validUntil: next.validFrom },
  });
  if (count === 0) return;
  if (await db.memory.count({ where: { id, pinned: true, placeId: next.placeId } }))
    await db.memory.update({ where: { id: next.id }, data: { pinned: true } });
  await db.memory.updateMany({ where: { supersededBy: id }, data });
  await removeSources(db, [id]);
  await auditMemory(db, id, `superseded by ${next.id}`, by);
}

/** Why a draft may not take a Memory's place, whoever asks. */
export function barToReplacing(old: Memory, { kind, audience, sources }: Draft): string | undefined {
  if (old.kind === "rule" && (kind !== "rule" || old.placeId !== audience.placeId))
    return "only a rule given in the same repository or chat can replace a rule";
  if (kind === "note" && old.kind !== "note") return "a working note cannot replace a lasting Memory";
  if (old.validFrom > sources[0].sentAt) return "it is newer than what would replace it";
}
