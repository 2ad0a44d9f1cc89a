import type { APIUser } from "@discordjs/core";
import type { Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Actor } from "../../../../core/events/event.ts";
import type { Linked } from "../../../../core/events/linked.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import { oneLine } from "../../../../core/text.ts";
import type { IncomingThread } from "../../../../core/threads/threads.ts";

export const CHANNEL = "discord";

const EPOCH_MS = 1_420_070_400_000;

/** To Discord a thread, a forum's post and a DM are channels too. A DM is in no server, which its API calls a guild. */
export type Where = { guild?: string; channel: string };

export const whereIs = ({ address }: { address: unknown }): Where => address as Where;

/** An id begins with the time of its making. */
export const timeOf = (id: string): Date => new Date(Number(BigInt(id) >> 22n) + EPOCH_MS);
export const idAt = (time: Date): string => String(BigInt(Math.max(Number(time) - EPOCH_MS, 0)) << 22n);

export const actorId = (userId: string): string => `${CHANNEL}:${userId}`;

export function userIdOf(actor: string): string {
  const id = /^discord:(\d{1,20})$/.exec(actor)?.[1];
  if (!id) throw new OutsideError("invalid", `${actor} is no Discord user: that takes a number, as in discord:2002`);
  return id;
}

export const nameOf = ({ global_name, username }: APIUser): string => oneLine(global_name ?? username, 80);

export const actorOf = (user: APIUser): Actor => ({
  id: actorId(user.id),
  name: nameOf(user),
  kind: user.bot || user.system ? "bot" : "person",
});

export const messageKey = (id: string): string => `${CHANNEL}:message:${id}`;

export const sentOf = ({ guild = "@me", channel }: Where, id: string): Sent => ({
  id: `${channel}/${id}`,
  url: `https://discord.com/channels/${guild}/${channel}/${id}`,
});

export const messageIdOf = ({ id }: Sent): string => id.slice(id.indexOf("/") + 1);

/** The test builds of the app have hosts of their own. */
export function messageAt(link: string): Linked | undefined {
  const [, channel, id] = /^https:\/\/(?:\w+\.)?discord(?:app)?\.com\/channels\/[@\w]+\/(\d+)\/(\d+)/.exec(link) ?? [];
  return channel && id ? { key: messageKey(id), sentId: sentOf({ channel }, id).id } : undefined;
}

export function topOf(place: IncomingPlace): IncomingThread {
  return { key: place.id, place, kind: "chat", address: place.address };
}

export function directThread(channel: string, user: APIUser, asOf: Date): IncomingThread {
  const name = `Discord: ${nameOf(user)}`;
  const place = { id: `${CHANNEL}:dm:${user.id}`, channel: CHANNEL, name, owner: actorId(user.id), asOf };
  return topOf({ ...place, visibility: "restricted", address: { channel } });
}
