import type { Role } from "../policies/role.ts";
import type { Policy } from "../policies/schema.ts";
import type { Channel } from "./channels/channel.ts";
import { type Environment } from "./config/settings.ts";
import type { Db } from "./database/client.ts";
import type { Store, Tx } from "./database/store.ts";
import { OutsideError } from "./errors/outside-error.ts";
import type { Branches } from "./forge/branches.ts";
import type { Log } from "./logs/log.ts";
import type { Models } from "./models/model.ts";
import type { Holding } from "./people/holdings.ts";
import type { Place } from "./places/places.ts";
import type { ToolSource } from "./plugins/tools.ts";
import type { Redact } from "./secrets/redact.ts";

/** A policy, with the settings of the dollar ceilings that an admin wrote in it. */
export type Priced = { policy: Policy; dollarCeilings: string[] };

/** The policy and Roles in force. An edit reaches every process within half a second. */
export type Live = Priced & {
  policyVersion: number;
  roles: ReadonlyMap<string, Role>;
  refresh(): Promise<void>;
  stop(): void;
};

/** The Events behind what a feature keeps for later work in these Threads. `traces` are patterns for ILIKE. */
export type KeptFrom = (db: Db, threadIds: string[], traces: string[]) => Promise<string[]>;

/** What the app hands to workers, to the API and to commands. */
export interface Services {
  store: Store;
  log: Log;
  redact: Redact;
  /** For a text that is still being written. */
  redactSoFar: Redact;
  /** Has these secrets redacted, beside the last few that their owner had before. */
  conceal: (owner: string, secrets: string[]) => void;
  models: Models;
  channels: ReadonlyMap<string, Channel>;
  /** The environment over what the console has stored, as it is now. */
  env: Readonly<Environment>;
  /** Those named in the settings. */
  admins: readonly string[];
  /** The actor for an account as people type it. Refuses one that no Channel could have. */
  parseActor(this: void, given: string): string;
  /** Where others reach the console. */
  publicUrl?: string;
  /** How long work goes on before it shows a status. */
  statusAfterMs: number;
  /** Whether people can show on a page which account of the forge is theirs. */
  canSignIn(): boolean;
  /** What people call a Channel. */
  titleOf(channel: string): string;
  live: Live;
  /** Every tool that a policy or a Role may name. */
  toolNames: string[];
  /** Plugins and MCP servers. */
  toolSources: ToolSource[];
  /** The text of each Role that comes with Heddle, by its name. */
  builtInRoles: ReadonlyMap<string, string>;
  /** Asked for when rights change, so that a command loads the features only then. */
  holdings: () => Promise<Holding[]>;
  keptFrom: KeptFrom[];
}

/** Enough to give an account something, for a command that opens no more. */
export type Registry = Pick<Services, "store" | "parseActor" | "holdings">;

/** For reading inside a transaction: a second connection, asked for while it holds one, could wait on itself. */
export const within = (services: Services, { db }: Tx): Services => ({ ...services, store: { ...services.store, db } });

/** A DM's owner, or those whom each of a Place's messages names. Nobody, where its Channel decides who reads it. */
export const namedReaders = ({ channels }: Pick<Services, "channels">, place: Place): string[] =>
  place.owner ? [place.owner] : (channels.get(place.channel)?.readersOf?.(place) ?? []);

export function channelOf({ channels }: Services, { channel: name }: Pick<Place, "channel">): Channel {
  const channel = channels.get(name);
  if (!channel) throw new OutsideError("unreachable", `The ${name} Channel is off`);
  return channel;
}

/** The names of the Channels that have repositories. */
export const forgeNames = ({ channels }: Services): string[] =>
  [...channels.values()].filter(({ forge }) => forge).map(({ name }) => name);

export function branchesOf(services: Services, place: Place): Branches {
  const branches = channelOf(services, place).branches?.(place);
  if (!branches) throw new OutsideError("invalid", `${place.name} is not a repository.`);
  return branches;
}
