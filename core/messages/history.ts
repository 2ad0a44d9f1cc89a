import { OutsideError } from "../errors/outside-error.ts";
import { withActors } from "../events/authors.ts";
import { storeHistory } from "../events/intake.ts";
import { masked } from "../events/pasted.ts";
import { channelOf, type Services } from "../services.ts";
import type { Thread } from "../threads/threads.ts";

/** Fetches what was said before Heddle first saw a Thread. An answer without it beats none, so failing is only logged. */
export async function loadHistory(services: Services, thread: Thread): Promise<void> {
  if (thread.historyLoaded) return;
  try {
    const events = await channelOf(services, thread.place).history?.(thread);
    const safe = events?.map((event) => masked(event, services.redact));
    if (safe) await storeHistory(services.store, thread, await withActors(services.store, safe));
  } catch (err) {
    if (!(err instanceof OutsideError)) throw err;
    services.log.warn({ err, threadId: thread.id }, "Could not load a Thread's earlier messages");
  }
}
