import { attempt, type Check, ok, warn } from "../../../../core/health/check.ts";
import { counted } from "../../../../core/text.ts";
import { createCall } from "./api.ts";
import { CONTENT_FIX, fetchSelf, invitationOf, NO_CONTENT } from "./identity.ts";
import { lacking } from "./permissions.ts";
import { type Server, Servers } from "./servers.ts";
import type { Settings } from "./settings.ts";

const MAX_LISTED = 5;
const ROLE_FIX =
  "With Developer Mode on, right-click a role, choose Copy Role ID, and put that in DISCORD_TRUSTED_ROLES.";

/** It never opens the Gateway, of whose sessions a bot may begin only so many. */
export function check(settings: Settings): Promise<Check[]> {
  const call = createCall(settings);
  return attempt("token", async () => {
    const self = await fetchSelf(call);
    const servers = await new Servers(call, async () => self).all();
    const names = servers.map(({ guild, rooms }) => `${guild.name} (${counted(rooms.length, "channel")})`);
    return [
      ok("token", `Signed in as @${self.name}.`),
      self.readsContent ? ok("intent", "The Message Content intent is on.") : warn("intent", NO_CONTENT, CONTENT_FIX),
      servers.length > 0
        ? ok("servers", `It is in ${names.join(", ")}.`)
        : warn("servers", "It is in no server.", `Add it to yours: ${invitationOf(self)}`),
      ...servers.flatMap(checkPermissions),
      checkRoles(settings, servers),
    ];
  });
}

function checkPermissions({ guild, rooms, self }: Server): Check[] {
  const faults = rooms.flatMap((room) => {
    const names = lacking(guild, room, self);
    return names.length > 0 ? `#${room.name} (${names.join(", ")})` : [];
  });
  if (faults.length === 0) return [];
  const more = faults.length > MAX_LISTED ? ` and ${faults.length - MAX_LISTED} more` : "";
  const detail = `In ${guild.name} it lacks permissions in ${faults.slice(0, MAX_LISTED).join(", ")}${more}.`;
  return [warn("permissions", detail, "Give them to its role wherever it should answer.")];
}

function checkRoles({ trustedRoles }: Settings, servers: Server[]): Check {
  if (trustedRoles.length === 0) return ok("roles", "No role is trusted: only admins and paired people are answered.");
  const roles = servers.flatMap(({ guild }) => guild.roles).filter(({ id }) => trustedRoles.includes(id));
  const unknown = trustedRoles.filter((id) => !roles.some((role) => role.id === id));
  return unknown.length > 0
    ? warn("roles", `None of its servers has a role ${unknown.join(" or ")}.`, ROLE_FIX)
    : ok("roles", `It trusts ${roles.map(({ name }) => name).join(", ")}.`);
}
