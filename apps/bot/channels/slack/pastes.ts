import type { Message } from "./payloads.ts";

/** A text that is sent as several messages is cut at a line's end before 4,000 characters. */
const LEAST_PART_LENGTH = 3000;
const QUIET_SECONDS = 2;
const KEPT_SECONDS = 60;

export const mayGoOn = ({ text }: Message): boolean => text.length >= LEAST_PART_LENGTH;

/** At a channel's top level each part of a paste would begin a Thread. Those that this process hears join the first. */
export class Pastes {
  readonly #open = new Map<string, { root: string; until: number }>();

  /** Gives a later part as a reply to the first. */
  join(channel: string, message: Message): Message {
    if (message.thread_ts || message.bot_id) return message;
    const [key, at] = [`${channel} ${message.user}`, Number(message.ts)];
    for (const [each, { until }] of this.#open) if (until < at - KEPT_SECONDS) this.#open.delete(each);
    const last = this.#open.get(key);
    const paste = last && Number(last.root) <= at && at <= last.until ? last : { root: message.ts, until: at };
    if (mayGoOn(message)) this.#open.set(key, { ...paste, until: Math.max(paste.until, at + QUIET_SECONDS) });
    return paste.root === message.ts ? message : { ...message, thread_ts: paste.root };
  }
}
