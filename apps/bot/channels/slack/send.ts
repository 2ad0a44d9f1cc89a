import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import type { Effect, Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Thread } from "../../../../core/threads/threads.ts";
import { MINUTE_MS } from "../../../../core/time.ts";
import type { Arguments } from "./api.ts";
import { noDeadline } from "./deadline.ts";
import { ignoring, isRefusal } from "./errors.ts";
import { upload } from "./files.ts";
import { pagesOf } from "./history.ts";
import { isOwn } from "./identity.ts";
import { nothing, timestamp } from "./payloads.ts";
import { type Part, renderParts } from "./render.ts";
import { isDm, linkTo, sentId, tsOf, type Where, whereIs } from "./threads.ts";
import type { Workspace } from "./workspace.ts";

/** How far this machine's clock may be ahead of Slack's. */
const CLOCK_SKEW_MS = 10 * MINUTE_MS;
/** Left to its defaults, `chat.update` turns `@channel` into a mention. */
const AS_WRITTEN = { parse: "none", link_names: false };
const NO_EXTRAS = { mrkdwn: false, unfurl_links: false, unfurl_media: false };

type Sending = Workspace & { effect: Effect; where: Where };

export function plan(workspace: Workspace, effect: Effect, thread: Thread, replaces?: Sent): Write[] {
  const sending = { ...workspace, effect, where: whereIs(thread) };
  const { content } = effect;
  switch (content.kind) {
    case "message":
      return renderParts(content.text, content.buttons).map((part, index) =>
        replaces && index === 0 ? edit(sending, part, replaces) : post(sending, part, index),
      );
    case "file": {
      // A shared file carries no metadata to find it by.
      const send = (signal: AbortSignal) => upload(workspace.api, sending.where, content.name, content.text, signal);
      return [{ recovery: "resend_once", send }];
    }
    case "removal":
      return replaces
        ? [{ recovery: "repeat", send: (signal) => remove(sending, replaces, signal).then(() => replaces) }]
        : [];
    case "reaction":
      return [reaction(sending, String(content.message.ts))];
    default:
      throw new OutsideError("invalid", `A Slack conversation takes no ${content.kind}: that is for GitHub`);
  }
}

async function write(
  { api }: Sending,
  method: string,
  args: Arguments,
  part: Part,
  signal: AbortSignal,
): Promise<string> {
  const call = (body: object) =>
    api.call(method, { ...args, ...AS_WRITTEN, ...body }, z.object({ ts: timestamp }), signal);
  // A refusal means that nothing was written, so the second try is no repeat.
  const styled = await call(part.styled).catch(ignoring("invalid_blocks", "msg_blocks_too_long"));
  return (styled ?? (await call(part.unstyled))).ts;
}

function edit(sending: Sending, part: Part, replaces: Sent): Write {
  return {
    recovery: "repeat",
    async send(signal) {
      await write(sending, "chat.update", { channel: sending.where.channel, ts: tsOf(replaces) }, part, signal);
      return replaces;
    },
  };
}

function post(sending: Sending, part: Part, index: number): Write {
  const { api, identity, effect, where } = sending;
  const { channel } = where;
  const metadata = { event_type: "heddle_effect", event_payload: { effect: effect.id, part: index } };
  const sent = (ts: string): Sent => ({
    id: sentId(channel, ts),
    url: identity.known && linkTo(identity.known, where, ts),
  });

  async function findIn(place: Where): Promise<Sent | undefined> {
    const self = await identity.get();
    for await (const page of pagesOf(api, place, new Date(Number(effect.createdAt) - CLOCK_SKEW_MS))) {
      for (const message of page) {
        const marker = message.metadata?.event_payload;
        if (marker?.effect === effect.id && marker.part === index && isOwn(message, self)) return sent(message.ts);
      }
    }
  }

  return {
    recovery: "look_up",
    send: async (signal) =>
      sent(await write(sending, "chat.postMessage", { ...where, ...NO_EXTRAS, metadata }, part, signal)),
    find: () =>
      findIn(where).catch((error: unknown) => {
        // A reply to a message that was deleted lands at the top level.
        if (isRefusal(error, "thread_not_found")) return findIn({ channel });
        throw error;
      }),
    retract: (copy) => remove(sending, copy),
  };
}

async function remove({ api, where: { channel } }: Sending, message: Sent, signal?: AbortSignal): Promise<void> {
  await api.call("chat.delete", { channel, ts: tsOf(message) }, nothing, signal).catch(ignoring("message_not_found"));
}

function reaction({ api, where: { channel, thread_ts } }: Sending, ts: string): Write {
  return {
    recovery: "repeat",
    async send(signal) {
      // Only a thread can have a status. Slack clears it at the next reply, or after two minutes.
      const status = { channel_id: channel, thread_ts, status: "is thinking…" };
      await Promise.all([
        api
          .call("reactions.add", { channel, timestamp: ts, name: "eyes" }, nothing, signal)
          .catch(ignoring("already_reacted")),
        thread_ts && isDm(channel) && noDeadline(api.call("assistant.threads.setStatus", status, nothing, signal)),
      ]);
      return { id: `${sentId(channel, ts)}/eyes` };
    },
  };
}
