import type { Db } from "../../core/database/client.ts";
import type { IncomingEvent } from "../../core/events/event.ts";
import { insertEvent } from "../../core/events/intake.ts";

type Notice = Pick<IncomingEvent, "key" | "channel" | "kind" | "text" | "details">;

/** Stores something that Heddle did or found as an Event, and gives its id. Nothing, if it is there already. */
export function noteOwn(db: Db, notice: Notice, threadId?: string): Promise<string | undefined> {
  const actor = { id: `${notice.channel}:heddle`, name: "Heddle", kind: "self" } as const;
  return insertEvent(db, { ...notice, actor, sentAt: new Date() }, threadId, "own-message");
}
