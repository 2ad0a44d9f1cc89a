import type { ChannelHost } from "../../../../core/channels/channel.ts";
import type { Store } from "../../../../core/database/store.ts";
import { createCall } from "./api.ts";
import { Identity } from "./identity.ts";
import { People } from "./people.ts";
import { Places } from "./places.ts";
import { Servers } from "./servers.ts";
import type { Settings } from "./settings.ts";
import { Stored } from "./stored.ts";

export type Connection = ReturnType<typeof createConnection>;

export function createConnection(settings: Settings, host: ChannelHost, { db }: Store) {
  const call = createCall(settings);
  const identity = new Identity(call, host, settings.token);
  const servers = new Servers(call, () => identity.get());
  const people = new People(call, servers, settings.trustedRoles);
  const parts = { settings, host, call, identity, servers, people, stored: new Stored(db) };
  return { ...parts, places: new Places(parts) };
}
