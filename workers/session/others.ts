import type { Tx } from "../../core/database/store.ts";
import type { SessionContext } from "../tools/context.ts";

/** Takes a Session's end to the other Threads that asked to hear of it. `text` is its report, or why it failed. */
export async function tellOthers(
  _tx: Tx,
  _context: SessionContext,
  _end: { failed: boolean; text?: string },
): Promise<void> {}
