import { setTimeout as sleep } from "node:timers/promises";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Event } from "../../core/events/event.ts";
import { ADMISSION_BATCH, hasEventsAhead, toEvent, unadmittedEvents } from "../../core/events/events.ts";
import { asOne, earlierPart, joinAlbums, partsOf } from "../../core/events/parts.ts";
import { maskSeams, storeMasked } from "../../core/events/seams.ts";
import { idsOf } from "../../core/ids.ts";
import { traced } from "../../core/logs/log.ts";
import { behindIf } from "../../core/queues/behind.ts";
import type { Lease, Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { getThread } from "../../core/threads/threads.ts";
import { backoffMs, DAY_MS, fromNow, soonest } from "../../core/time.ts";
import { OWN_FAULT, tellOfFailure } from "../agent/failure.ts";
import type { Failure } from "../agent/moves.ts";
import { rewind, servesOthers } from "../router/rewind.ts";
import { admitEvent } from "./admit.ts";
import { admitChatter } from "./chatter.ts";

const LOOK_AHEAD_MS = 100;
/** Ample for the last parts of a message to be admitted, which itself wakes the Router. */
const ADMISSION_MS = 2000;

/** Gives each of a Thread's Events its receipt, with no model. Each actor's Events keep their order. */
export function admissionWorker(services: Services): Worker {
  const { db } = services.store;
  return {
    queue: "admission",
    concurrency: 16,
    hasStrangersLane: true,

    async run(lease) {
      const events = await unadmittedEvents(db, lease.id);
      const isFull = events.length === ADMISSION_BATCH;
      const ahead = events.filter(({ isAhead }) => isAhead);
      const again = await admitAll(services, lease, ahead);
      // The rest go back, to wait in the strangers' lane.
      if (ahead.length > 0 && !again) return isFull || ahead.length < events.length ? new Date() : undefined;
      const behind = events.filter(({ isAhead }) => !isAhead);
      const later = behind.length > 0 ? await admitUntilOvertaken(services, lease, behind, ahead) : undefined;
      return soonest([again, later]) ?? (isFull ? new Date() : undefined);
    },

    async setAside(lease) {
      const [event] = await unadmittedEvents(db, lease.id);
      if (event) await giveUp(services, lease, event, OWN_FAULT);
    },
  };
}

/** Returns when to try again, if any has to wait. */
async function admitAll(services: Services, lease: Lease, events: Event[]): Promise<Date | undefined> {
  const waiting = new Map<string, Date>();
  const seen = new Set<Event>();
  const admitted = await admitChatter(services, lease, events);
  for (const event of events.slice(admitted)) {
    lease.signal.throwIfAborted();
    if (seen.has(event) || waiting.has(event.actor)) continue;
    const { parts, wholeAt } = partsOf(event, events);
    for (const part of parts) seen.add(part);
    const again = await traced(event.id, () => admitWhole(services, lease, parts, wholeAt));
    if (again) waiting.set(event.actor, again);
    else lease.progressed();
  }
  return soonest([...waiting.values()]);
}

/**
 * Stops as soon as someone else's Event comes, even in the midst of asking a Channel about a stranger.
 * The next claim fences what is left running.
 */
async function admitUntilOvertaken(services: Services, lease: Lease, events: Event[], known: Event[]) {
  const ended = new AbortController();
  const signal = AbortSignal.any([lease.signal, ended.signal]);

  async function overtaken(): Promise<Date> {
    do await sleep(LOOK_AHEAD_MS, undefined, { signal });
    while (!(await hasEventsAhead(services.store.db, lease.id, known)));
    return new Date();
  }

  const admitting = behindIf(true, () => admitAll(services, { ...lease, signal }, events));
  return Promise.race([admitting, overtaken()]).finally(() => ended.abort());
}

/** A message that may go on waits for the rest of its parts, and so does the answer to a part that went ahead. */
async function admitWhole(services: Services, lease: Lease, heard: Event[], wholeAt?: Date): Promise<Date | undefined> {
  const { db } = services.store;
  const sent = maskSeams(heard, services.redact);
  const changed = sent.filter((part) => !heard.includes(part));
  if (changed.length > 0) await lease.transaction((tx) => storeMasked(tx.db, changed));
  const earlier = await earlierPart(db, sent[0] as Event);
  if (earlier && !(await servesOthers(db, lease.id, earlier.actor))) {
    const at = new Date(Math.max(Number(wholeAt ?? 0), Date.now()) + ADMISSION_MS);
    await lease.transaction((tx) => rewind(tx, services, lease.id, [earlier.id], at));
  }
  if (wholeAt && wholeAt > new Date()) return wholeAt;

  const hasAlbum = sent.some(({ details }) => details.album);
  const parts = hasAlbum ? await lease.transaction((tx) => joinAlbums(tx.db, sent)) : sent;
  const again = await tryToAdmit(services, lease, asOne(parts, earlier), parts);
  if (again || parts.length === 1) return again;
  // Of what is not to be handled, each part gets a receipt of its own.
  const left = await db.event.findMany({ where: { id: { in: idsOf(parts) }, outcome: null }, orderBy: { seq: "asc" } });
  for (const part of left.map(toEvent)) {
    const later = await tryToAdmit(services, lease, part, [part]);
    if (later) return later;
  }
}

/** Returns when to try again: a Channel that is down is no reason to drop what someone asked. */
async function tryToAdmit(services: Services, lease: Lease, event: Event, parts: Event[]): Promise<Date | undefined> {
  try {
    await admitEvent(services, lease, event, parts);
  } catch (err) {
    if (!(err instanceof OutsideError)) throw err;
    const waitedMs = Date.now() - event.receivedAt.getTime();
    services.log.warn({ err }, "Admission could not ask the Channel");
    // No count of attempts is kept, so each wait grows with the time waited so far.
    const attempts = Math.log2(2 + waitedMs / 1000);
    if (err.isPassing && waitedMs < DAY_MS) return fromNow(err.retryAfterMs ?? backoffMs(attempts));
    const reason = "I could not look up what I need to take it on";
    await giveUp(services, lease, event, { reason, evidence: err.message });
  }
}

async function giveUp({ store, log }: Services, lease: Lease, event: Event, failure: Failure): Promise<void> {
  const requester = event.addressed && event.actorKind === "person" ? event.actor : null;
  const origin = { thread: await getThread(store.db, lease.id), eventId: event.id, requester };
  await lease.transaction(async (tx) => {
    await tx.db.event.update({ where: { id: event.id }, data: { outcome: "ignore", rule: "failed" } });
    await tellOfFailure(tx, log, origin, failure);
  });
}
