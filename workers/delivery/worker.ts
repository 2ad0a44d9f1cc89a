import { setTimeout as sleep } from "node:timers/promises";
import type { Db } from "../../core/database/client.ts";
import { type Draft, draftsIn } from "../../core/effects/drafts.ts";
import type { Effect } from "../../core/effects/effect.ts";
import { isStatus, type Unsettled, unsettledEffects } from "../../core/effects/effects.ts";
import { traced } from "../../core/logs/log.ts";
import { behindIf, sparingly } from "../../core/queues/behind.ts";
import type { Worker } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { getThread } from "../../core/threads/threads.ts";
import { deliver, giveUp } from "./deliver.ts";

/** How often a Thread is read again while an update is on its way. */
const LOOK_EVERY_MS = 40;

/** The Effects that are no answer, and that none may wait for. */
type Update = "status" | "reaction" | "removal";

function updateKindOf(effect: Unsettled): Update | undefined {
  const { kind } = effect.content;
  if (isStatus(effect)) return "status";
  return kind === "reaction" || (kind === "removal" && effect.draftId) ? kind : undefined;
}

/** Sends each Thread's Effects in order. A Thread that must wait holds no worker, and so holds up no other. */
export function deliveryWorker(services: Services): Worker {
  const { db } = services.store;
  return {
    queue: "delivery",
    concurrency: 32,
    hasStrangersLane: true,

    async run(lease) {
      const [thread, first] = await Promise.all([getThread(db, lease.id), unsettledEffects(db, lease.id)]);

      async function send(effect: Unsettled) {
        const draft = await draftOf(db, effect);
        const go = () => traced(effect.eventId, () => deliver({ services, lease, thread, draft }, effect));
        // A status that is no longer true goes as promptly as a reply.
        const isSpare = isStatus(effect) && effect.content.kind !== "removal";
        await behindIf(effect.isBehind, () => (isSpare ? sparingly(go) : go()));
      }

      /** No update is waited for: whatever is due while one is on its way goes beside it, but for more of its kind. */
      async function sendInTurn(effect: Unsettled, known: Unsettled[], busy: Update[] = []): Promise<void> {
        const kind = updateKindOf(effect);
        if (!kind) return send(effect);
        const sending = send(effect);
        const isOver = Promise.allSettled([sending]);
        const isFree = (each: Unsettled) => ![...busy, kind].some((one) => one === updateKindOf(each));
        try {
          for (let effects = known; !lease.signal.aborted; effects = await unsettledEffects(db, thread.id)) {
            const next = nextInLine(effects.filter(isFree));
            if (next?.dueAt && next.dueAt <= new Date()) await sendInTurn(next, effects, [...busy, kind]);
            else if (await Promise.race([isOver, sleep(LOOK_EVERY_MS, false)])) break;
          }
        } finally {
          await isOver;
        }
        await sending;
      }

      for (let effects = first; ; effects = await unsettledEffects(db, thread.id)) {
        lease.signal.throwIfAborted();
        const effect = nextInLine(effects);
        if (!effect?.dueAt || effect.dueAt > new Date()) return effect?.dueAt ?? undefined;
        await sendInTurn(effect, effects);
      }
    },

    async setAside(lease) {
      const effect = nextInLine(await unsettledEffects(db, lease.id));
      if (!effect) return;
      const delivery = { services, lease, thread: await getThread(db, lease.id), draft: await draftOf(db, effect) };
      await giveUp(delivery, effect, effect.state === "pending" ? "failed" : "unknown", "Sending it kept failing.");
    },
  };
}

/** Once its first part has gone, the draft's message is its own. */
async function draftOf(db: Db, { id, threadId, draftId, sent }: Unsettled): Promise<Draft | undefined> {
  if (draftId && sent.length === 0) return (await draftsIn(db, threadId)).find(({ effectId }) => effectId === id);
}

/** The first that is due and has nothing ahead of it, or else the one of those that is due soonest. */
function nextInLine(effects: Unsettled[]): Unsettled | undefined {
  const free = effects.filter((effect, index) => !effects.slice(0, index).some((ahead) => holdsUp(ahead, effect)));
  const due = (effect: Effect) => Math.max(Number(effect.dueAt), now);
  const now = Date.now();
  return free.sort((one, other) => due(one) - due(other))[0];
}

/** What is said keeps its order. No answer waits for a reaction, a status, quiet hours or an unknown fate. */
function holdsUp(ahead: Effect, effect: Effect): boolean {
  if (ahead.slot) return ahead.slot === effect.slot;
  if (ahead.unasked && !effect.unasked) return false;
  return ahead.content.kind !== "reaction" && effect.content.kind !== "reaction" && ahead.state !== "unknown";
}
