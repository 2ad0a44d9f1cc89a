import { setImmediate as breathe } from "node:timers/promises";
import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Attachment, Event } from "../../core/events/event.ts";
import { toEvent } from "../../core/events/events.ts";
import { idsOf } from "../../core/ids.ts";
import { ERASED, oneLine } from "../../core/text.ts";
import { DELETED_TITLE, OPENING_LENGTH } from "../../core/threads/threads.ts";
import { dropMemory } from "../memory/index.ts";
import { hideSources } from "../recall/index.ts";
import { withoutMemory, withoutRepeats } from "./clauses.ts";
import { type Erasure, eraseTitle } from "./orders.ts";
import { keysOf } from "./tokens.ts";
import { distinct } from "./trail.ts";
import type { Wanted } from "./words.ts";

/** As far back as "remember that" can point, and as far on as a repeat is looked for. */
const MAX_BEFORE = 60;
const MAX_AFTER = 2000;
const LONG_TEXT = 1000;

/** The messages themselves are erased first. This is what that leaves to be followed. */
export type Leads = Pick<Erasure, "texts" | "echoes" | "markers" | "eventIds" | "since">;

const filesOf = ({ details }: Event) => (details.files ?? []).flatMap(({ name, text }) => [name, text ?? ""]);

export const earliest = (since: Date, events: Event[]) =>
  new Date(events.reduce((least, { sentAt, receivedAt }) => Math.min(least, +sentAt, +receivedAt), +since));

export const markersOf = (events: Event[]) => events.flatMap(({ id, url }) => (url ? [id, url] : id));

/** Each message with its edits, and with the copies that Heddle keeps of it as Events. */
export async function withVersions(db: Db, ids: string[]): Promise<Event[]> {
  const named = await db.event.findMany({ where: { id: { in: ids } } });
  const keys = named.map(({ subject, key }) => subject ?? key);
  const versions = await db.event.findMany({ where: { OR: [{ key: { in: keys } }, { subject: { in: keys } }] } });
  const twins = versions.flatMap(({ id, url, text, actor }) => [
    { threadId: null, key: { startsWith: "relay:", endsWith: id } },
    ...(url && text ? [{ url, text, actor }] : []),
  ]);
  const OR = [{ id: { in: idsOf(versions) } }, ...twins];
  return (await db.event.findMany({ where: { OR }, orderBy: { seq: "asc" } })).map(toEvent);
}

export async function rewrite(db: Db, event: Event, text: string, files?: Attachment[]): Promise<void> {
  const isGone = text === "" || text === ERASED;
  const details = { ...event.details, files, argument: undefined, quote: isGone ? undefined : event.details.quote };
  await db.event.update({ where: { id: event.id }, data: { text, details, erasedAt: new Date() } });
  const thread = event.threadId && (await db.thread.findUnique({ where: { id: event.threadId } }));
  if (thread && !thread.number && event.text && thread.title === oneLine(event.text, OPENING_LENGTH))
    await eraseTitle(db, thread.id, oneLine(text, OPENING_LENGTH) || DELETED_TITLE);
}

/** A message that was deleted at its source goes whole, and so does each Memory that rests on it alone. */
export async function eraseDeleted(tx: Tx, { eventIds, since }: Erasure): Promise<Leads> {
  const { db } = tx;
  const named = await withVersions(db, eventIds);
  // An issue takes its title and its comments with it.
  const issues = named.flatMap(({ kind, threadId }) => (kind === "opened" && threadId ? threadId : []));
  const where = { threadId: { in: issues }, id: { notIn: idsOf(named) } };
  const events = [...named, ...(await db.event.findMany({ where })).map(toEvent)];
  const titles = (await db.thread.findMany({ where: { id: { in: issues } } })).map(({ title }) => title);
  const ids = idsOf(events);

  for (const id of issues) await eraseTitle(db, id, DELETED_TITLE);
  for (const event of events) await rewrite(db, event, "");
  await db.event.updateMany({ where: { id: { in: ids }, outcome: null }, data: { addressed: false, command: null } });
  await db.inboxItem.deleteMany({ where: { eventId: { in: ids }, readBy: null } });
  await db.undigested.deleteMany({ where: { eventId: { in: ids } } });
  await db.topicMention.deleteMany({ where: { eventId: { in: ids } } });
  const memories = await restingOn(db, ids);
  for (const { id } of memories) await dropMemory(db, id);

  const said = events.flatMap((event) => [event.text, ...filesOf(event)]);
  const remembered = memories.map(({ text }) => text);
  return {
    texts: distinct(said, titles, remembered).filter(Boolean),
    echoes: [],
    markers: distinct(markersOf(events), idsOf(memories)),
    eventIds: ids,
    since: earliest(since, [...events, ...(await erasedRequests(db, events))]),
  };
}

/** The answers to these kept whatever words a later message of their Thread still held. */
export async function erasedRequests(db: Db, later: Event[]): Promise<Event[]> {
  const threadId = { in: later.flatMap((event) => event.threadId ?? []) };
  const where = { threadId, erasedAt: { not: null }, outcome: { not: "ignore" as const } };
  return (await db.event.findMany({ where })).map(toEvent);
}

