import { type Actor, type EventDetails, type IncomingEvent, ownMessageKey } from "../../../../core/events/event.ts";
import { type Exposure, outside } from "../../../../core/events/exposure.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import { oneLine, paragraphs } from "../../../../core/text.ts";
import { CANVAS } from "./canvas.ts";
import type { Deadline } from "./deadline.ts";
import { attachmentOf } from "./files.ts";
import { isOwn, type Self } from "./identity.ts";
import { type Names, referencesIn, toMarkdown } from "./mrkdwn.ts";
import { mayGoOn } from "./pastes.ts";
import type { Message } from "./payloads.ts";
import { tablesIn } from "./tables.ts";
import { actorId, CHANNEL, isDm, linkTo, messageKey, sentId, threadOf, timeOf } from "./threads.ts";
import { forwardedIn, wordsOf } from "./words.ts";
import type { Workspace } from "./workspace.ts";

/** The other subtypes are Slack's notices: a join, a new topic, a pin. */
const WRITTEN = new Set([undefined, "file_share", "thread_broadcast", "me_message", "bot_message"]);
const MAX_NAMES = 50;

export type Reading = Workspace & { self: Self; deadline: Deadline };

export const isWritten = ({ subtype, user, bot_id }: Message): boolean =>
  WRITTEN.has(subtype) && Boolean(user ?? bot_id);

/** The root of the thread that a message is a reply in. */
export const parentOf = ({ ts, thread_ts }: Message): string | undefined => (thread_ts === ts ? undefined : thread_ts);

export async function namesIn({ people, places, self, deadline }: Reading, text: string): Promise<Names> {
  async function nameOf(target: string) {
    const id = target.slice(1);
    if (id === self.user_id) return self.user;
    return target.startsWith("@") ? (await deadline(people.get(id)))?.name : deadline(places.openName(id));
  }
  const targets = referencesIn(text).slice(0, MAX_NAMES);
  return new Map(await Promise.all(targets.map(async (target) => [target, await nameOf(target)] as const)));
}

export async function actorOf({ people, deadline }: Reading, userId: string): Promise<Actor> {
  const person = await deadline(people.get(userId));
  return { id: actorId(userId), name: person?.name ?? userId, kind: person?.standing === "bot" ? "bot" : "person" };
}

async function authorOf(reading: Reading, message: Message): Promise<Actor> {
  const { user, bot_id, username, bot_profile } = message;
  if (isOwn(message, reading.self)) return { id: actorId(reading.self.user_id), name: "Heddle", kind: "self" };
  if (user && !bot_id) return actorOf(reading, user);
  return { id: actorId(user ?? `${bot_id}`), name: oneLine(username ?? bot_profile?.name ?? "A bot", 80), kind: "bot" };
}

/** Whose words a message brings with it. Slack does not say who has edited a canvas. */
function othersIn({ attachments }: Message, files: Message["files"]): Exposure | undefined {
  if (attachments.some(({ is_msg_unfurl }) => is_msg_unfurl)) return outside("forward");
  if (files.some(({ mimetype }) => mimetype === CANVAS)) return outside("unknown");
}

/** A message as an Event with no `ask`: the same from either twin, and from a Thread's history. */
export async function messageEvent(reading: Reading, place: IncomingPlace, message: Message): Promise<IncomingEvent> {
  const { self } = reading;
  const { ts, attachments, metadata } = message;
  const files = [...message.files, ...attachments.flatMap((each) => (each.is_msg_unfurl ? each.files : []))];
  const channel = String(place.address.channel);
  const [words, forwarded, parent] = [wordsOf(message), forwardedIn(message), parentOf(message)];
  const [actor, names] = await Promise.all([authorOf(reading, message), namesIn(reading, words + forwarded)]);
  const text = paragraphs(toMarkdown(words, names), tablesIn(message));
  const url = linkTo(self, { channel, thread_ts: parent }, ts);

  const thread = threadOf(place, isDm(channel) ? parent : (parent ?? ts));
  if (thread.kind === "thread" && !parent) Object.assign(thread, { opening: text, url, requester: actor.id });
  const details: EventDetails = {
    message: { ts },
    mayGoOn: mayGoOn(message) || undefined,
    files: files.length > 0 ? files.map(attachmentOf) : undefined,
    quote: toMarkdown(forwarded, names) || undefined,
    exposure: othersIn(message, files),
    replyTo: parent && message.parent_user_id === self.user_id ? sentId(channel, parent) : undefined,
  };
  // Any app can attach metadata.
  const key =
    metadata && actor.kind === "self" ? ownMessageKey(metadata.event_payload.effect) : messageKey(channel, ts);
  return { key, channel: CHANNEL, thread, kind: "message", actor, text, url, details, sentAt: timeOf(ts) };
}
