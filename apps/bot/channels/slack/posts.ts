import { z } from "zod";
import type { Sent } from "../../../../core/effects/effect.ts";
import { MINUTE_MS } from "../../../../core/time.ts";
import type { Arguments } from "./api.ts";
import { ignoring, isRefusal } from "./errors.ts";
import { pagesOf } from "./history.ts";
import { isOwn } from "./identity.ts";
import { type Message, nothing, timestamp } from "./payloads.ts";
import type { Part } from "./render.ts";
import { linkTo, sentId, tsOf, type Where } from "./threads.ts";
import type { Workspace } from "./workspace.ts";

/** How far this machine's clock may be ahead of Slack's. */
const CLOCK_SKEW_MS = 10 * MINUTE_MS;
/** Left to its defaults, `chat.update` turns `@channel` into a mention. */
const AS_WRITTEN = { parse: "none", link_names: false };
const NO_EXTRAS = { mrkdwn: false, unfurl_links: false, unfurl_media: false };

export type Posting = Workspace & { where: Where };
type Marker = ReturnType<typeof markerOf>;

export const written = z.object({ ts: timestamp });

/** `id` is an Effect's or a draft's. */
export const markerOf = (id: string, part = 0) => ({
  event_type: "heddle_effect",
  event_payload: { effect: id, part },
});

export const hasMarker = ({ metadata }: Message, id: string, part = 0): boolean =>
  metadata?.event_payload.effect === id && metadata.event_payload.part === part;

export const sentAt = ({ identity, where }: Posting, ts: string): Sent => ({
  id: sentId(where.channel, ts),
  url: identity.known && linkTo(identity.known, where, ts),
});

async function write({ api }: Posting, method: string, args: Arguments, part: Part, signal: AbortSignal) {
  const call = (body: object) => api.call(method, { ...args, ...AS_WRITTEN, ...body }, written, signal);
  // A refusal means that nothing was written, so the second try is no repeat.
  const styled = await call(part.styled).catch(ignoring("invalid_blocks", "msg_blocks_too_long"));
  return (styled ?? (await call(part.unstyled))).ts;
}

export async function create(posting: Posting, part: Part, metadata: Marker, signal: AbortSignal): Promise<Sent> {
  return sentAt(
    posting,
    await write(posting, "chat.postMessage", { ...posting.where, ...NO_EXTRAS, metadata }, part, signal),
  );
}

export async function update(posting: Posting, message: Sent, part: Part, metadata: Marker, signal: AbortSignal) {
  await endStream(posting, message, signal);
  await write(posting, "chat.update", { channel: posting.where.channel, ts: tsOf(message), metadata }, part, signal);
  return { id: message.id, url: message.url };
}

export async function remove(posting: Posting, message: Sent, signal?: AbortSignal): Promise<void> {
  const { api, where } = posting;
  await endStream(posting, message, signal);
  await api
    .call("chat.delete", { channel: where.channel, ts: tsOf(message) }, nothing, signal)
    .catch(ignoring("message_not_found"));
}

/** Slack ends a stream itself after some minutes, and lets its reader end it. */
export const STREAM_ENDED = ["message_not_in_streaming_state", "stopped_by_user"];

async function endStream({ api, where: { channel } }: Posting, message: Sent, signal?: AbortSignal): Promise<void> {
  if (!message.isStreaming) return;
  await api
    .call("chat.stopStream", { channel, ts: tsOf(message) }, nothing, signal)
    .catch(ignoring(...STREAM_ENDED, "message_not_found"));
}

/** Heddle's own messages in a Thread since a time, or a little before. */
export async function* ownSince(posting: Posting, time: Date): AsyncGenerator<Message> {
  const { api, identity, where } = posting;
  const self = await identity.get();
  try {
    for await (const page of pagesOf(api, where, new Date(Number(time) - CLOCK_SKEW_MS)))
      yield* page.filter((message) => isOwn(message, self));
  } catch (error) {
    if (!where.thread_ts || !isRefusal(error, "thread_not_found")) throw error;
    // A reply to a message that was deleted lands at the top level.
    yield* ownSince({ ...posting, where: { channel: where.channel } }, time);
  }
}
