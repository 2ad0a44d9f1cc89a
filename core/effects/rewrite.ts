import type { Db } from "../database/client.ts";
import { ownEvent, ownMessageKey } from "../events/event.ts";
import { storeContext } from "../events/intake.ts";
import type { Effect } from "./effect.ts";

/** A description that Heddle has replaced is an edit of the opening post, so that later prompts have the new words. */
export async function noteRewrite(db: Db, { id, threadId, content, exposure }: Effect): Promise<void> {
  if (content.kind !== "edit" || content.text === undefined) return;
  const opening = await db.event.findFirst({ where: { threadId, kind: "opened" } });
  if (!opening) return;
  const edit = ownEvent(opening.channel, { key: ownMessageKey(id), kind: "edit", text: content.text });
  await storeContext(db, threadId, [{ ...edit, subject: opening.key, details: { exposure } }], "own-message");
}
