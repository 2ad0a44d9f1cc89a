import { z } from "zod";
import type { Db } from "../../../../core/database/client.ts";
import type { Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Actor } from "../../../../core/events/event.ts";
import type { Linked } from "../../../../core/events/linked.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import { oneLine } from "../../../../core/text.ts";
import type { IncomingThread, Thread } from "../../../../core/threads/threads.ts";
import type { Chat, Message, Names, User } from "./payloads.ts";

export const CHANNEL = "telegram";

/** The Bot API refuses this topic's id. */
const GENERAL = 1;
/** A supergroup's id is this, less the number in its links. */
const SUPERGROUP_BASE = -1e12;

export const isGroup = (chat: number): boolean => chat < 0;
export const isSupergroup = (chat: number): boolean => chat < SUPERGROUP_BASE;

export const nameOf = ({ title, first_name, last_name, username }: Names): string =>
  oneLine(title ?? `${first_name ?? ""} ${last_name ?? ""}`, 128) || username || "Someone";

const idOf = ({ id }: { id: number }) => `${CHANNEL}:${id}`;

export function personOf(user: User, botId: number): Actor {
  const kind = user.id === botId ? "self" : user.is_bot ? "bot" : "person";
  return { id: idOf(user), name: nameOf(user), kind };
}

/** Whoever writes as a group or a channel could be anyone, and `from` is then a placeholder. */
export function authorOf({ from, sender_chat, chat }: Message, botId: number): Actor {
  if (from && !sender_chat) return personOf(from, botId);
  const voice = sender_chat ?? chat;
  return { id: `${CHANNEL}:anonymous:${voice.id}`, name: nameOf(voice), kind: "bot" };
}

/** `firstId` is the id that the chat had before any upgrade. */
export function placeOf(chat: Chat, firstId: number, asOf: Date): IncomingPlace {
  const isDirect = chat.type === "private";
  return {
    id: `${CHANNEL}:chat:${firstId}`,
    channel: CHANNEL,
    // Anyone may choose a title, so it must not pass for the name of a repository or a Slack channel.
    name: `Telegram: ${nameOf(chat)}`,
    visibility: "restricted",
    owner: isDirect ? `${CHANNEL}:${chat.id}` : undefined,
    hasOutsiders: !isDirect && chat.username !== undefined,
    // A public group's links have its name in them, and not its id.
    address: {
      chat: firstId,
      ...(isSupergroup(chat.id) && chat.username && { name: chat.username.toLowerCase(), latest: chat.id }),
    },
    asOf,
  };
}

/** A chain of replies has a `message_thread_id` too. */
const topicOf = ({ is_topic_message, message_thread_id: id }: Message) =>
  is_topic_message && id !== GENERAL ? id : undefined;

export function threadOf(place: IncomingPlace, message?: Message): IncomingThread {
  const topic = message && topicOf(message);
  if (!topic) return { key: place.id, place, kind: "chat", address: {} };
  const creation = [message, message.reply_to_message].find((each) => each?.forum_topic_created);
  const named = creation && {
    title: creation.forum_topic_created?.name,
    requester: idOf(creation.sender_chat ?? creation.from ?? creation.chat),
  };
  return { key: `${place.id}:topic:${topic}`, place, kind: "chat", ...named, address: { topic } };
}

export function userIdOf(actor: string): number {
  const id = Number(actor.match(/^telegram:(\d{1,15})$/)?.[1]);
  if (!id) throw new OutsideError("invalid", `${actor} is no Telegram user: that takes a number, as in telegram:1001`);
  return id;
}

/** Its Place is dated so as never to replace what the person's own messages have told. */
export function directThread(actor: string): IncomingThread {
  const id = userIdOf(actor);
  return threadOf(placeOf({ id, type: "private", first_name: String(id) }, id, new Date(0)));
}

export function destinationOf({ place, address }: Thread): { chat: number; topic?: number } {
  return z.object({ chat: z.int(), topic: z.int().optional() }).parse(Object.assign({}, place.address, address));
}

/** Only a supergroup's messages have links. */
function linkTo(chat: number, message: number): string | undefined {
  return isSupergroup(chat) ? `https://t.me/c/${SUPERGROUP_BASE - chat}/${message}` : undefined;
}

export const sentOf = (chat: number, message: number): Sent => ({
  id: `${chat}:${message}`,
  url: linkTo(chat, message),
});

const LINK = /^https?:\/\/(?:t|telegram)\.me\/(?:c\/(\d{1,15})|(?:s\/)?([a-z]\w+))(?:\/\d+)?\/(\d{1,15})\/?(?:\?|$)/;

/** A link names its group by number or by public name, and may name a topic. */
export async function messageAt(link: string, db: Db): Promise<Linked | undefined> {
  const [, number, name, message] = LINK.exec(link.toLowerCase()) ?? [];
  if (!message) return;
  const where = { channel: CHANNEL, address: { path: ["name"], equals: name } };
  const place = name ? await db.place.findFirst({ where, orderBy: { asOf: "desc" } }) : null;
  const chat = number
    ? SUPERGROUP_BASE - Number(number)
    : z.object({ latest: z.int() }).safeParse(place?.address).data?.latest;
  return { url: chat === undefined ? undefined : linkTo(chat, Number(message)) };
}

export function addressOf({ id }: Sent): { chat: number; message: number } {
  const [chat, message] = id.split(":");
  return { chat: Number(chat), message: Number(message) };
}
