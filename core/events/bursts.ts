import type { Store } from "../database/store.ts";
import type { Log } from "../logs/log.ts";
import { fromNow, SECOND_MS } from "../time.ts";
import { withActors, withStrangersBehind } from "./authors.ts";
import { batched } from "./batch.ts";
import type { IncomingEvent } from "./event.ts";
import { type OnStored, receive } from "./intake.ts";

/** So many Events in one commit are a burst, which lasts until there has been no such commit for a moment. */
const BURST = 8;
const CALM_MS = 250;
const MAX_PUT_OFF_MS = 10 * SECOND_MS;

type Intake = (events: IncomingEvent[]) => Promise<void>;

/** Outsiders' Events have a line of their own, so that their burst puts off nobody else's. */
export function createIntake(store: Store, log: Log, onStored?: OnStored): Intake {
  const [outsiders, others] = [createLine(store, log, onStored), createLine(store, log, onStored)];
  return (events) => (events.every(({ actor }) => actor.isOutsider) ? outsiders : others)(events);
}

/**
 * A service waits only seconds for its answer, so in a burst storing comes first: Events share commits,
 * and the admission of those that do not address Heddle waits for the burst's end.
 */
function createLine(store: Store, log: Log, onStored?: OnStored): Intake {
  const putOff = new Set<string>();
  let burstEndsAt = 0;

  const calm = setTimeout(() => {
    const threadIds = [...putOff];
    putOff.clear();
    if (threadIds.length === 0) return;
    store
      .transaction(async ({ wake }) => {
        for (const id of threadIds) wake("admission", id);
      })
      .catch((err: unknown) => log.debug({ err }, "The chatter of a burst waits until it is due"));
  }, CALM_MS).unref();

  return batched(async (events) => {
    if (events.length >= BURST) burstEndsAt = Date.now() + CALM_MS;
    const chatterAt = Date.now() < burstEndsAt ? fromNow(MAX_PUT_OFF_MS) : undefined;
    const stored = await watched(store, async () => {
      const known = await withStrangersBehind(store.db, await withActors(store, events));
      return receive(store, log, known, { onStored, chatterAt });
    });
    if (!chatterAt) return;
    for (const { threadId } of stored) if (threadId) putOff.add(threadId);
    calm.refresh();
  });
}

/** A server that keeps failing to store Events is not ready, though it may have no work that waits. */
async function watched<Result>({ troubles }: Store, work: () => Promise<Result>): Promise<Result> {
  try {
    const result = await work();
    troubles.letGo("intake", "");
    return result;
  } catch (error) {
    const fault = troubles.note(error);
    if (fault) troubles.hold("intake", "", fault);
    throw error;
  }
}
