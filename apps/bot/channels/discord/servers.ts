import { type APIGuild, type APIGuildChannel, ChannelType, type GuildChannelType } from "@discordjs/core";
import { LookUps } from "../../../../core/channels/look-ups.ts";
import { MINUTE_MS } from "../../../../core/time.ts";
import type { Call } from "./api.ts";
import { ifHidden } from "./errors.ts";
import type { Self } from "./identity.ts";
import { canView, type Member } from "./permissions.ts";

/** Any channel of a server but a thread. */
export type Room = APIGuildChannel<GuildChannelType> & { last_message_id?: string | null };

/** A server as the bot finds it, dated from when the look-up began. `rooms` are those that it can view. */
export type Server = { guild: APIGuild; rooms: Room[]; self: Member; asOf: Date };

export const isForum = ({ type }: Room): boolean => type === ChannelType.GuildForum || type === ChannelType.GuildMedia;

export class Servers {
  readonly #servers = new LookUps<Server | undefined>(5 * MINUTE_MS);
  readonly #ids = new LookUps<string[]>(MINUTE_MS);

  constructor(
    private readonly call: Call,
    private readonly self: () => Promise<Self>,
  ) {}

  /** Nothing if the bot is not in it. */
  get(id: string): Promise<Server | undefined> {
    return this.#servers.ensure(id, () => this.#fetch(id).catch(ifHidden));
  }

  ids(): Promise<string[]> {
    return this.#ids.ensure("all", async () => (await this.call((api) => api.users.getGuilds())).map(({ id }) => id));
  }

  async all(): Promise<Server[]> {
    return (await Promise.all((await this.ids()).map((id) => this.get(id)))).flatMap((server) => server ?? []);
  }

  /** With no id, all of them. */
  forget(id?: string): void {
    this.#ids.clear();
    if (id) this.#servers.delete(id);
    else this.#servers.clear();
  }

  async #fetch(id: string): Promise<Server> {
    const asOf = new Date();
    const { id: botId } = await this.self();
    const [guild, channels, { roles }] = await this.call(({ guilds }) =>
      Promise.all([guilds.get(id), guilds.getChannels(id), guilds.getMember(id, botId)]),
    );
    const self = { id: botId, roles };
    const rooms = (channels as Room[]).filter(
      (room) => room.type !== ChannelType.GuildCategory && canView(guild, room, self),
    );
    return { guild, rooms, self, asOf };
  }
}
