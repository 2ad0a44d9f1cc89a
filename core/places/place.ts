import type { Place, Visibility } from "../database/generated/client.ts";

export type { Place, Visibility };

/** What a Channel needs to find a Place or a Thread again. Nothing else reads it. */
export type Address = Record<string, string | number | boolean | null>;

export type IncomingPlace = {
  /** Starts with the Channel's name, and outlives a rename: `github:1296269`. */
  id: string;
  channel: string;
  /** As people write it: `acme/api`. */
  name: string;
  visibility: Visibility;
  address: Address;
  /** When this was true at the source. An older account never replaces a newer one. */
  asOf: Date;
};
