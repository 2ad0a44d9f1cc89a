import type { APIMessage } from "@discordjs/core";
import type { Write } from "../../../../core/channels/channel.ts";
import type { Effect, EffectContent, Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Address } from "../../../../core/places/places.ts";
import { create, ownSince, type Post, type Posting, remove, update } from "./posts.ts";
import { renderer } from "./render.ts";
import { sentOf, userIdOf } from "./threads.ts";

export function plan(posting: Posting, effect: Effect, replaces?: Sent): Write[] {
  const { content } = effect;
  switch (content.kind) {
    case "message":
      return postsOf(content).map((post, index) =>
        replaces && index === 0
          ? { recovery: "repeat", send: (signal) => update(posting, replaces, post, signal) }
          : creation(posting, effect, post, index),
      );
    case "file": {
      const file = { name: content.name.replace(/[^\w.-]+/g, "_") || "file.txt", data: Buffer.from(content.text) };
      return [creation(posting, effect, { content: "", file, replyTo: content.replyTo }, 0)];
    }
    case "removal":
      return replaces
        ? [{ recovery: "repeat", send: (signal) => remove(posting, replaces, signal).then(() => replaces) }]
        : [];
    case "reaction":
      return [reaction(posting, content.message)];
    default:
      throw new OutsideError("invalid", `A Discord chat takes messages, files and reactions, but no ${content.kind}`);
  }
}

function postsOf({ text, buttons, replyTo, to }: EffectContent & { kind: "message" }): Post[] {
  const userId = to && userIdOf(to.id);
  // A heading, a list, a quotation and a block of code must each begin a line.
  const mentioning = (part: string) => (userId ? `<@${userId}>${/^(?:[#>-]|\d+\.|```)/.test(part) ? "\n" : " "}` : "");
  return renderer.partsOf(text).map((part, index, { length }) => ({
    ...(index === 0 ? { content: mentioning(part) + part, userId, replyTo } : { content: part }),
    buttons: index === length - 1 ? buttons : undefined,
  }));
}

/** Discord trims a message, and may drop what is invisible. */
const visible = (text: string) => text.replace(/[\s\p{C}\p{Default_Ignorable_Code_Point}]/gu, "");

const shows = ({ content, attachments: [attached] }: APIMessage, { content: words, file }: Post) =>
  visible(content) === visible(words) && attached?.size === file?.data.length;

/** History has no nonce, and a message no room for a marker. So it is known by its words, and by being no other Effect's. */
function creation(posting: Posting, { id, threadId, createdAt }: Effect, post: Post, index: number): Write {
  const { stored, where } = posting;
  return {
    recovery: "look_up",
    send: (signal) => create(posting, post, [id, index], signal),
    async find() {
      for (const message of await ownSince(posting, createdAt)) {
        const sent = sentOf(where, message.id);
        if (shows(message, post) && !(await stored.isClaimed(threadId, sent.id))) return sent;
      }
    },
    async retract(copy) {
      // A successor that has yet to send will be given this very message for its nonce.
      if (!(await stored.isDue(id, index)) && !(await stored.isClaimed(threadId, copy.id))) await remove(posting, copy);
    },
  };
}

/** Typing shows even where the bot may not react. */
function reaction({ call }: Posting, address: Address): Write {
  const [channel, message] = [String(address.channel), String(address.message)];
  return {
    recovery: "repeat",
    async send(signal) {
      const typed = call((api) => api.channels.showTyping(channel, { signal })).catch(() => {});
      await call((api) => api.channels.addMessageReaction(channel, message, "👀", { signal })).finally(() => typed);
      return { id: `${sentOf({ channel }, message).id}/eyes` };
    },
  };
}
