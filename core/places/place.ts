import type { Member } from "../../policies/spaces.ts";
import type { Place, Visibility } from "../database/generated/client.ts";

export type { Place, Visibility };

/** What a Channel needs to find a Place or a Thread again. Nothing else reads it. */
export type Address = Record<string, string | number | boolean | null>;

export type IncomingPlace = {
  /** Starts with the Channel's name, and outlives a rename: `github:1296269`. */
  id: string;
  channel: string;
  /** As people write it: `acme/api`, `#general`. */
  name: string;
  /** No other Place of its Channel can take that name, so a policy may use it. Only the first account of this counts. */
  hasUniqueName?: boolean;
  visibility: Visibility;
  /** Of a DM: the actor whose it is. */
  owner?: string;
  /** Guests or another organisation can read it, so it may feed a space but never reads from one. */
  hasOutsiders?: boolean;
  address: Address;
  /** When this was true at the source. An older account never replaces a newer one. */
  asOf: Date;
};

/** What a policy may call a Place: its id, and `github:acme/api` or `slack:#general`. */
export const namesOf = ({ id, channel, name, hasUniqueName, owner }: Place): string[] =>
  hasUniqueName && !owner ? [`${channel}:${name}`, id] : [id];

export const memberOf = (place: Place): Member => ({
  names: namesOf(place),
  visibility: place.visibility,
  isDirect: place.owner !== null,
});
