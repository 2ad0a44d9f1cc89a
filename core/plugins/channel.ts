import type { Channel as PluginChannel, Receive } from "heddle/plugin";
import { z } from "zod";
import type { Channel, ChannelHost } from "../channels/channel.ts";
import type { EffectContent } from "../effects/effect.ts";
import { withButtons } from "../effects/effect.ts";
import { isStatus } from "../effects/effects.ts";
import { OutsideError } from "../errors/outside-error.ts";
import type { IncomingEvent } from "../events/event.ts";
import { codeBlock, codeSpan, oneLine, paragraphs } from "../text.ts";
import { SECOND_MS } from "../time.ts";
import { isRetryable, messageOf, within } from "./calls.ts";

const PATIENCE_MS = 10 * SECOND_MS;

/** The at sign of what notifies a whole chat or a group on one service or another. */
const EVERYONE = /(?<!\w)@(?=(?:everyone|here|channel|all|room)\b)|(?<=<)(?:!|@(?=&))/gi;

const id = z.string().min(1).max(200);

const message = z.object({
  id,
  chatId: id,
  userId: id,
  userName: z.string().optional(),
  text: z.string(),
  addressed: z.boolean(),
});

export const receiverOf =
  (name: string, host: ChannelHost): Receive =>
  async (given) => {
    const parsed = message.safeParse(given);
    if (!parsed.success)
      throw new TypeError(`The ${name} Channel gave a wrong message.\n${z.prettifyError(parsed.error)}`);
    await host.receive([eventOf(name, parsed.data)]);
  };

function eventOf(channel: string, given: z.infer<typeof message>): IncomingEvent {
  const { id, chatId, userId, userName, text, addressed } = given;
  const address = { chatId };
  const sentAt = new Date();
  const visibility = "restricted";
  const place = { id: `${channel}:${chatId}`, channel, name: chatId, visibility, address, asOf: sentAt } as const;
  return {
    key: `${channel}:message:${JSON.stringify([chatId, id])}`,
    channel,
    thread: { key: place.id, place, kind: "chat", address },
    kind: "message",
    actor: { id: `${channel}:${userId}`, name: oneLine(userName || userId, 80), kind: "person" },
    text,
    ask: addressed ? text : undefined,
    sentAt,
  };
}

/** A plugin's few functions as a whole Channel, so that the inner seam can change while the public one does not. */
export function toChannel(name: string, plugin: PluginChannel, host: ChannelHost, routes: Channel["routes"]): Channel {
  const chatIdOf = (placeId: string) => placeId.slice(name.length + 1);
  const failed = (kind: OutsideError["kind"], error: unknown) =>
    new OutsideError(kind, `The ${name} Channel: ${messageOf(error)}`);
  let stop = () => Promise.resolve();
  return {
    name,
    routes,
    manner: "This is a chat: answer in a few short lines of Markdown.",
    async start() {
      if (plugin.listen)
        stop = host.runAlone("listen", async (signal) => plugin.listen?.(receiverOf(name, host), signal));
    },
    stop: () =>
      within(PATIENCE_MS, undefined, stop).catch((err: unknown) => host.log.warn({ err }, "It did not stop listening")),
    mention: () => "@heddle",
    trusts: (actor, place) =>
      within(PATIENCE_MS, undefined, () => plugin.trusts(actor.slice(name.length + 1), chatIdOf(place.id))).then(
        (answer: unknown) => answer === true,
        (error: unknown) => Promise.reject(failed("unreachable", error)),
      ),
    plan({ id, content, slot }, { placeId }) {
      // A status is edited as the work goes on. With no way to edit, each version would be a message.
      if (isStatus({ slot }) || content.kind === "removal") return [{ recovery: "repeat", send: async () => ({ id }) }];
      const reply = { chatId: chatIdOf(placeId), text: textOf(content).replace(EVERYONE, "$&\u2060") };
      const send = (deadline: AbortSignal) =>
        within(PATIENCE_MS, deadline, (signal) => plugin.send(reply, { signal })).then(
          () => ({ id }),
          (error: unknown) => Promise.reject(failed(isRetryable(error) ? "unreachable" : "no_answer", error)),
        );
      return [{ recovery: "none", send }];
    },
  };
}

function textOf(content: EffectContent): string {
  if (content.kind === "file") return paragraphs(codeSpan(content.name), codeBlock(content.text));
  if (content.kind !== "message") throw new OutsideError("invalid", "A chat is no issue or pull request");
  return withButtons(content.text, content.buttons ?? [], "@heddle");
}
