import type { IncomingEvent } from "../../../../core/events/event.ts";
import { type Exposure, outside } from "../../../../core/events/exposure.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import { paragraphs } from "../../../../core/text.ts";
import { quoted, toMarkdown, wordsOf } from "./entities.ts";
import { filesOf } from "./files.ts";
import type { Bot } from "./identity.ts";
import { askIn } from "./mention.ts";
import type { Message } from "./payloads.ts";
import { authorOf, CHANNEL, nameOf, sentOf, threadOf } from "./threads.ts";

/** Telegram Desktop cuts a long text at the best place in the second half of 4,096 characters, and trims each part. */
const LEAST_PART_LENGTH = 2000;

/** What holds no words and no file, such as a pin or a new member, is an Event of kind `other`. */
export function messageEvent(message: Message, place: IncomingPlace, bot: Bot): IncomingEvent {
  const { chat, message_id, date, media_group_id, caption } = message;
  const sent = sentOf(chat.id, message_id);
  const event = {
    // Outside supergroups each bot has its own numbering of messages.
    key: `${CHANNEL}:${bot.id}:${sent.id}`,
    channel: CHANNEL,
    thread: threadOf(place, message),
    actor: authorOf(message, bot.id),
    url: sent.url,
    sentAt: date,
  };
  const text = textOf(message);
  if (!text) return { ...event, kind: "other", text: "Did something in the chat that holds no words." };

  // Every message in a topic looks like a reply to the topic's creation.
  const replied = message.reply_to_message?.forum_topic_created ? undefined : message.reply_to_message;
  const repliesToBot = replied !== undefined && authorOf(replied, bot.id).kind === "self" && !replied.forward_origin;
  const quote = quoteOf(message, replied);
  const isDirect = chat.type === "private";
  const files = filesOf(message);

  let ask = askIn(wordsOf(message), bot, { isDirect, repliesToBot, hasMore: Boolean(quote) || files.length > 0 });
  const isForward = message.forward_origin !== undefined;
  if (isForward) ask = isDirect ? text : undefined;
  if (ask !== undefined && replied && !repliesToBot) files.push(...filesOf(replied));

  const details = {
    message: { chat: chat.id, message: message_id },
    handle: message.sender_chat ? undefined : message.from?.username?.toLowerCase(),
    replyTo: repliesToBot ? sentOf(chat.id, replied.message_id).id : undefined,
    quote: quote || undefined,
    exposure: othersIn(message, replied, bot),
    files: files.length > 0 ? files : undefined,
    album: media_group_id && !message.edit_date ? { id: media_group_id, hasCaption: Boolean(caption) } : undefined,
    mayGoOn: isForward || (message.text?.length ?? 0) >= LEAST_PART_LENGTH || undefined,
    mayFollow: isForward || undefined,
  };
  return { ...event, kind: "message", text, ask, details };
}

/** A reply can mark a passage, which makes sense only with the rest. */
function quoteOf({ quote }: Message, replied?: Message): string {
  const [whole, passage] = [replied && textOf(replied), quote && toMarkdown(quote)];
  return whole && passage
    ? paragraphs(whole, "The reply marks this passage:", quoted(passage))
    : whole || passage || "";
}

/** Whose words a message brings with it. A quote with no reply is from another chat. */
function othersIn(message: Message, replied: Message | undefined, bot: Bot): Exposure | undefined {
  if (message.forward_origin || replied?.forward_origin || (message.quote && !replied)) return outside("forward");
  if (!replied) return;
  const { id, kind } = authorOf(replied, bot.id);
  return { person: [id], bot: outside("bot"), self: undefined }[kind];
}

function textOf(message: Message): string {
  const text = toMarkdown(wordsOf(message)) || describe(message);
  const origin = message.forward_origin;
  if (!origin) return text;
  const author = origin.sender_user ?? origin.sender_chat ?? origin.chat ?? { title: origin.sender_user_name };
  // The name is as much its author's choice as the words are.
  return quoted(paragraphs(`Forwarded from ${nameOf(author)}:`, text));
}

function describe(message: Message): string {
  const { sticker, poll, location, contact } = message;
  const [file] = filesOf(message);
  if (file) return `Sent ${file.name}.`;
  if (sticker) return `Sent a sticker. ${sticker.emoji ?? ""}`.trim();
  if (poll) return `Sent a poll: ${poll.question}`;
  if (location) return `Sent a location: ${location.latitude}, ${location.longitude}.`;
  return contact ? `Sent a contact: ${nameOf(contact)}.` : "";
}
