import { OutsideError } from "../errors/outside-error.ts";
import { withActors } from "../events/authors.ts";
import { receive, storeHistory } from "../events/intake.ts";
import { masked } from "../events/pasted.ts";
import { type Place } from "../places/places.ts";
import { channelOf, type Services } from "../services.ts";
import type { Thread } from "../threads/threads.ts";
import { type Span } from "../time.ts";

/** Fetches what was said in a chat in a span of time, as context. Says what may be missing, if anything. */
export async function loadSpan(services: Services, place: Place, span: Span): Promise<string | undefined> {
  const { store, log, redact } = services;
  const channel = services.channels.get(place.channel);
  if (!channel?.readBack || !place.joined)
    return channel?.isInternal
      ? undefined
      : "This chat's service gives Heddle no history, so this is only what Heddle heard while it was there.";
  const batches = channel.readBack(
    place,
    span,
    async (key, messages) => (await store.db.event.count({ where: { thread: { key }, kind: "message" } })) >= messages,
  );
  try {
    for (;;) {
      const { done, value } = await batches.next();
      if (done) return value;
      const safe = value.map((event) => masked(event, redact));
      await receive(store, log, await withActors(store, safe), { ignoredAs: "history" });
    }
  } catch (err) {
    if (!(err instanceof OutsideError)) throw err;
    return `What Heddle did not hear itself may be missing, as the chat's history could not be read: ${err.message}`;
  }
}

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
