import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import { OutsideError } from "../../../../core/channels/outside-error.ts";
import type { Sent } from "../../../../core/effects/effect.ts";
import type { Address } from "../../../../core/places/place.ts";
import { mark, markerOf } from "./marker.ts";
import { id } from "./payloads.ts";
import { commentWrite, posted, type Sending } from "./posts.ts";
import { renderOne, renderParts } from "./render.ts";
import { reviewWrites } from "./send-review.ts";

export function plan(sending: Sending, replaces?: Sent): Write[] {
  return writesOf(sending, replaces).map((write) => ({
    ...write,
    async send(signal) {
      sending.client.pace();
      return write.send(signal);
    },
  }));
}

function writesOf(sending: Sending, replaces?: Sent): Write[] {
  const { effect, thread } = sending;
  const { content } = effect;
  if (thread.number === null) return [refusal("A branch has no place for comments on GitHub")];
  switch (content.kind) {
    case "reaction":
      return [reaction(sending, content.message)];
    case "review":
      return thread.kind === "pull" ? reviewWrites(sending, content) : [refusal("Only a pull request takes a review")];
    case "message": {
      if (replaces) return [edit(sending, replaces, renderOne(content.text))];
      const parts = effect.slot ? [renderOne(content.text)] : renderParts(content.text);
      return parts.map((text, part) => commentWrite(sending, part, text));
    }
  }
}

function refusal(reason: string): Write {
  return { recovery: "repeat", send: () => Promise.reject(new OutsideError("invalid", reason)) };
}

function reaction({ client }: Sending, message: Address): Write {
  const path = `${message.path}/reactions`;
  return {
    recovery: "repeat",
    async send(signal) {
      const call = { parameters: { content: "eyes" }, schema: z.object({ id }), signal };
      return { id: `${path}/${(await client.write("POST", `/${path}`, call)).id}` };
    },
  };
}

function edit({ client, effect }: Sending, replaces: Sent, text: string): Write {
  const parameters = { body: mark(markerOf(effect.id, 0), text) };
  return {
    recovery: "repeat",
    async send(signal) {
      await client.write("PATCH", `/${replaces.id}`, { parameters, schema: posted, signal });
      return replaces;
    },
  };
}
