import type { Write } from "../../../../core/channels/channel.ts";
import type { Effect, Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Thread } from "../../../../core/threads/threads.ts";
import { noDeadline } from "./deadline.ts";
import { ignoring } from "./errors.ts";
import { upload } from "./files.ts";
import { nothing } from "./payloads.ts";
import { create, hasMarker, markerOf, ownSince, type Posting, remove, sentAt, update } from "./posts.ts";
import { type Part, renderParts } from "./render.ts";
import { isDm, sentId, userIdOf, whereIs } from "./threads.ts";
import type { Workspace } from "./workspace.ts";

type Sending = Posting & { effect: Effect };

export function plan(workspace: Workspace, effect: Effect, thread: Thread, replaces?: Sent): Write[] {
  const sending = { ...workspace, effect, where: whereIs(thread) };
  const { content } = effect;
  switch (content.kind) {
    case "message":
      return renderParts(content.text, content.buttons, content.to && userIdOf(content.to.id)).map((part, index) =>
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

function edit(sending: Sending, part: Part, replaces: Sent): Write {
  return { recovery: "repeat", send: (signal) => update(sending, replaces, part, markerOf(sending.effect.id), signal) };
}

function post(sending: Sending, part: Part, index: number): Write {
  const { id, createdAt } = sending.effect;
  return {
    recovery: "look_up",
    send: (signal) => create(sending, part, markerOf(id, index), signal),
    async find() {
      for await (const message of ownSince(sending, createdAt))
        if (hasMarker(message, id, index)) return sentAt(sending, message.ts);
    },
    retract: (copy) => remove(sending, copy),
  };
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
