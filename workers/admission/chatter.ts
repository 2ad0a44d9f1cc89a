import type { Tx } from "../../core/database/store.ts";
import { machineFaultOf } from "../../core/errors/machine.ts";
import type { Event } from "../../core/events/event.ts";
import { standsAlone } from "../../core/events/parts.ts";
import { traced } from "../../core/logs/log.ts";
import { type Person, personOf } from "../../core/people/accounts.ts";
import { FencedError } from "../../core/queues/leases.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import type { Decision } from "../../policies/admission.ts";
import { decide, logReceipt, prepareReceipt, sceneOf } from "./admit.ts";

/** The receipt of one of these changes no fact of the next Event. */
const IDLE_RULES = ["chatter", "bot"];

type Receipt = { id: string; decision: Decision; commit: (tx: Tx) => Promise<unknown> };

const isPlain = ({ kind, addressed, command, details }: Event) =>
  kind === "message" && !addressed && !command && !details.pasted;

/**
 * Admits the chatter that these Events begin with, on one reading of their Thread and in one commit. Returns how many.
 * Where that fails it admits none, so that they are tried one by one and only the one at fault is held up.
 */
export async function admitChatter(services: Services, lease: Lease, events: Event[]): Promise<number> {
  const end = events.findIndex((event) => !isPlain(event) || !standsAlone(event, events));
  const plain = end < 0 ? events : events.slice(0, end);
  if (plain.length < 2) return 0;
  return admitTogether(services, lease, plain).catch((err: unknown) => {
    if (err instanceof FencedError || machineFaultOf(err) || lease.signal.aborted) throw err;
    services.log.debug({ err, threadId: lease.id }, "Chatter could not be admitted together");
    return 0;
  });
}

async function admitTogether(services: Services, lease: Lease, events: Event[]): Promise<number> {
  const scene = await sceneOf(services, lease.id);
  const people = new Map<string, Promise<Person>>();

  /** None where it is no chatter. */
  async function receiptOf(event: Event) {
    const person = people.get(event.actor) ?? personOf(services.store.db, event.actor);
    people.set(event.actor, person);
    const decided = await decide(scene, event, await person);
    const { decision } = decided;
    if (decision.outcome !== "ignore" || !IDLE_RULES.includes(decision.rule)) return;
    return { id: event.id, decision, commit: await prepareReceipt(decided, [event]) };
  }

  const receipts: Receipt[] = [];
  // Ever more are decided side by side, so their reads travel together and few are decided in vain.
  for (let size = 1; receipts.length < events.length; size *= 4) {
    lease.signal.throwIfAborted();
    const next = events.slice(receipts.length, receipts.length + size);
    const found = await Promise.all(next.map((event) => traced(event.id, () => receiptOf(event))));
    const end = found.indexOf(undefined);
    receipts.push(...found.slice(0, end < 0 ? undefined : end).filter((each) => each !== undefined));
    if (end >= 0) break;
  }
  if (receipts.length === 0) return 0;
  await lease.transaction(async (tx) => {
    for (const { id, commit } of receipts) await traced(id, () => commit(tx));
  });
  lease.progressed();
  for (const { id, decision } of receipts) traced(id, () => logReceipt(scene, decision));
  return receipts.length;
}
