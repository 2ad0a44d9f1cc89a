import { InlineKeyboard, InputFile } from "grammy";
import type { Write } from "../../../../core/channels/channel.ts";
import { OutsideError } from "../../../../core/channels/outside-error.ts";
import type { Button, Effect, EffectContent, Sent } from "../../../../core/effects/effect.ts";
import type { Address } from "../../../../core/places/place.ts";
import type { Thread } from "../../../../core/threads/thread.ts";
import type { Call } from "./api.ts";
import { isRefusal, Refusal } from "./errors.ts";
import type { Pace } from "./limits.ts";
import { type Part, renderParts } from "./render.ts";
import { addressOf, destinationOf, isGroup, sentOf } from "./threads.ts";
import type { Upgrades } from "./upgrades.ts";

type Sending = { call: Call; pace: Pace; upgrades: Upgrades; thread: Thread };
type Target = { chat_id: number; message_thread_id?: number };
type Post = { part: Part; buttons?: Button[]; replyTo?: Address; replaces?: Sent };

const BUTTONS_IN_A_ROW = 3;

export function plan(sending: Sending, { content }: Effect, replaces?: Sent): Write[] {
  switch (content.kind) {
    case "message":
      return messageWrites(sending, content, replaces);
    case "file":
      return [fileWrite(sending, content.name, content.text)];
    case "reaction":
      return [reactionWrite(sending, content.message)];
    default: {
      const reason = `A Telegram chat takes messages, files and reactions, but no ${content.kind}`;
      return [{ recovery: "repeat", send: () => Promise.reject(new OutsideError("invalid", reason)) }];
    }
  }
}

/** Sends to the Thread's chat under the id that it has now, which may be learnt only from a refusal. */
async function inChat({ upgrades, thread }: Sending, send: (target: Target) => Promise<Sent>): Promise<Sent> {
  const { chat, topic } = destinationOf(thread);
  try {
    return await send({ chat_id: await upgrades.currentId(chat), message_thread_id: topic });
  } catch (error) {
    if (!(error instanceof Refusal && error.movedTo)) throw error;
    await upgrades.record(chat, error.movedTo);
    return send({ chat_id: error.movedTo, message_thread_id: topic });
  }
}

function messageWrites(sending: Sending, content: EffectContent & { kind: "message" }, replaces?: Sent): Write[] {
  return renderParts(content.text).map((part, index, { length }) => {
    const post: Post = {
      part,
      ...(index === 0 && { replyTo: content.replyTo, replaces }),
      ...(index === length - 1 && { buttons: content.buttons }),
    };
    return {
      recovery: post.replaces ? "repeat" : "resend_once",
      send: (signal) =>
        inChat(sending, (target) => sending.pace.run(target.chat_id, () => put(sending.call, target, post, signal))),
    };
  });
}

async function put(call: Call, target: Target, post: Post, signal: AbortSignal): Promise<Sent> {
  const { part, buttons = [], replyTo, replaces } = post;
  const { chat_id } = target;
  const keys = buttons.map(({ label, command, style }) => ({ text: label, callback_data: command, style }));
  // An edit that names no keyboard takes the old one away.
  const reply_markup = keys.length > 0 ? new InlineKeyboard([keys]).toFlowed(BUTTONS_IN_A_ROW) : undefined;
  const common = { reply_markup, link_preview_options: { is_disabled: true } };

  // A message from before a group's upgrade can be neither edited nor replied to.
  async function send(words: { text: string; parse_mode?: "HTML" }): Promise<Sent> {
    if (replaces && addressOf(replaces).chat === chat_id) {
      const edit = { chat_id, message_id: addressOf(replaces).message, ...words, ...common };
      await call("editMessageText", edit, signal).catch((error: unknown) => {
        if (!isRefusal(error, "unchanged")) throw error;
      });
      return replaces;
    }
    const reply_parameters =
      isGroup(chat_id) && replyTo?.chat === chat_id
        ? { message_id: Number(replyTo.message), allow_sending_without_reply: true }
        : undefined;
    const sent = await call("sendMessage", { ...target, ...words, ...common, reply_parameters }, signal);
    return sentOf(chat_id, sent.message_id);
  }

  return send({ text: part.html, parse_mode: "HTML" }).catch((error: unknown) => {
    if (!isRefusal(error, "markup")) throw error;
    return send({ text: part.plain });
  });
}

function fileWrite(sending: Sending, name: string, text: string): Write {
  const { call, pace } = sending;
  // grammY puts the name in a header as it is.
  const safeName = name.replace(/[^\p{L}\p{N}._-]+/gu, "_") || "file.txt";
  return {
    recovery: "resend_once",
    send: (signal) =>
      inChat(sending, async (target) => {
        const document = new InputFile(Buffer.from(text), safeName);
        const sent = await pace.run(target.chat_id, () => call("sendDocument", { ...target, document }, signal));
        return sentOf(target.chat_id, sent.message_id);
      }),
  };
}

/** Typing shows even in a group that allows no reactions. Neither counts as a message, so neither is paced. */
function reactionWrite({ call, thread }: Sending, message: Address): Write {
  const [chat_id, message_id] = [Number(message.chat), Number(message.message)];
  return {
    recovery: "repeat",
    async send(signal) {
      const typing = { chat_id, message_thread_id: destinationOf(thread).topic, action: "typing" } as const;
      const typed = call("sendChatAction", typing, signal).catch(() => {});
      const reaction = [{ type: "emoji", emoji: "👀" } as const];
      await call("setMessageReaction", { chat_id, message_id, reaction }, signal).finally(() => typed);
      return { id: `${sentOf(chat_id, message_id).id}:reaction` };
    },
  };
}
