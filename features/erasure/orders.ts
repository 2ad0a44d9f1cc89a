import type { Db } from "../../core/database/client.ts";
import type { Erasure } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { createId } from "../../core/ids.ts";

export type { Erasure };

export type Order = Pick<Erasure, "kind"> &
  Partial<Pick<Erasure, "texts" | "markers" | "eventIds" | "askedIn" | "turnId" | "since">>;

/** Has words erased wherever they were copied. It is stored with what decides on it, so no crash leaves it half done. */
export async function orderErasure({ db, wake }: Tx, order: Order): Promise<string> {
  const id = createId("erasure");
  await db.erasure.createMany({ data: { id, ...order } });
  wake("erasure", id);
  return id;
}

/** A review thread has its pull request's title. */
export async function eraseTitle(db: Db, id: string, title: string): Promise<void> {
  await db.$executeRaw`
    UPDATE "Thread" SET title = ${title},
      "erasedTitle" = CASE WHEN title LIKE '%[erased]%' THEN coalesce("erasedTitle", '') ELSE md5(title) END
    WHERE "placeId" = (SELECT "placeId" FROM "Thread" WHERE id = ${id}) AND ${id} IN (id, "parentId")`;
}
