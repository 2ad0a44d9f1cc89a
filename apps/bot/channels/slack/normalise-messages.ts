import type { IncomingEvent } from "../../../../core/events/event.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import { DELETED_TITLE } from "../../../../core/threads/threads.ts";
import { isOwn } from "./identity.ts";
import { actorOf, isWritten, messageEvent, namesIn, type Reading } from "./messages.ts";
import { mentions, without } from "./mrkdwn.ts";
import type { Change, Message } from "./payloads.ts";
import { dmPlace, isDm, isSlack, NEVER, timeOf } from "./threads.ts";
import { wordsOf } from "./words.ts";

/** The Place in which this person has just done something. */
export async function placeOf(reading: Reading, channel: string, userId?: string): Promise<IncomingPlace> {
  const { people, places, deadline } = reading;
  const asked = userId ? deadline(people.get(userId)) : undefined;
  if (userId && isDm(channel)) return dmPlace(channel, userId, await asked);
  const [place, person] = await Promise.all([places.get(channel, deadline), asked]);
  // Their joining was missed, or another process heard of it.
  const isMissed = person?.standing === "outsider" && (!place.hasOutsiders || place.asOf === NEVER);
  return isMissed ? places.refresh(channel, deadline) : place;
}

/** Heddle's own words were stored when it said them. In a DM, only its owner can tell whose it is. */
function isNews({ self }: Reading, channel: string, message: Message): boolean {
  const isOwners = !message.bot_id && !isSlack(message.user);
  return isWritten(message) && !isOwn(message, self) && (isOwners || !isDm(channel));
}

async function read(reading: Reading, channel: string, message: Message): Promise<IncomingEvent> {
  // Begun together, so that a slow Place leaves time for the names.
  const [place] = await Promise.all([placeOf(reading, channel, message.user), namesIn(reading, message.text)]);
  return messageEvent(reading, place, message);
}

async function askIn(reading: Reading, { text }: Message): Promise<string> {
  return without(text, reading.self.user_id, await namesIn(reading, text));
}

export async function written(reading: Reading, channel: string, message: Message): Promise<IncomingEvent[]> {
  if (!isNews(reading, channel, message)) return [];
  const event = await read(reading, channel, isDm(channel) ? message : reading.pastes.join(channel, message));
  const isAddressed = isDm(channel) || mentions(message.text, reading.self.user_id);
  if (!isAddressed) return [{ ...event, ask: undefined }];
  // Only for a request, which is read at once: chatter's thread may have replies that were missed by the time it is.
  const thread = event.thread && { ...event.thread, isNew: event.thread.opening !== undefined };
  return [{ ...event, thread, ask: await askIn(reading, message) }];
}

export async function changed(reading: Reading, channel: string, change: Change): Promise<IncomingEvent[]> {
  const { message, previous_message: before } = change;
  // A deleted message that has replies leaves a tombstone.
  if (!message || message.subtype === "tombstone") {
    if (!before || !isNews(reading, channel, before)) return [];
    const { key, thread, actor, channel: name } = await read(reading, channel, before);
    const untitled = thread?.opening ? { ...thread, opening: undefined, title: DELETED_TITLE } : thread;
    const fields = { channel: name, thread: untitled, actor, text: "", sentAt: timeOf(change.ts) };
    return [{ ...fields, key: `${key}:deletion`, kind: "deletion", subject: key }];
  }

  // An unfurled link or a new reply is told as a change too. An app's update of its alert is not marked as an edit.
  const isEdit = (message.edited ?? message.bot_id) && (!before || wordsOf(message) !== wordsOf(before));
  if (!isEdit || !isNews(reading, channel, message)) return [];
  const { user: editor = message.user, ts } = message.edited ?? { ts: change.ts };
  const event = await read(reading, channel, message);
  const isByAuthor = editor === message.user;
  const isMentioned = ({ text }: Message) => mentions(text, reading.self.user_id);
  const isNewAsk = isByAuthor && !isDm(channel) && before && !isMentioned(before) && isMentioned(message);
  return [
    {
      ...event,
      // Slack dates an edit to the second, and the change more finely.
      key: `${event.key}:edit:${change.ts}`,
      kind: "edit",
      subject: event.key,
      actor: editor && !isByAuthor ? await actorOf(reading, editor) : event.actor,
      ask: isNewAsk ? await askIn(reading, message) : undefined,
      sentAt: timeOf(ts),
    },
  ];
}
