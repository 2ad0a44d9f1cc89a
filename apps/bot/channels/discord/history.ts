import { type APIMessage, type APIThreadChannel, ChannelType, MessageType } from "@discordjs/core";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import type { Place } from "../../../../core/places/places.ts";
import { counted } from "../../../../core/text.ts";
import type { Thread } from "../../../../core/threads/threads.ts";
import type { Span } from "../../../../core/time.ts";
import type { Connection } from "./connection.ts";
import { ifHidden } from "./errors.ts";
import { eventsOf, messageEvent, type Reading } from "./messages.ts";
import { isPrivate } from "./places.ts";
import { isForum, type Room } from "./servers.ts";
import { idAt, timeOf, topOf, whereIs } from "./threads.ts";

const PAGE_SIZE = 100;
const MAX_READ_BACK = 2000;
const MAX_THREADS = 30;

/** Oldest first. A chat that is gone or closed has none. */
export async function* pagesAfter({ call }: Connection, channel: string, time: Date): AsyncGenerator<APIMessage[]> {
  for (let after: string | undefined = idAt(time); after; ) {
    const query = { after, limit: PAGE_SIZE };
    const page: APIMessage[] = (await call((api) => api.channels.getMessages(channel, query)).catch(ifHidden)) ?? [];
    yield page.toReversed();
    after = page.length < PAGE_SIZE ? undefined : page[0]?.id;
  }
}

export const isUsedSince = ({ last_message_id: last }: Pick<Room, "last_message_id">, time: Date): boolean =>
  Boolean(last && timeOf(last) >= time);

/** The threads and posts of these channels that were written in since then, though they may now be closed. */
export async function* threadsIn({ call, places }: Connection, guild: string, rooms: Room[], since: Date) {
  function used(threads: unknown[]): APIThreadChannel[] {
    const wanted = (threads as APIThreadChannel[]).filter(
      (thread) => rooms.some(({ id }) => id === thread.parent_id) && isUsedSince(thread, since),
    );
    for (const thread of wanted) places.noteThread(thread);
    return wanted;
  }
  yield* used((await call((api) => api.guilds.getActiveThreads(guild))).threads);

  const WITH_THREADS = [ChannelType.GuildText, ChannelType.GuildAnnouncement];
  for (const { id } of rooms.filter((room) => isForum(room) || WITH_THREADS.includes(room.type))) {
    // They come by the time of their closing, the latest first.
    for (let before: string | undefined, isMore = true; isMore; ) {
      const query = { before, limit: PAGE_SIZE };
      const page = await call((api) => api.channels.getArchivedThreads(id, "public", query)).catch(ifHidden);
      yield* used(page?.threads ?? []);
      before = (page?.threads.at(-1) as APIThreadChannel | undefined)?.thread_metadata?.archive_timestamp;
      isMore = Boolean(page?.has_more && before && new Date(before) >= since);
    }
  }
}

async function readingIn({ identity, places }: Connection, place: Place, id?: string): Promise<Reading | undefined> {
  const { guild, channel } = whereIs(place);
  const direct = { ...place, owner: place.owner ?? undefined, address: { channel } };
  const spot = guild ? await places.locate(guild, id ?? channel) : { thread: topOf(direct) };
  return spot && { ...spot, self: await identity.get() };
}

/** Its latest page, and what began it. */
export async function history(connection: Connection, thread: Thread): Promise<IncomingEvent[]> {
  const { call } = connection;
  const { channel } = whereIs(thread);
  const reading = await readingIn(connection, thread.place, channel);
  if (!reading) return [];
  const read = (query: object) => call((api) => api.channels.getMessages(channel, query));
  const latest = (await read({ limit: PAGE_SIZE })).toReversed();
  const isCut = thread.kind === "thread" && latest.length === PAGE_SIZE;
  const messages = [...(isCut ? await read({ after: "0", limit: 1 }) : []), ...latest];

  // The message that a thread was begun on is an Event of its channel, so the thread is given a copy.
  const root = messages.find(({ type }) => type === MessageType.ThreadStarterMessage)?.referenced_message;
  const copy =
    root && messageEvent({ ...reading, thread: { ...reading.thread, address: whereIs(thread.place) } }, root);
  const isOwn = root?.author.id === reading.self.id;
  const roots = copy ? [{ ...copy, key: `${thread.key}:root`, actor: isOwn ? asSelf(copy) : copy.actor }] : [];
  return [...roots, ...eventsOf(reading, messages)];
}

const asSelf = ({ actor }: IncomingEvent) => ({ ...actor, kind: "self" }) as const;

export async function* readBack(connection: Connection, place: Place, { since, until }: Span) {
  const { guild, channel } = whereIs(place);
  const room = guild ? (await connection.servers.get(guild))?.rooms.find(({ id }) => id === channel) : undefined;
  const threads: string[] = [];
  if (guild && room) {
    for await (const thread of threadsIn(connection, guild, [room], since))
      if (!isPrivate(thread) && timeOf(thread.id) < until) threads.push(thread.id);
  }

  const gaps: string[] = [];
  for (const id of [...(room && isForum(room) ? [] : [channel]), ...threads.slice(0, MAX_THREADS)]) {
    const reading = await readingIn(connection, place, id);
    if (!reading) continue;
    let count = 0;
    for await (const page of pagesAfter(connection, id, since)) {
      const wanted = page.filter((message) => timeOf(message.id) < until);
      yield eventsOf(reading, wanted);
      const last = wanted[PAGE_SIZE - 1];
      if (!last) break;
      if ((count += PAGE_SIZE) < MAX_READ_BACK) continue;
      gaps.push(`Discord was read only up to ${timeOf(last.id).toISOString()}: give that as \`since\` for more.`);
      break;
    }
  }
  const unread = threads.length - MAX_THREADS;
  if (unread > 0) gaps.push(`Of ${counted(unread, "more thread")}, only what Heddle heard itself is here.`);
  return gaps.join(" ") || undefined;
}
