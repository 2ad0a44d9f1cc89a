import { audit } from "../audit/audit.ts";
import type { Store } from "../database/store.ts";

/** While paused, Events are stored and no worker claims, renews or commits anything. Says whether this changed it. */
export function setPaused(store: Store, paused: boolean, author: string): Promise<boolean> {
  return store.transaction(async ({ db }) => {
    const { count } = paused
      ? await db.pause.createMany({ data: { author }, skipDuplicates: true })
      : await db.pause.deleteMany();
    if (count === 0) return false;
    const outcome = paused ? "paused" : "resumed";
    await audit(db, { kind: "setting", action: "pause", subject: "everything", outcome, actor: author });
    return true;
  });
}