/** A Memory also cites the messages that came just before, so one counts only if it says much of it. */
async function restingOn(db: Db, eventIds: string[]) {
  const resting = [];
  for (const memory of await db.memory.findMany({ where: { sources: { hasSome: eventIds } } })) {
    const others = await db.event.findMany({ where: { id: { in: memory.sources, notIn: eventIds } } });
    const said = new Set(others.flatMap(({ text }) => keysOf(text)));
    const keys = keysOf(memory.text);
    const isBorneOut = keys.filter((key) => said.has(key)).length * 2 > keys.length;
    if (!isBorneOut && (eventIds.includes(memory.sources[0] ?? "") || others.every(({ text }) => !text)))
      resting.push(memory);
  }
  return resting;
}

/** Takes a Memory out of the messages that it came from, the request to forget it, and what repeats it beside them. */
export async function eraseTold({ db }: Tx, erasure: Erasure, wanted: Wanted): Promise<Leads> {
  const sources = await withVersions(db, erasure.eventIds);
  const asked = (await withVersions(db, erasure.askedIn)).filter(({ id }) => !idsOf(sources).includes(id));
  const told = [...sources, ...asked];
  const near = [...told, ...(await beside(db, told))];
  const others = await db.memory.findMany({ where: { sources: { hasSome: idsOf(near) } } });
  const versions = erasure.texts.map(keysOf);
  const tellers = new Set(told.map(({ actor }) => actor));
  const isQuoted = sources.some((event) =>
    [event.text, ...filesOf(event)].some((text) => withoutMemory(text, wanted) !== text),
  );
  // The upgrade leaves out of a hidden message the words that are to stay.
  const isPartial = erasure.texts.some((text) => text.includes(ERASED));

  /** The words that another Memory has from a message stay in it. */
  function cutOf(event: Event): (text: string) => string {
    const needed = others.flatMap(({ sources, text }) => (sources.includes(event.id) ? keysOf(text) : []));
    const isNeeded = needed.length > 0;
    const own = new Set([...wanted.own].filter((key) => !needed.includes(key)));
    if (!told.includes(event)) {
      const isTeller = tellers.has(event.actor) && event.receivedAt >= erasure.since && !isNeeded;
      return (text) => withoutRepeats(text, { ...wanted, own }, versions, isTeller);
    }
    const isItsSource = !isQuoted && sources.includes(event);
    return (text) => withoutMemory(text, { ...wanted, own }, { isItsSource, isNeeded: isNeeded || isPartial });
  }

  const [changed, echoes] = [[] as Event[], [] as string[]];
  for (const event of near) {
    if (event.text.length > LONG_TEXT) await breathe();
    const cut = cutOf(event);
    const cutName = (name: string) => withoutRepeats(name, wanted, versions, told.includes(event));
    if (event.kind === "opened" && event.threadId) await retitle(db, event.threadId, cutName);
    const text = cut(event.text);
    const files = event.details.files?.map((file) => ({
      ...file,
      name: cutName(file.name),
      text: file.text && cut(file.text),
    }));
    if (text === event.text && JSON.stringify(files) === JSON.stringify(event.details.files)) continue;
    await rewrite(db, event, text, files);
    changed.push(event);
    if (text === ERASED && told.includes(event)) echoes.push(event.text);
  }
  // Nothing is left in these for a prompt, a search or the muse.
  const emptied = told.filter((event) => event.kind !== "opened" && echoes.includes(event.text));
  await hideSources(db, idsOf(emptied));
  await db.topicMention.deleteMany({ where: { eventId: { in: idsOf(emptied) } } });
  return {
    texts: erasure.texts,
    echoes,
    markers: distinct(erasure.markers, markersOf(changed)),
    eventIds: distinct(idsOf(told), idsOf(changed)),
    since: earliest(erasure.since, [...sources, ...changed]),
  };
}

async function retitle(db: Db, id: string, cut: (title: string) => string): Promise<void> {
  const { title } = await db.thread.findUniqueOrThrow({ where: { id } });
  if (cut(title) !== title) await eraseTitle(db, id, cut(title));
}

/** What people wrote in the same Threads, from shortly before. */
async function beside(db: Db, told: Event[]): Promise<Event[]> {
  const events = [];
  for (const threadId of distinct(told.flatMap((event) => event.threadId ?? []))) {
    const { seq } = told.find((event) => event.threadId === threadId) as Event;
    const where = { threadId, actorKind: { not: "self" as const }, id: { notIn: idsOf(told) } };
    const before = { where: { ...where, seq: { lt: seq } }, orderBy: { seq: "desc" }, take: MAX_BEFORE } as const;
    const after = { where: { ...where, seq: { gt: seq } }, orderBy: { seq: "asc" }, take: MAX_AFTER } as const;
    events.push(...(await db.event.findMany(before)), ...(await db.event.findMany(after)));
  }
  return events.map(toEvent);
}
