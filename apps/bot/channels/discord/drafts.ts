import { type Drafter, unfinished } from "../../../../core/channels/drafter.ts";
import type { Pace } from "../../../../core/channels/pace.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import { create, ownSince, type Posting, update } from "./posts.ts";
import { renderer } from "./render.ts";
import { sentOf } from "./threads.ts";

/** The shares that drafts may use of a channel's five edits in five seconds, and of the bot's fifty requests a second. */
const IN_A_CHAT = { everyMs: 1500, burst: 2 };
const IN_ALL = { everyMs: 50, burst: 20 };

/** A draft is a message that is edited, and is known by its dots. It shows no more than one message holds. */
export function drafterFor(posting: Posting, pace: Pace): Drafter {
  let shown: string | undefined;
  return {
    everyMs: SECOND_MS,
    isMessage: true,
    async show({ id, text, sent, replyTo }, signal) {
      await renderer.prepare(text);
      const [first = ""] = renderer.partsOf(text);
      if (sent && first === shown) return sent;
      pace.take(posting.where.channel, IN_A_CHAT);
      pace.take("all", IN_ALL);
      const post = { content: unfinished(first), replyTo };
      const message = await (sent ? update(posting, sent, post, signal) : create(posting, post, id, signal));
      shown = first;
      return message;
    },
    async find({ createdAt }) {
      const own = await ownSince(posting, createdAt);
      const drafts = own.filter(({ content, components }) => content.endsWith("…") && !components?.length);
      return drafts.map(({ id }) => sentOf(posting.where, id));
    },
  };
}
