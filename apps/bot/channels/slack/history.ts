import type { IncomingEvent } from "../../../../core/events/event.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import type { Thread } from "../../../../core/threads/threads.ts";
import type { Api } from "./api.ts";
import { noDeadline } from "./deadline.ts";
import { isOwn } from "./identity.ts";
import { isWritten, messageEvent, parentOf, type Reading } from "./messages.ts";
import { type Message, messages } from "./payloads.ts";
import { isDm, type Where, whereIs } from "./threads.ts";
import type { Workspace } from "./workspace.ts";

const MAX_REPLIES = 300;
const PAGE_SIZE = 200;

const stampOf = (time: Date) => (Number(time) / 1000).toFixed(6);

/** A thread's messages from its oldest, or a top level's from its newest. */
export async function* pagesOf(
  api: Api,
  { channel, thread_ts: ts }: Where,
  since?: Date,
  until?: Date,
): AsyncGenerator<Message[]> {
  const args = {
    channel,
    ts,
    limit: PAGE_SIZE,
    include_all_metadata: true,
    oldest: since && stampOf(since),
    latest: until && stampOf(until),
  };
  for await (const page of api.pages(ts ? "conversations.replies" : "conversations.history", args, messages)) {
    yield page.messages;
  }
}

/** Oldest first: a thread's root and latest replies, or the last page of a top level. */
export async function readMessages(api: Api, where: Where, since?: Date): Promise<Message[]> {
  // Each page of a thread may repeat its root.
  const found = new Map<string, Message>();
  for await (const page of pagesOf(api, where, since)) {
    if (!where.thread_ts) return page.filter((message) => !parentOf(message)).reverse();
    for (const message of page) found.set(message.ts, message);
  }
  return [...found.values()].filter((_, index) => index === 0 || index >= found.size - MAX_REPLIES);
}

export const readingOf = async (workspace: Workspace): Promise<Reading> => ({
  ...workspace,
  deadline: noDeadline,
  self: await workspace.identity.get(),
});

export function eventsOf(reading: Reading, place: IncomingPlace, found: Message[]): Promise<IncomingEvent[]> {
  return Promise.all(found.filter(isWritten).map((message) => messageEvent(reading, place, message)));
}

export async function history(workspace: Workspace, thread: Thread): Promise<IncomingEvent[]> {
  const where = whereIs(thread);
  // A channel's top level is a Thread only for slash commands. What people write there has Threads of its own.
  if (!where.thread_ts && !isDm(where.channel)) return [];
  const reading = await readingOf(workspace);
  const found = await readMessages(workspace.api, where);
  const { place } = thread;
  const events = await eventsOf(
    reading,
    { ...place, owner: place.owner ?? undefined, address: { channel: where.channel } },
    found,
  );

  // A root in a DM, or of Heddle's own, is already an Event of the top level, so its thread is given a copy.
  const root = found.find((message) => message.ts === where.thread_ts);
  const isCopied = root && isWritten(root) && (isDm(where.channel) || isOwn(root, reading.self));
  return events.map((event, index) => (isCopied && index === 0 ? { ...event, key: `${thread.key}:root` } : event));
}
