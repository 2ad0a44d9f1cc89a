import { type APIThreadChannel, ChannelType } from "@discordjs/core";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { LookUps } from "../../../../core/channels/look-ups.ts";
import type { IncomingPlace, Place } from "../../../../core/places/places.ts";
import type { IncomingThread } from "../../../../core/threads/threads.ts";
import { HOUR_MS } from "../../../../core/time.ts";
import type { Call } from "./api.ts";
import { ifHidden } from "./errors.ts";
import type { People } from "./people.ts";
import { canView, viewersOf } from "./permissions.ts";
import { isForum, type Room, type Server, type Servers } from "./servers.ts";
import type { Stored } from "./stored.ts";
import { actorId, CHANNEL, topOf, whereIs } from "./threads.ts";

/** Where a message was written. `isPost`: in a post of a forum. */
export type Spot = { thread: IncomingThread; server?: Server; isPost?: boolean };

export const isPrivate = ({ type }: APIThreadChannel): boolean => type === ChannelType.PrivateThread;

/** Each channel of a server is a Place, and so is each private thread. Any other thread is its channel's. */
export class Places {
  readonly #threads = new LookUps<APIThreadChannel | undefined>(HOUR_MS);
  readonly #saved = new WeakSet<Server>();

  constructor(
    private readonly parts: { call: Call; host: ChannelHost; stored: Stored; servers: Servers; people: People },
  ) {}

  noteThread(thread: APIThreadChannel): void {
    this.#threads.set(thread.id, Promise.resolve(thread));
  }

  /** Nothing where the bot cannot view it. */
  async locate(guild: string, channel: string): Promise<Spot | undefined> {
    const server = await this.parts.servers.get(guild);
    if (!server) return;
    const roomOf = (id?: string | null) => server.rooms.find((room) => room.id === id);
    const room = roomOf(channel);
    if (room) return { server, thread: topOf(await this.#placeOf(server, room)) };

    const thread = await this.#thread(channel);
    const parent = roomOf(thread?.parent_id);
    if (!thread || !parent) return;
    const place = await this.#placeOf(server, parent);
    const topic = {
      title: thread.name,
      url: `https://discord.com/channels/${guild}/${channel}`,
      requester: thread.owner_id && actorId(thread.owner_id),
      address: { guild, channel },
    };
    const key = `${place.id}/${channel}`;
    if (!isPrivate(thread))
      return { server, isPost: isForum(parent), thread: { ...topic, key, place, kind: "thread" } };
    const own = { id: key, name: `${place.name}, private thread ${channel}`, address: topic.address };
    const hasOutsiders = place.visibility === "public" || place.hasOutsiders;
    return { server, thread: { ...topOf({ ...place, ...own, visibility: "restricted", hasOutsiders }), ...topic } };
  }

  /** Stores who can view each of a server's channels now, and leaves those that the bot no longer can. */
  async save(guild: string): Promise<void> {
    const { servers, host, stored } = this.parts;
    const server = await servers.get(guild);
    if (!server) return host.leave({ guild });
    if (this.#saved.has(server)) return;
    const places = await Promise.all(server.rooms.map((room) => this.#placeOf(server, room)));
    await host.join(places);
    for (const joined of await stored.places(guild))
      if (!places.some(({ id }) => `${joined.id}/`.startsWith(`${id}/`))) await host.leave(whereIs(joined));
    this.#saved.add(server);
  }

  async isReader(userId: string, place: Place): Promise<boolean> {
    const { call, servers, people } = this.parts;
    const { guild, channel } = whereIs(place);
    if (!guild) return place.owner === actorId(userId);
    const [server, member] = await Promise.all([servers.get(guild), people.member(guild, userId)]);
    const roomId = place.id.split("/")[1];
    const room = server?.rooms.find(({ id }) => id === roomId);
    if (!server || !member || !room || !canView(server.guild, room, { id: userId, roles: member.roles })) return false;
    return roomId === channel || Boolean(await call((api) => api.threads.getMember(channel, userId)).catch(ifHidden));
  }

  async #thread(id: string): Promise<APIThreadChannel | undefined> {
    const asked = () => this.parts.call((api) => api.channels.get(id) as Promise<APIThreadChannel>);
    // One that is hidden now is opened to the bot by a mention, so that is not remembered.
    return this.#threads.ensure(id, asked).catch(ifHidden);
  }

  async #placeOf(server: Server, room: Room): Promise<IncomingPlace> {
    const { guild, asOf } = server;
    const isPublic = canView(guild, room, { roles: [] });
    return {
      // As its link ends. Anyone can add the bot to a server of the same name, so a policy goes by this alone.
      id: `${CHANNEL}:${guild.id}/${room.id}`,
      channel: CHANNEL,
      name: `Discord: #${room.name}`,
      visibility: isPublic ? "public" : "restricted",
      hasOutsiders: !isPublic && (await this.#hasStrangers(server, room)),
      address: { guild: guild.id, channel: room.id },
      asOf,
    };
  }

  /** Many servers hand a role to whoever asks, so one that is not trusted may be anyone's. */
  async #hasStrangers({ guild, self }: Server, room: Room): Promise<boolean> {
    const { people } = this.parts;
    const { roles, members } = viewersOf(guild, room);
    const isHome = guild.roles.some(({ id }) => people.trustedRoles.includes(id));
    if (!isHome || roles.some((role) => !people.hasTrustedRole(guild.id, [role]))) return true;
    for (const id of members.filter((each) => each !== self.id)) {
      const member = await people.member(guild.id, id);
      if (member && !member.user.bot && !people.hasTrustedRole(guild.id, member.roles)) return true;
    }
    return false;
  }
}
