import type { Db } from "../database/client.ts";
import type { Tx } from "../database/store.ts";

/** `speakers` are the actor and the tokens that went with them. `placeId` holds the Places where their work ends. */
type Removed = { actor: string; speakers: string[]; placeId?: { in: string[] }; by: string };

/** Something of a feature's that people hold, and lose when they are removed. */
export type Holding = {
  holders: (tx: Tx) => Promise<string[]>;
  /** Where only an admin can make one: who made those that still work, and how they pass to another maker. */
  makers?: { list: (db: Db) => Promise<string[]>; replace: (db: Db, from: string, to: string) => Promise<unknown> };
  /** Returns the lines that tell admins what ended. */
  end: (tx: Tx, removed: Removed) => Promise<string[]>;
};
