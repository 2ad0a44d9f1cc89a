import { isDeepStrictEqual } from "node:util";
import { raiseAlert } from "../../core/alerts/alerts.ts";
import { OutsideError } from "../../core/channels/outside-error.ts";
import type { Event } from "../../core/events/event.ts";
import { ADMISSION_BATCH, unadmittedEvents } from "../../core/events/events.ts";
import { traced } from "../../core/logs/log.ts";
import { trustOf } from "../../core/people/trust.ts";
import type { Lease, Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { subscribersOf } from "../../core/sessions/sessions.ts";
import { loadHistory } from "../../core/threads/history.ts";
import { getThread } from "../../core/threads/threads.ts";
import { backoffMs, fromNow } from "../../core/time.ts";
import { admit } from "../../policies/admission.ts";
import { dispatch } from "./dispatch.ts";
import { gatherFacts } from "./facts.ts";

/** Gives each of a Thread's Events its receipt, in order, with no model. */
export function admissionWorker(services: Services): Worker {
  const { store, log } = services;
  return {
    queue: "admission",
    concurrency: 16,

    async run(lease) {
      const events = await unadmittedEvents(store.db, lease.id);
      for (const event of events) {
        try {
          await traced(event.id, () => admitEvent(services, lease, event));
        } catch (err) {
          if (!(err instanceof OutsideError)) throw err;
          // Not knowing whether someone is trusted is no reason to drop what they asked.
          traced(event.id, () => log.warn({ err }, "Admission waits for the Channel"));
          const waitedMs = Date.now() - event.receivedAt.getTime();
          return fromNow(err.retryAfterMs ?? backoffMs(Math.log2(2 + waitedMs / 1000)));
        }
      }
      return events.length === ADMISSION_BATCH ? new Date() : undefined;
    },

    async setAside(lease) {
      const [event] = await unadmittedEvents(store.db, lease.id);
      if (!event) return;
      await lease.transaction(async ({ db }) => {
        await db.event.update({ where: { id: event.id }, data: { outcome: "ignore", rule: "failed" } });
        const evidence = `See the log lines with the trace ${event.id}.`;
        await raiseAlert(db, log, { key: `admission:${lease.id}`, title: "An Event could not be admitted", evidence });
      });
    },
  };
}

async function admitEvent(services: Services, lease: Lease, event: Event): Promise<void> {
  const { store, policy, log } = services;
  const thread = await getThread(store.db, lease.id);
  // Only its first comment tells whether a review thread is one of Heddle's findings.
  if (thread.kind === "review_thread" && !thread.requester) await loadHistory(services, thread);
  const subscribers = await subscribersOf(store.db, thread);
  const facts = await gatherFacts(store.db, thread, event, subscribers);

  // Chatter comes to the same end whoever wrote it, and so costs no call to the Channel.
  const ifStranger = admit(policy, facts, "stranger");
  if (ifStranger.outcome !== "ignore" || !isDeepStrictEqual(ifStranger, admit(policy, facts, "admin"))) {
    facts.trust = facts.isBot ? "stranger" : await trustOf(services, event.actor, thread.place);
  }
  const trust = facts.trust ?? "stranger";
  const decision = admit(policy, facts, trust);

  await lease.transaction(async (tx) => {
    const { outcome, rule } = decision;
    await tx.db.event.updateMany({ where: { id: event.id }, data: { outcome, rule, facts } });
    await dispatch({ services, tx, thread, event, trust, subscribers }, decision);
  });
  log[decision.outcome === "ignore" ? "debug" : "info"]({ threadId: thread.id, ...decision }, "Admitted an Event");
}
