import { z } from "zod";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import { hashOf } from "../../../../core/hash.ts";
import { oneLine } from "../../../../core/text.ts";
import { beforeAck } from "./deadline.ts";
import { beginImport } from "./import.ts";
import type { Reading } from "./messages.ts";
import { normaliseCommand, pressed, type Taken } from "./normalise-actions.ts";
import { changed, written } from "./normalise-messages.ts";
import { change, command, id, message, press, user } from "./payloads.ts";
import { CHANNEL } from "./threads.ts";
import type { Workspace } from "./workspace.ts";

const delivery = z.looseObject({
  type: z.string().optional(),
  challenge: z.string().optional(),
  event: z.looseObject({ type: z.string(), subtype: z.string().nullish() }).optional(),
});
type Happening = NonNullable<z.infer<typeof delivery>["event"]>;

/** These let no outsider in, and neither open a channel nor close it. The last two are subtypes of a message. */
const HARMLESS = new Set([
  "member_left_channel",
  "channel_unshared",
  "channel_unarchive",
  "group_unarchive",
  "channel_name",
  "group_name",
]);
const CHANGES = new Set([
  ...HARMLESS,
  "member_joined_channel",
  "channel_shared",
  "channel_convert_to_private",
  "channel_convert_to_public",
]);
const DEPARTURE = /^(?:channel|group)_(?:left|archive|deleted)$/;

/** Stores what a delivery says, over HTTP or a socket, and returns what to acknowledge it with. */
export async function take(workspace: Workspace, body: unknown): Promise<object | undefined> {
  const { type, challenge } = delivery.safeParse(body).data ?? {};
  if (type === "url_verification") return { challenge };
  const reading = { ...workspace, deadline: beforeAck(), self: await workspace.identity.get() };
  const { events, answer } = await normalise(reading, body).catch((err: unknown): Taken => {
    if (!(err instanceof z.ZodError)) throw err;
    workspace.host.log.warn({ err }, "Unreadable Slack payload");
    return { events: [receipt(body, "other", "Sent something unreadable.")] };
  });
  await workspace.host.receive(events);
  return answer;
}

async function normalise(reading: Reading, body: unknown): Promise<Taken> {
  const { type, event, ...fields } = delivery.parse(body);
  if (type === "block_actions") return pressed(reading, press.parse(body));
  if (fields.command) return normaliseCommand(reading, command.parse(body));
  const events = event && (await happened(reading, event));
  return { events: events ?? [receipt(body, "other", `Sent ${oneLine(event?.type ?? type ?? "a request", 80)}.`)] };
}

/** Undefined for a kind of event that Heddle has no use for. */
async function happened(reading: Reading, event: Happening): Promise<IncomingEvent[] | undefined> {
  const { host, people, places, self, deadline } = reading;
  const { type, subtype } = event;
  if (type === "user_change") {
    const account = user.parse(event.user);
    if ((await people.change(account)).standing === "outsider") await places.refreshThoseOf(account.id, deadline);
    return [];
  }
  if (type === "app_uninstalled") {
    await host.leave({});
    return [receipt(event, "installation", "Heddle was uninstalled.")];
  }
  if (DEPARTURE.test(type)) {
    const channel = id.parse(event.channel);
    places.forget(channel);
    await host.leave({ channel });
    return [receipt(event, "installation", `Heddle can no longer speak in ${channel} (${type}).`)];
  }
  if (CHANGES.has(subtype ?? type)) {
    const channel = id.parse(event.channel);
    const joiner = type === "member_joined_channel" ? id.parse(event.user) : undefined;
    const isHarmless = joiner
      ? (await deadline(people.anyOutsider([joiner]))) === false
      : HARMLESS.has(subtype ?? type);
    // While Heddle was out of a channel, it heard of no change there.
    const { name } = await places.refresh(channel, deadline, isHarmless && joiner !== self.user_id);
    if (joiner !== self.user_id) return [];
    await beginImport(reading, channel);
    return [receipt(event, "installation", `Heddle joined ${name}.`)];
  }
  if (type !== "message" && type !== "app_mention") return undefined;

  const channel = id.parse(event.channel);
  if (subtype === "message_changed" || subtype === "message_deleted")
    return changed(reading, channel, change.parse(event));
  // An edit comes as a mention too, which does not say who made it or what it changed.
  return type === "app_mention" && event.edited ? [] : written(reading, channel, message.parse(event));
}

/** An Event of no Thread, stored only to show that it came. */
function receipt(payload: unknown, kind: IncomingEvent["kind"], text: string): IncomingEvent {
  const key = `${CHANNEL}:${kind}:${hashOf([payload])}`;
  const actor = { id: `${CHANNEL}:slack`, name: "Slack", kind: "bot" } as const;
  return { key, channel: CHANNEL, kind, actor, text, sentAt: new Date() };
}
