import type { Sent } from "../../../../core/effects/effect.ts";
import type { Linked } from "../../../../core/events/linked.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import { type Place } from "../../../../core/places/places.ts";
import type { IncomingThread, Thread } from "../../../../core/threads/threads.ts";
import type { Self } from "./identity.ts";
import type { Person } from "./people.ts";

export const CHANNEL = "slack";

/** As the moment of an account of a Place, it fills a gap and replaces nothing. */
export const NEVER = new Date(0);

/** Where a Thread is. With no `thread_ts`, it is a conversation's top level. */
export type Where = { channel: string; thread_ts?: string };

export const whereIs = ({ address }: Thread): Where => address as Where;

export const channelOfPlace = ({ address }: Place): string => (address as Where).channel;
export const isDm = (channel: string): boolean => channel.startsWith("D");

/** Slack sends its notices, such as of a removal from a channel, as one of these users. Neither is marked as a bot. */
export const isSlack = (userId?: string): boolean => userId === "USLACK" || userId === "USLACKBOT";

export const actorId = (userId: string): string => `${CHANNEL}:${userId.toLowerCase()}`;
export const userIdOf = (actor: string): string => actor.slice(`${CHANNEL}:`.length).toUpperCase();

export const messageKey = (channel: string, ts: string): string => `${CHANNEL}:${channel}:message:${ts}`;
export const timeOf = (ts: string): Date => new Date(Number(ts) * 1000);

export const sentId = (channel: string, ts: string): string => `${channel}/${ts}`;
export const tsOf = ({ id }: Sent): string => id.slice(id.indexOf("/") + 1);

export function linkTo(self: Self, { channel, thread_ts }: Where, ts: string): string {
  const query = thread_ts && thread_ts !== ts ? `?thread_ts=${thread_ts}&cid=${channel}` : "";
  return `${self.url}archives/${channel}/p${ts.replace(".", "")}${query}`;
}

/** One message has many links: under each workspace's name, and with or without its thread. */
export function messageAt(link: string): Linked | undefined {
  const [, channel, seconds, serial] = /^https?:\/\/[^/]+\/archives\/(\w+)\/p(\d{10})(\d{6})/.exec(link) ?? [];
  const ts = `${seconds}.${serial}`;
  return channel ? { key: messageKey(channel, ts), sentId: sentId(channel, ts) } : undefined;
}

/** What is assumed of a conversation until more is known. */
export function unknownPlace(channel: string, asOf: Date, name: string): IncomingPlace {
  const place = { id: `${CHANNEL}:${channel}`, channel: CHANNEL, name, hasUniqueName: true };
  return { ...place, visibility: "restricted", hasOutsiders: true, address: { channel }, asOf };
}

export function dmPlace(channel: string, userId: string, person?: Person): IncomingPlace {
  const place = unknownPlace(channel, person ? new Date() : NEVER, `@${person?.name ?? userId}`);
  return { ...place, owner: actorId(userId), hasOutsiders: person?.standing !== "member" };
}

export function threadOf(place: IncomingPlace, rootTs?: string): IncomingThread {
  if (!rootTs) return { key: place.id, place, kind: "chat", title: place.name, address: place.address };
  return { key: `${place.id}:${rootTs}`, place, kind: "thread", address: { ...place.address, thread_ts: rootTs } };
}
