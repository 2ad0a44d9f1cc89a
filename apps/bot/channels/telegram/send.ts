import { InlineKeyboard, InputFile } from "grammy";
import type { Write } from "../../../../core/channels/channel.ts";
import type { Pace } from "../../../../core/channels/pace.ts";
import type { Button, Effect, EffectContent, Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Address } from "../../../../core/places/places.ts";
import type { Thread } from "../../../../core/threads/threads.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import type { Call } from "./api.ts";
import { isRefusal, Refusal } from "./errors.ts";
import { mentioning, type Part, renderParts } from "./render.ts";
import { addressOf, destinationOf, isGroup, sentOf } from "./threads.ts";
import type { Upgrades } from "./upgrades.ts";

export type Sending = { call: Call; pace: Pace; upgrades: Upgrades; thread: Thread };
type Target = { chat_id: number; message_thread_id?: number };
type Words = { text: string; parse_mode?: "HTML" };
type Post = { part: Part; buttons?: Button[]; replyTo?: Address; replaces?: Sent };

const BUTTONS_IN_A_ROW = 3;

/** Telegram allows about one message a second in a DM, and twenty a minute in a group, whichever topics they go to. */
export const rateIn = (chat: number) => ({ everyMs: (isGroup(chat) ? 3 : 1) * SECOND_MS, burst: 5 });

export function plan(sending: Sending, { content, resent }: Effect, replaces?: Sent): Write[] {
  const writes = writesOf(sending, content, replaces);
  if (!resent) return writes;
  return writes.map((write) => ({ ...write, send: (signal) => probe(sending, signal).then(() => write.send(signal)) }));
}

/** The one resend must not be spent on a Telegram that is still down. */
async function probe({ call }: Sending, signal: AbortSignal): Promise<void> {
  await call("getMe", undefined, signal).catch((error: OutsideError) => {
    throw error.kind === "no_answer" ? new OutsideError("unreachable", error.message) : error;
  });
}

function writesOf(sending: Sending, content: EffectContent, replaces?: Sent): Write[] {
  switch (content.kind) {
    case "message":
      return messageWrites(sending, content, replaces);
    case "file":
      return [fileWrite(sending, content.name, content.text)];
    case "removal":
      return replaces ? [removalWrite(sending, replaces)] : [];
    case "reaction":
      return [reactionWrite(sending, content.message)];
    default: {
      const reason = `A Telegram chat takes messages, files and reactions, but no ${content.kind}`;
      return [{ recovery: "repeat", send: () => Promise.reject(new OutsideError("invalid", reason)) }];
    }
  }
}

/** Sends to the Thread's chat under the id that it has now, which may be learnt only from a refusal. */
export async function inChat<Result>({ pace, upgrades, thread }: Sending, send: (target: Target) => Promise<Result>) {
  const { chat, topic } = destinationOf(thread);
  const sendTo = (id: number) =>
    pace.run(String(id), () => send({ chat_id: id, message_thread_id: topic }), rateIn(id));
  try {
    return await sendTo(await upgrades.currentId(chat));
  } catch (error) {
    if (!(error instanceof Refusal && error.movedTo)) throw error;
    await upgrades.record(chat, error.movedTo);
    return sendTo(error.movedTo);
  }
}

function messageWrites(sending: Sending, content: EffectContent & { kind: "message" }, replaces?: Sent): Write[] {
  return renderParts(content.text).map((part, index, { length }) => {
    const post: Post = {
      part: index === 0 && content.to ? mentioning(content.to, part) : part,
      ...(index === 0 && { replyTo: content.replyTo, replaces }),
      ...(index === length - 1 && { buttons: content.buttons }),
    };
    return {
      recovery: post.replaces ? "repeat" : "resend_once",
      send: (signal) => inChat(sending, (target) => put(sending.call, target, post, signal)),
    };
  });
}

export async function put(call: Call, target: Target, post: Post, signal: AbortSignal): Promise<Sent> {
  const { part, buttons = [], replyTo, replaces } = post;
  const { chat_id } = target;
  const keys = buttons.map(({ label, command, style }) => ({ text: label, callback_data: command, style }));
  // An edit that names no keyboard takes the old one away.
  const reply_markup = keys.length > 0 ? new InlineKeyboard([keys]).toFlowed(BUTTONS_IN_A_ROW) : undefined;
  const common = { reply_markup, link_preview_options: { is_disabled: true } };

  // A message from before a group's upgrade can be neither edited nor replied to.
  async function send(words: Words): Promise<Sent> {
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

  return styledOrPlain(part, send);
}

export function styledOrPlain<Result>(part: Part, send: (words: Words) => Promise<Result>): Promise<Result> {
  return send({ text: part.html, parse_mode: "HTML" }).catch((error: unknown) => {
    if (!isRefusal(error, "markup")) throw error;
    return send({ text: part.plain });
  });
}

/** A deletion is no message, and so is not paced. */
function removalWrite({ call }: Sending, sent: Sent): Write {
  const message = { chat_id: addressOf(sent).chat, message_id: addressOf(sent).message };
  return {
    recovery: "repeat",
    async send(signal) {
      await call("deleteMessage", message, signal)
        .catch((error: unknown) => {
          // After 48 hours a message can only be edited.
          if (!isRefusal(error, "too_old")) throw error;
          return call("editMessageText", { ...message, text: "(Out of date.)" }, signal);
        })
        .catch((error: unknown) => {
          if (!isRefusal(error, "gone") && !isRefusal(error, "unchanged")) throw error;
        });
      return sent;
    },
  };
}

function fileWrite(sending: Sending, name: string, text: string): Write {
  // grammY puts the name in a header as it is.
  const safeName = name.replace(/[^\p{L}\p{N}._-]+/gu, "_") || "file.txt";
  return {
    recovery: "resend_once",
    send: (signal) =>
      inChat(sending, async (target) => {
        const document = new InputFile(Buffer.from(text), safeName);
        const sent = await sending.call("sendDocument", { ...target, document }, signal);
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
