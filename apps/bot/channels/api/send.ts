import type { Write } from "../../../../core/channels/channel.ts";
import type { Store } from "../../../../core/database/store.ts";
import type { Effect, Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";

/** Sending is giving an Effect the next position in its Thread, which it takes once however often that is tried. */
export function plan(store: Store, { id, threadId, content }: Effect): Write[] {
  if (!["message", "file", "review", "reaction", "removal"].includes(content.kind))
    throw new OutsideError("invalid", "An API Thread is no issue or pull request");

  async function send(): Promise<Sent> {
    if (content.kind === "reaction") return { id };
    await store.transaction(async ({ db }) => {
      // Held to the commit, so that no reader sees a position before the one below it.
      await db.$executeRaw`SELECT FROM "Thread" WHERE id = ${threadId} FOR NO KEY UPDATE`;
      await db.$executeRaw`
        INSERT INTO "ApiDelivery" ("effectId", "threadId", position)
        SELECT ${id}, ${threadId}, coalesce(max(position), 0) + 1 FROM "ApiDelivery" WHERE "threadId" = ${threadId}
        ON CONFLICT ("effectId") DO NOTHING`;
    });
    return { id };
  }
  return [{ recovery: "repeat", send }];
}
