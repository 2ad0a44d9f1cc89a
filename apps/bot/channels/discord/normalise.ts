import {
  type APIMessage,
  GatewayDispatchEvents as Dispatch,
  type GatewayDispatchPayload,
  type GatewayMessageCreateDispatchData,
} from "@discordjs/core";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import { DELETED_TITLE } from "../../../../core/threads/threads.ts";
import { HOUR_MS } from "../../../../core/time.ts";
import type { Connection } from "./connection.ts";
import { takeInteraction } from "./interactions.ts";
import { askIn, isNews, messageEvent, type Reading } from "./messages.ts";
import type { Stored } from "./stored.ts";
import { CHANNEL, directThread, messageKey, timeOf, whereIs } from "./threads.ts";

type Message = GatewayMessageCreateDispatchData;

/** What a dispatch calls for. Jobs of one lane are done in turn. Doing one twice changes nothing. */
export type Job = { lane: string; run: () => Promise<unknown>; cannotWait?: true };

/** Long after, an edit is a tidying, even of a request that never reached Heddle. */
const EDIT_WINDOW_MS = HOUR_MS;

/** What is remembered of a server is dropped at once, so that no later message is stored under the old Audience. */
export function jobFor(connection: Connection, { t: type, d: data }: GatewayDispatchPayload): Job | undefined {
  const { servers, places, stored, host } = connection;
  function changed(guild: string): Job {
    servers.forget(guild);
    return { lane: guild, run: () => places.save(guild), cannotWait: true };
  }
  const deleted = (lane: string, ids: string[]): Job => ({
    lane,
    run: async () => host.receive(deletionsOf(await stored.messages(ids.map(messageKey)))),
  });

  switch (type) {
    case Dispatch.MessageCreate:
      return { lane: data.channel_id, run: () => takeMessages(connection, data.guild_id, [data]) };
    case Dispatch.MessageUpdate:
      return { lane: data.channel_id, run: () => takeEdit(connection, data) };
    case Dispatch.MessageDelete:
      return deleted(data.channel_id, [data.id]);
    case Dispatch.MessageDeleteBulk:
      return deleted(data.channel_id, data.ids);
    case Dispatch.InteractionCreate:
      return { lane: data.id, run: () => takeInteraction(connection, data), cannotWait: true };
    case Dispatch.ThreadCreate:
    case Dispatch.ThreadUpdate:
      places.noteThread(data);
      return;
    case Dispatch.ThreadDelete: {
      const key = `${CHANNEL}:${data.guild_id}/${data.parent_id}/${data.id}`;
      return { lane: data.id, run: async () => host.receive(deletionsOf(await stored.messagesIn(key), DELETED_TITLE)) };
    }
    case Dispatch.GuildCreate:
    case Dispatch.GuildUpdate:
      return changed(data.id);
    case Dispatch.GuildDelete:
      // One that is only unavailable is having an outage.
      return data.unavailable ? undefined : changed(data.id);
    case Dispatch.ChannelCreate:
    case Dispatch.ChannelUpdate:
    case Dispatch.ChannelDelete:
    case Dispatch.GuildRoleCreate:
    case Dispatch.GuildRoleUpdate:
    case Dispatch.GuildRoleDelete:
    case Dispatch.GuildMemberUpdate:
      return data.guild_id ? changed(data.guild_id) : undefined;
    default:
      return;
  }
}

async function readingOf({ places, identity }: Connection, guild: string | undefined, message: APIMessage) {
  const self = await identity.get();
  if (!isNews(message, self)) return;
  const { id, channel_id: channel, author } = message;
  const spot = guild ? await places.locate(guild, channel) : { thread: directThread(channel, author, timeOf(id)) };
  return spot && ({ ...spot, self } satisfies Reading);
}

/** In the order in which they were written. */
export async function takeMessages(connection: Connection, guild: string | undefined, messages: Message[]) {
  const events: IncomingEvent[] = [];
  for (const message of messages) {
    const reading = await readingOf(connection, guild, message);
    const event = reading && messageEvent(reading, message);
    if (!reading || !event) continue;
    const { author, member } = message;
    const actor = guild && member ? connection.people.meet(guild, author, member.roles) : event.actor;
    events.push({ ...event, actor, ask: askIn(reading, message) });
  }
  if (events.length > 0) await connection.host.receive(events);
}

async function takeEdit(connection: Connection, message: Message): Promise<void> {
  // A link's preview, a pin and a new thread are told as updates too.
  if (!message.edited_timestamp) return;
  const reading = await readingOf(connection, message.guild_id, message);
  const event = reading && messageEvent(reading, message);
  if (!reading || !event) return;
  const sentAt = new Date(message.edited_timestamp);
  const ask = Number(sentAt) - Number(event.sentAt) < EDIT_WINDOW_MS ? askIn(reading, message) : undefined;
  const isNewAsk = ask !== undefined && !(await connection.stored.wasAsked(event.key));
  const edit = { key: `${event.key}:edit:${Number(sentAt)}`, kind: "edit", subject: event.key, sentAt } as const;
  const details = { ...event.details, opensPost: undefined };
  await connection.host.receive([{ ...event, ...edit, details, ask: isNewAsk ? ask : undefined }]);
}

/** A deletion comes with nothing but an id, so the rest is from what was stored. */
function deletionsOf(messages: Awaited<ReturnType<Stored["messages"]>>, title?: string): IncomingEvent[] {
  return messages.flatMap(({ key, actor: id, actorName: name, actorKind, thread }) => {
    if (!thread) return [];
    const place = { ...thread.place, owner: thread.place.owner ?? undefined, address: whereIs(thread.place) };
    return {
      key: `${key}:deletion`,
      channel: CHANNEL,
      thread: { key: thread.key, kind: thread.kind, place, title, address: whereIs(thread) },
      kind: "deletion",
      subject: key,
      actor: { id, name, kind: actorKind },
      text: "",
      sentAt: new Date(),
    };
  });
}
