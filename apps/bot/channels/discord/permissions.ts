import { type APIGuild, type APIOverwrite, PermissionFlagsBits as Bits, OverwriteType } from "@discordjs/core";

/** What the invitation asks for, by the names in Discord's settings. */
export const WANTED = {
  "View Channel": Bits.ViewChannel,
  "Send Messages": Bits.SendMessages,
  "Send Messages in Threads": Bits.SendMessagesInThreads,
  "Read Message History": Bits.ReadMessageHistory,
  "Attach Files": Bits.AttachFiles,
  "Add Reactions": Bits.AddReactions,
};

type Guild = Pick<APIGuild, "id" | "owner_id" | "roles">;
type Room = { permission_overwrites?: APIOverwrite[] };

/** With no id, anyone who has just these roles. */
export type Member = { id?: string; roles: string[] };

const EVERYTHING = -1n;

const union = (sets: string[]) => sets.reduce((all, each) => all | BigInt(each), 0n);

/** The server's own id is that of the role `@everyone`. */
function permissionsIn(guild: Guild, { permission_overwrites: overwrites = [] }: Room, member: Member): bigint {
  const held = guild.roles.filter(({ id }) => id === guild.id || member.roles.includes(id));
  const base = union(held.map(({ permissions }) => permissions));
  if (member.id === guild.owner_id || base & Bits.Administrator) return EVERYTHING;
  const layers = [
    overwrites.filter(({ id }) => id === guild.id),
    overwrites.filter(({ id }) => id !== guild.id && member.roles.includes(id)),
    overwrites.filter(({ id, type }) => type === OverwriteType.Member && id === member.id),
  ];
  return layers.reduce(
    (bits, layer) => (bits & ~union(layer.map(({ deny }) => deny))) | union(layer.map(({ allow }) => allow)),
    base,
  );
}

export const canView = (guild: Guild, room: Room, member: Member): boolean =>
  (permissionsIn(guild, room, member) & Bits.ViewChannel) !== 0n;

export function lacking(guild: Guild, room: Room, member: Member): string[] {
  const held = permissionsIn(guild, room, member);
  return Object.entries(WANTED).flatMap(([name, bit]) => (held & bit ? [] : name));
}

/** The roles and the members that it is open to, but for bots' roles and the server's admins, who can view anything. */
export function viewersOf(guild: Guild, room: Room): { roles: string[]; members: string[] } {
  const roles = guild.roles.filter(
    ({ id, permissions, tags }) =>
      !tags?.bot_id && !(BigInt(permissions) & Bits.Administrator) && canView(guild, room, { roles: [id] }),
  );
  const members = (room.permission_overwrites ?? []).filter(
    ({ id, type, allow }) => type === OverwriteType.Member && id !== guild.owner_id && BigInt(allow) & Bits.ViewChannel,
  );
  return { roles: roles.map(({ id }) => id), members: members.map(({ id }) => id) };
}
