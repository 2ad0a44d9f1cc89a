import type { Attachment, Event } from "../../core/events/event.ts";
import { bothEnds, fileId } from "../../core/messages/files.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { clip, oneLine } from "../../core/text.ts";
import { type Thread, threadName } from "../../core/threads/threads.ts";
import { showTime } from "../../core/time.ts";

/** People's words go between tags that nothing in them can close or imitate. */
export function tagged(tag: "event" | "quote", attributes: Record<string, string | undefined>, inner: string): string {
  const pairs = Object.entries(attributes).flatMap(([name, value]) =>
    value ? [` ${name}="${oneLine(value, 200).replace(/["<>]/g, "'")}"`] : [],
  );
  return `<${tag}${pairs.join("")}>\n${inner}\n</${tag}>`;
}

export const escapeTags = (text: string): string => text.replace(/<(?=\/?(?:event|quote)[\s>])/gi, "&lt;");

export const quoted = (text: string, attributes: Record<string, string | undefined> = {}): string =>
  tagged("quote", attributes, escapeTags(text));

/** The most that each of these Events may take of `room`. What a short one leaves goes to the others. */
export function shareOf(events: Event[], room: number): number {
  const needs = events.map(({ text, details }) => (details.files || details.quote ? Infinity : text.length));
  let left = room;
  for (const [index, need] of needs.sort((one, other) => one - other).entries()) {
    const share = Math.floor(left / (needs.length - index));
    if (need > share) return share;
    left -= need;
  }
  return room;
}

export function quoteEvent(event: Event, maxLength: number, where?: string): string {
  const { kind, actorKind, actorName, text, details, sentAt } = event;
  const from = { self: "you", bot: `${actorName} (a bot)`, person: actorName }[actorKind];
  const quoteRoom = Math.max(maxLength / 2, 1500);
  // Its id is for `open`, and so is given only where there is more to read.
  const id = text.length > maxLength || (details.quote?.length ?? 0) > quoteRoom ? event.id : undefined;
  const attributes = { id, kind: kind === "message" ? undefined : kind, from, at: showTime(sentAt), in: where };
  const quote = details.quote && quoted(clip(details.quote, quoteRoom), { of: details.paths?.[0] });
  const files = details.files ?? [];
  const room = Math.max(maxLength - text.length, maxLength / 4) / files.length;
  const parts = [
    quote,
    ...files.map((file, index) => quoteFile(fileId(event, index), file, room)),
    escapeTags(clip(text, maxLength)),
  ];
  return tagged("event", attributes, parts.filter(Boolean).join("\n"));
}

function quoteFile(id: string, { name, mimeType, text, fault }: Attachment, maxLength: number): string {
  const unread = fault
    ? "(It could not be read, and its sender has been told.)"
    : "(Not shown as text. A Session can open it.)";
  const attributes = { id, [mimeType.startsWith("audio/") ? "transcript-of" : "file"]: name };
  return tagged("quote", attributes, text === undefined ? unread : escapeTags(bothEnds(text, maxLength)));
}

const KINDS: Record<Thread["kind"], string> = {
  issue: "issue",
  discussion: "discussion",
  pull: "pull request",
  review_thread: "a review thread on pull request",
  branch: "a branch of",
  repository: "the repository",
  thread: "a thread in",
  chat: "the chat",
};

const READERS = { public: "Anyone can read it.", team: "The whole team can read it.", restricted: "It is private." };

/** How to write here, by the Channel's manner and the policy's voice. */
export function describeVoice(services: Services, { place }: Thread): string {
  const { language = "the asker's language", tone } = services.live.policy.voice;
  return [`Write in ${language}.`, tone, channelOf(services, place).manner].filter(Boolean).join(" ");
}

export function describeThread(thread: Thread): string {
  const title = thread.title && `, titled ${JSON.stringify(oneLine(thread.title, 300))}`;
  return `This Thread is ${KINDS[thread.kind]} ${threadName(thread)}${title}. ${READERS[thread.place.visibility]}`;
}
