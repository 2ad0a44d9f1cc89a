import { z } from "zod";
import { MemoryKind } from "../../core/database/generated/enums.ts";
import { inAudiences } from "../../workers/feature/caller.ts";
import { byId, filter, words } from "../../workers/feature/input.ts";
import { action, type Call, query } from "../../workers/feature/operation.ts";
import { readableEvents, showEvents } from "../../workers/operations/events.ts";
import { placeChoices } from "../../workers/operations/homes.ts";
import {
  cursor,
  cursorAt,
  firstRows,
  more,
  newestFirst,
  next,
  pageArgs,
  pageBy,
  pageOf,
  pageQuery,
} from "../../workers/operations/paging.ts";
import { choosePlaces, placeFilters, showPlace, threadsById } from "../../workers/operations/places.ts";
import { found, inertRows, reading } from "../../workers/operations/reading.ts";
import { recordDeed, requireTrust } from "../../workers/operations/speaking.ts";
import { findHits } from "../recall/index.ts";
import { addMemory } from "./add.ts";
import { editMemory, pinMemory, refileMemory } from "./edit.ts";
import { forgetMemory, versionsOf } from "./forget.ts";
import { MAX_MEMORY_LENGTH, type Memory } from "./memory.ts";

const MAX_FOUND = 100;
const SAVED = "Saved. The earlier version is in its history.";

async function showMemories({ services }: Call, memories: Memory[]) {
  const places = await services.store.db.place.findMany({
    where: { id: { in: memories.map((each) => each.placeId) } },
  });
  const placesById = new Map(places.map((place) => [place.id, place]));
  return memories.map((memory) => {
    const { placeId, quote, visibility } = memory;
    const place = showPlace(found(placesById.get(placeId), "Place", placeId));
    return { ...memorySchema.parse(memory), quote, visibility, isCurrent: memory.supersededBy === null, place };
  });
}

const findMemory = async ({ services, caller }: Call, id: string) =>
  found(await services.store.db.memory.findFirst({ where: { id, ...inAudiences(caller) } }), "Memory", id);

const listInput = z.object({
  ...placeFilters,
  q: words,
  kind: filter(z.enum(MemoryKind)),
  show: filter(z.enum(["pinned"])),
  before: cursor,
});

const editInput = byId.extend({
  text: z
    .string()
    .trim()
    .max(MAX_MEMORY_LENGTH, "a Memory may take 1,000 characters")
    .regex(/[\p{L}\p{N}]/u, "write it in words"),
  topic: z.string().trim().max(100),
  importance: z.coerce.number<number | string>().int().min(1).max(5),
});

const addInput = editInput.omit({ id: true }).extend({
  kind: z.enum(["fact", "rule"]),
  placeId: z.string("choose a repository or chat"),
});

const pin = byId.extend({ pinned: z.boolean() });

const memorySchema = z.object({
  id: z.string(),
  kind: z.enum(MemoryKind),
  topic: z.string(),
  text: z.string(),
  importance: z.int(),
  pinned: z.boolean(),
  author: z.string(),
  placeId: z.string(),
  validFrom: z.date(),
  validUntil: z.date().nullable(),
});

