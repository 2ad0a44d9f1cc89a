import type { Reach } from "../../core/audience/audience.ts";
import { apiPlaceId } from "../../core/people/actors.ts";
import type { Visibility } from "../../core/places/places.ts";
import type { Level } from "../../core/rights/levels.ts";

/** Whoever an operation is for, as of this request: a visitor of the console, a token or the terminal. */
export type Caller = {
  actor: string;
  /** With those linked to it. */
  accounts: string[];
  level: Level;
  isAdmin: boolean;
  /** Tells one signed-in browser from another. */
  browser?: string;
  /** A token's, which say what it may call in place of its level. */
  scopes?: readonly string[];
  /** What a viewer may read, and every Place in that. Operators and admins read everything, and have neither. */
  reach?: Reach;
  placeIds?: string[];
};

/** Where the visitor talks to Heddle from the console, the terminal or the API. */
export const ownPlaceIds = ({ accounts }: Pick<Caller, "accounts">): string[] => accounts.map(apiPlaceId);

/** A filter on rows that have a `placeId` alone, such as Threads and findings. */
export const inPlaces = ({ placeIds }: Caller): { placeId?: { in: string[] } } =>
  placeIds ? { placeId: { in: placeIds } } : {};

type KeptFilter = { placeId: { in: string[] }; visibility?: { in: Visibility[] } };

/** A filter on rows that keep their Audience, such as Sessions: what was made for fewer people stays with them. */
export function inAudiences({ reach, placeIds = [] }: Caller): { AND?: { OR: KeptFilter[] } } {
  if (!reach) return {};
  const wide = { placeId: { in: placeIds }, visibility: { in: reach.visibilities } };
  return { AND: { OR: [{ placeId: { in: reach.placeIds } }, wide] } };
}
