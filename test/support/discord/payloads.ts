// What Discord sends, as its makers type it. `npm run check` holds this file, gateway.ts and routes.ts to those types.
import {
  type APIApplication,
  type APIAttachment,
  type APIBaseInteraction,
  type APIDMChannel,
  type APIGuild,
  type APIInteractionGuildMember,
  type APIMessage,
  type APIOverwrite,
  type APIRole,
  type APITextChannel,
  type APIThreadChannel,
  type APIUser,
  ChannelType,
  type GuildMemberFlags,
  type InteractionType,
  Locale,
  MessageType,
  type RoleFlags,
  ThreadAutoArchiveDuration,
} from "discord-api-types/v10";

export type Guild = Pick<APIGuild, "id" | "name" | "owner_id" | "roles" | "features">;

let lastId = 0n;

/** Later than any before it, unless it is made for a time in the past. */
export function snowflake(at?: number): string {
  const id = (BigInt(at ?? Date.now()) - 1_420_070_400_000n) << 22n;
  lastId = at === undefined && id > lastId ? id : lastId + 1n;
  return String(at === undefined ? lastId : id + (lastId & 0xfffffn));
}

export const userOf = (id: string, name: string, bot?: true): APIUser => ({
  id,
  username: bot ? name : name.toLowerCase(),
  global_name: bot ? null : name,
  discriminator: "0",
  avatar: null,
  bot,
});

export const applicationOf = (id: string, flags: number): Pick<APIApplication, "id" | "name" | "flags"> => ({
  id,
  name: "Heddle",
  flags,
});

export const memberOf = (user: APIUser, roles: string[]): APIInteractionGuildMember => ({
  user,
  roles,
  permissions: "0",
  joined_at: "2026-01-01T00:00:00Z",
  deaf: false,
  mute: false,
  flags: 0 as GuildMemberFlags,
});

export const roleOf = (id: string, name: string, permissions: bigint, bot_id?: string): APIRole => ({
  id,
  name,
  permissions: String(permissions),
  color: 0,
  colors: { primary_color: 0, secondary_color: null, tertiary_color: null },
  hoist: false,
  position: 0,
  managed: bot_id !== undefined,
  mentionable: false,
  flags: 0 as RoleFlags,
  tags: bot_id ? { bot_id } : undefined,
});

export const guildOf = (id: string, name: string, owner_id: string, roles: APIRole[]): Guild => ({
  id,
  name,
  owner_id,
  roles,
  features: [],
});

export const roomOf = (guild_id: string, name: string, permission_overwrites: APIOverwrite[]): APITextChannel => ({
  id: snowflake(),
  type: ChannelType.GuildText,
  guild_id,
  name,
  position: 0,
  permission_overwrites,
  last_message_id: null,
});

export const dmOf = (user: APIUser): APIDMChannel => ({
  id: snowflake(),
  type: ChannelType.DM,
  name: null,
  recipients: [user],
  last_message_id: null,
});

export function threadOf(
  room: APITextChannel,
  id: string,
  name: string,
  by: APIUser,
  isPrivate = false,
): APIThreadChannel {
  const thread_metadata = {
    archived: false,
    locked: false,
    archive_timestamp: new Date().toISOString(),
    auto_archive_duration: ThreadAutoArchiveDuration.OneDay,
  };
  const fields = {
    id,
    guild_id: room.guild_id,
    parent_id: room.id,
    name,
    owner_id: by.id,
    thread_metadata,
    applied_tags: [],
  };
  return isPrivate ? { ...fields, type: ChannelType.PrivateThread } : { ...fields, type: ChannelType.PublicThread };
}

export const messageOf = (channel_id: string, author: APIUser, fields: Partial<APIMessage>): APIMessage => ({
  id: snowflake(),
  type: MessageType.Default,
  channel_id,
  author,
  content: "",
  timestamp: new Date().toISOString(),
  edited_timestamp: null,
  tts: false,
  pinned: false,
  mention_everyone: false,
  mentions: [],
  mention_roles: [],
  attachments: [],
  embeds: [],
  ...fields,
});

export function attachmentOf(id: string, filename: string, size: number, url: string, type?: string): APIAttachment {
  return { id, filename, size, url, proxy_url: url, content_type: type };
}

type Interaction = APIBaseInteraction<InteractionType, object>;

export function interactionOf(
  application_id: string,
  fields: Pick<Interaction, "type"> & Partial<Interaction>,
): Interaction {
  const id = snowflake();
  return {
    id,
    application_id,
    token: `token-of-${id}`,
    version: 1,
    app_permissions: "0",
    locale: Locale.EnglishGB,
    entitlements: [],
    authorizing_integration_owners: {},
    attachment_size_limit: 10 * 2 ** 20,
    ...fields,
  };
}
