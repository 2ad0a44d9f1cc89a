import { audit } from "../audit/audit.ts";
import type { Store } from "../database/store.ts";

/** While paused, Events are stored, each status says so, and no other work is claimed, renewed or committed. Says whether this changed it. */
export function setPaused(store: Store, paused: boolean, author: string): Promise<boolean> {
  return store.transaction(async ({ db, wake }) => {
    const { count } = paused
      ? await db.pause.createMany({ data: { author }, skipDuplicates: true })
      : await db.pause.deleteMany();
    if (count === 0) return false;
    const outcome = paused ? "paused" : "resumed";
    await audit(db, { kind: "setting", action: "pause", subject: "everything", outcome, actor: author });
    const asked = await db.read<{ id: string }>`
      SELECT id FROM "Session" WHERE state IN ('running', 'waiting') AND "parentId" IS NULL AND requester IS NOT NULL`;
    for (const { id } of asked) wake("progress", id);
    return true;
  });
}