export const memoryOperations = {
  /** The newest first; or with `q`, the best first, as Heddle itself would find them. */
  list: reading(listInput, async (call, { q, kind, show, before, ...chosen }) => {
    const { services, caller } = call;
    const { db } = services.store;
    const { places, inChosen } = await choosePlaces(call, chosen);
    const where = { supersededBy: null, kind, pinned: show && true, ...inChosen, ...inAudiences(caller) };
    if (q) {
      const hits = await findHits(services, { query: q, kinds: ["memory"], reach: caller.reach, limit: MAX_FOUND });
      const rows = await db.memory.findMany({ where: { ...where, id: { in: hits.map(({ id }) => id) } } });
      const ranked = hits.flatMap((hit) => rows.find(({ id }) => id === hit.id) ?? []);
      return { memories: await showMemories(call, ranked), next: null, places };
    }
    const { older, paging } = newestFirst(before, "validFrom");
    const newest = await db.memory.findMany({ where: { ...where, ...older }, ...paging });
    const { rows, next } = pageBy(newest, ({ validFrom, id }) => cursorAt(validFrom, id));
    return { memories: await showMemories(call, rows), next, places };
  }),

  /** The latest version that the caller may read, whichever is named. Versions can differ in Audience. */
  get: reading(byId.extend({ more }), async (call, { id, more }) => {
    const { services, caller } = call;
    const { db } = services.store;
    await findMemory(call, id);
    const ids = (await versionsOf(db, id)).map((version) => version.id);
    const versions = await db.memory.findMany({
      where: { id: { in: ids }, ...inAudiences(caller) },
      orderBy: [{ supersededBy: { sort: "asc", nulls: "first" } }, { validFrom: "desc" }],
    });
    const [shown, ...history] = await showMemories(call, versions);
    const { sources, links, threadId } = found(versions[0], "Memory", id);
    const OR = [{ id: { in: links } }, { links: { hasSome: ids }, supersededBy: null }];
    const [events, linked, threads] = await Promise.all([
      db.event.findMany({ where: { id: { in: sources }, ...readableEvents(caller) }, orderBy: { seq: "asc" } }),
      firstRows(50, more, (take) =>
        db.memory.findMany({
          where: { OR, id: { notIn: ids }, ...inAudiences(caller) },
          orderBy: [{ validFrom: "desc" }, { id: "desc" }],
          take,
        }),
      ),
      threadsById(call, [{ threadId }]),
    ]);
    return {
      memory: found(shown, "Memory", id),
      history,
      thread: threads.get(threadId),
      sources: await showEvents(call, events, 600),
      linked: await showMemories(call, linked.rows),
      linkedCut: linked.cut,
      mayChange: caller.level !== "viewer",
    };
  }),

  places: query({ needs: "operator" }, (call) => placeChoices(call)),

  add: action({ needs: "operator", input: addInput }, addMemory),

  /** `id` is the version that the editor saw, so that nobody's edit is lost under another's. */
  edit: action({ needs: "operator", input: editInput }, async (call, { id, text, ...filing }) => {
    const { store, redact } = call.services;
    const { placeId, ...old } = await findMemory(call, id);
    const place = await store.db.place.findUniqueOrThrow({ where: { id: placeId } });
    await requireTrust(call, place);
    if (text === redact(old.quote ?? old.text).trim()) {
      const isChanged = await store.transaction(({ db }) => refileMemory(db, id, filing, call.caller.actor));
      return isChanged ? SAVED : "Nothing changed.";
    }
    await store.transaction(async (tx) => {
      const edit = await recordDeed(call, tx.db, place, "Edited a Memory in the console.");
      await editMemory(tx, id, { ...filing, text: redact(text) }, edit);
    });
    return SAVED;
  }),
  find: query(
    {
      api: { route: "GET /memories", scope: "chat", summary: "List current Memories, newest first" },
      input: pageQuery.extend({ kind: z.enum(MemoryKind).optional(), placeId: z.string().optional() }),
      returns: z.object({ memories: z.array(memorySchema), next }),
    },
    async (call, { kind, placeId, ...page }) => {
      const where = { supersededBy: null, kind, placeId, ...inAudiences(call.caller) };
      const orderBy = [{ validFrom: "desc" as const }, { id: "desc" as const }];
      const { items, next } = pageOf(
        await call.services.store.db.memory.findMany({ where, orderBy, ...pageArgs(page) }),
        page,
      );
      return { memories: await inertRows(call, items, "topic", "text"), next };
    },
  ),
  pin: action(
    {
      needs: "operator",
      api: { route: "POST /memories/:id/pin", scope: "admin", summary: "Pin or unpin a Memory" },
      input: pin,
      returns: pin,
      says: ({ pinned }) => (pinned ? "Pinned." : "Unpinned."),
    },
    async ({ services, caller }, { id, pinned }) => {
      await services.store.transaction(({ db }) => pinMemory(db, id, pinned, caller.actor));
      return { id, pinned };
    },
  ),
  forget: action(
    {
      needs: "operator",
      api: { route: "DELETE /memories/:id", scope: "admin", summary: "Forget a Memory, and erase its words" },
      input: byId,
      returns: byId,
      says: () => "Forgotten. Its words are being erased wherever Heddle copied them.",
    },
    async (call, { id }) => {
      await findMemory(call, id);
      await call.services.store.transaction((tx) => forgetMemory(tx, call.services, id, { actor: call.caller.actor }));
      return { id };
    },
  ),
};
