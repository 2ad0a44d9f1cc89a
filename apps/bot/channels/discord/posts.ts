import { type APIMessage, ButtonStyle, ComponentType, MessageFlags } from "@discordjs/core";
import type { Button, Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { hashOf } from "../../../../core/hash.ts";
import type { Address } from "../../../../core/places/places.ts";
import { oneLine } from "../../../../core/text.ts";
import { MINUTE_MS } from "../../../../core/time.ts";
import type { Connection } from "./connection.ts";
import { pagesAfter } from "./history.ts";
import { messageIdOf, sentOf, type Where } from "./threads.ts";

/** How far this machine's clock may be ahead of Discord's. */
const CLOCK_SKEW_MS = 10 * MINUTE_MS;
const BUTTONS_IN_A_ROW = 5;
const STYLES = { primary: ButtonStyle.Primary, danger: ButtonStyle.Danger } as const;

export type Posting = Connection & { where: Where };

/** It pings `userId` and the author of `replyTo`, and nobody else whatever it says. */
export type Post = {
  content: string;
  buttons?: Button[];
  userId?: string;
  replyTo?: Address;
  file?: { name: string; data: Buffer };
};

function bodyOf({ content, buttons = [], userId }: Post) {
  const all = buttons.map(({ label, command, style }) => ({
    type: ComponentType.Button as const,
    label: oneLine(label, 80),
    custom_id: command,
    style: style ? STYLES[style] : (ButtonStyle.Secondary as const),
  }));
  const components = Array.from({ length: Math.ceil(all.length / BUTTONS_IN_A_ROW) }, (_, row) => ({
    type: ComponentType.ActionRow as const,
    components: all.slice(row * BUTTONS_IN_A_ROW, (row + 1) * BUTTONS_IN_A_ROW),
  }));
  const allowed_mentions = { parse: [], users: userId ? [userId] : [], replied_user: true };
  return { content, components, allowed_mentions, flags: MessageFlags.SuppressEmbeds };
}

/** For some minutes, Discord answers a second try under the same `identity` with the first one's message. */
export async function create({ call, where }: Posting, post: Post, identity: unknown, signal: AbortSignal) {
  const { replyTo, file } = post;
  const isReply = replyTo?.channel === where.channel;
  const body = {
    ...bodyOf(post),
    message_reference: isReply ? { message_id: String(replyTo.message), fail_if_not_exists: false } : undefined,
    files: file && [file],
    nonce: hashOf(identity).slice(0, 25),
    enforce_nonce: true,
  };
  const { id } = await call((api) => api.channels.createMessage(where.channel, body, { signal }));
  return sentOf(where, id);
}

/** An edit that names no buttons would keep the old ones, and one that allows no mentions by name would allow all. */
export async function update({ call, where }: Posting, sent: Sent, post: Post, signal: AbortSignal): Promise<Sent> {
  await call((api) => api.channels.editMessage(where.channel, messageIdOf(sent), bodyOf(post), { signal }));
  return sent;
}

export async function remove({ call, where }: Posting, sent: Sent, signal?: AbortSignal): Promise<void> {
  await call((api) => api.channels.deleteMessage(where.channel, messageIdOf(sent), { signal })).catch(
    (error: unknown) => {
      if (!(error instanceof OutsideError && error.kind === "not_found")) throw error;
    },
  );
}

/** Heddle's own messages in a Thread since a time, or a little before, the latest first. */
export async function ownSince(posting: Posting, time: Date): Promise<APIMessage[]> {
  const { id } = await posting.identity.get();
  const own: APIMessage[] = [];
  for await (const page of pagesAfter(posting, posting.where.channel, new Date(Number(time) - CLOCK_SKEW_MS)))
    own.push(...page.filter(({ author }) => author.id === id));
  return own.reverse();
}
