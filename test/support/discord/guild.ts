import { PermissionFlagsBits as Bits, ChannelType, OverwriteType } from "discord-api-types/v10";
import { FakeChat } from "./chat.ts";
import type { FakeDiscord } from "./index.ts";
import { guildOf, memberOf, roleOf, roomOf, snowflake } from "./payloads.ts";

const USUAL =
  Bits.ViewChannel |
  Bits.SendMessages |
  Bits.SendMessagesInThreads |
  Bits.ReadMessageHistory |
  Bits.AttachFiles |
  Bits.AddReactions;

export class FakeGuild {
  readonly id = snowflake();
  readonly data;
  readonly botRole;
  readonly members = new Map();

  constructor(
    readonly discord: FakeDiscord,
    name: string,
  ) {
    this.botRole = roleOf(snowflake(), "Heddle", USUAL, discord.bot.id);
    this.data = guildOf(this.id, name, "1", [roleOf(this.id, "@everyone", USUAL), this.botRole]);
    this.member(discord.bot).roles.push(this.botRole.id);
  }

  get chats() {
    return [...this.discord.chats.values()].filter(({ guild }) => guild === this);
  }

  get rooms() {
    return this.chats.filter(({ parent }) => !parent).map(({ data }) => data);
  }

  threads(isArchived: boolean) {
    const threads = this.chats.filter(({ parent, isVisible }) => parent && isVisible).map(({ data }) => data);
    return threads.filter(({ thread_metadata }) => thread_metadata.archived === isArchived);
  }

  created() {
    return {
      ...this.data,
      channels: this.rooms,
      threads: this.threads(false),
      members: [this.member(this.discord.bot)],
    };
  }

  /** Whoever speaks has joined. */
  member(user) {
    if (!this.members.has(user.id)) this.members.set(user.id, memberOf(user, []));
    this.discord.users.set(user.id, user);
    return this.members.get(user.id);
  }

  role(name, ...users) {
    const role = roleOf(snowflake(), name, 0n);
    this.data.roles.push(role);
    for (const user of users) this.member(user).roles.push(role.id);
    this.discord.gateway.dispatch("GUILD_ROLE_CREATE", () => ({ guild_id: this.id, role }));
    return role;
  }

  /** `viewers` are the only roles and people who can view it. The bot is one only if its role is given. */
  channel({ name = "general", viewers, isForum = false } = {}) {
    const room = roomOf(this.id, name, this.overwritesFor(viewers));
    const chat = new FakeChat(this.discord, isForum ? { ...room, type: ChannelType.GuildForum } : room, this);
    this.discord.gateway.dispatch("CHANNEL_CREATE", () => chat.data);
    return chat;
  }

  overwritesFor(viewers?) {
    if (!viewers) return [];
    const view = String(Bits.ViewChannel);
    const typeOf = ({ username }) => (username ? OverwriteType.Member : OverwriteType.Role);
    const allowed = viewers.map((each) => ({ id: each.id, type: typeOf(each), allow: view, deny: "0" }));
    return [{ id: this.id, type: OverwriteType.Role, allow: "0", deny: view }, ...allowed];
  }

  letsBotView({ permission_overwrites: overwrites }) {
    const isIn = this.discord.guilds.includes(this);
    return isIn && (overwrites.length === 0 || overwrites.some(({ id }) => id === this.botRole.id));
  }

  removeBot() {
    this.discord.guilds.splice(this.discord.guilds.indexOf(this), 1);
    this.discord.gateway.dispatch("GUILD_DELETE", () => ({ id: this.id }));
  }
}
