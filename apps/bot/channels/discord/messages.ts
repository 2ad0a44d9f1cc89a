import { type APIMessage, MessageType } from "@discordjs/core";
import type { EventDetails, IncomingEvent } from "../../../../core/events/event.ts";
import { outside } from "../../../../core/events/exposure.ts";
import { paragraphs } from "../../../../core/text.ts";
import { filesOf } from "./files.ts";
import type { Self } from "./identity.ts";
import type { Spot } from "./places.ts";
import { actorOf, CHANNEL, messageKey, sentOf, timeOf, whereIs } from "./threads.ts";
import { embedded, mentionsSelf, type Names, quoted, toMarkdown } from "./words.ts";

export type Reading = Spot & { self: Self };

/** The other types are Discord's notices: a join, a pin, a new thread. */
const WRITTEN = [MessageType.Default, MessageType.Reply, MessageType.ChatInputCommand, MessageType.ContextMenuCommand];

/** Heddle's own words were stored as it said them. */
export const isNews = ({ type, author }: APIMessage, self: Self): boolean =>
  WRITTEN.includes(type) && author.id !== self.id;

const namesIn = (reading: Reading, { mentions }: Pick<APIMessage, "mentions">): Names => ({
  ...reading,
  users: mentions,
});

const forwardOf = (message: APIMessage) => message.message_snapshots?.[0]?.message;

function textOf(reading: Reading, message: APIMessage): string {
  const { content, embeds, author, sticker_items: [sticker] = [], poll } = message;
  const forward = forwardOf(message);
  if (forward) {
    const words = toMarkdown(paragraphs(forward.content, ...forward.embeds.map(embedded)), namesIn(reading, forward));
    return quoted(paragraphs("Forwarded:", words));
  }
  // Under a person's message, an embed is only the preview of a link.
  const words = toMarkdown(paragraphs(content, ...(author.bot ? embeds.map(embedded) : [])), namesIn(reading, message));
  const [file] = filesOf(message);
  const sent = file?.name ?? (sticker && `a sticker: ${sticker.name}`) ?? (poll && `a poll: ${poll.question.text}`);
  return words || (sent ? `Sent ${sent}.` : "");
}

/** What comes along with a message that someone replies to, or points at. */
export function pointingAt(reading: Reading, message: APIMessage): EventDetails {
  const quote = textOf(reading, message) || undefined;
  if (message.author.id === reading.self.id) return { quote, replyTo: sentOf(whereIs(reading.thread), message.id).id };
  const { id, kind } = actorOf(message.author);
  return { quote, exposure: forwardOf(message) ? outside("forward") : kind === "bot" ? outside("bot") : [id] };
}

/** The words that address Heddle, without its name. Undefined when they do not address it. */
export function askIn(reading: Reading, message: APIMessage): string | undefined {
  const isDirect = !reading.server;
  if (forwardOf(message)) return isDirect ? textOf(reading, message) : undefined;
  const names = namesIn(reading, message);
  const isReply = message.referenced_message?.author.id === reading.self.id;
  if (isDirect || isReply || mentionsSelf(message.content, names)) return toMarkdown(message.content, names, true);
}

/** A message as an Event with no `ask`: the same from the Gateway and from history. Nothing if it holds nothing. */
export function messageEvent(reading: Reading, message: APIMessage): IncomingEvent | undefined {
  const { id, author, channel_id: channel, referenced_message: replied } = message;
  const { thread, isPost } = reading;
  const text = textOf(reading, message);
  if (!text) return;
  // A request that replies to someone's file takes that file along.
  const files = [message, ...(replied && askIn(reading, message) !== undefined ? [replied] : [])].flatMap(filesOf);
  const details: EventDetails = {
    message: { channel, message: id },
    handle: author.bot ? undefined : author.username.toLowerCase(),
    files: files.length > 0 ? files : undefined,
    opensPost: (isPost && id === channel) || undefined,
    ...(replied && pointingAt(reading, replied)),
    // A forward's comment is a message of its own, just after it.
    ...(forwardOf(message) && { exposure: outside("forward"), mayGoOn: true, mayFollow: true }),
  };
  const { url } = sentOf(whereIs(thread), id);
  const fields = { channel: CHANNEL, thread, actor: actorOf(author), text, url, details, sentAt: timeOf(id) };
  return { ...fields, key: messageKey(id), kind: "message" };
}

export const eventsOf = (reading: Reading, messages: APIMessage[]): IncomingEvent[] =>
  messages.flatMap((message) => (isNews(message, reading.self) && messageEvent(reading, message)) || []);
