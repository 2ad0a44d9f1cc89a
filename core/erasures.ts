import type { Erasure } from "./database/generated/client.ts";
import type { Tx } from "./database/store.ts";
import { createId } from "./ids.ts";

export type { Erasure };

/** For whoever asked, in Heddle's own words and not a model's. */
export const BEYOND_REACH = "What the chat service or GitHub still shows is beyond my reach, and so are older backups.";

export type Order = Pick<Erasure, "kind"> &
  Partial<Pick<Erasure, "texts" | "markers" | "eventIds" | "askedIn" | "turnId" | "since">>;

/** Has words erased wherever they were copied. It is stored with what decides on it, so no crash leaves it half done. */
export async function orderErasure({ db, wake }: Tx, order: Order): Promise<string> {
  const id = createId("erasure");
  await db.erasure.createMany({ data: { id, ...order } });
  wake("erasure", id);
  return id;
}

export const ERASED = "[erased]";
