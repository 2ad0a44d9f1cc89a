import { hasWidened } from "../../core/audience/audience.ts";
import type { Tx } from "../../core/database/store.ts";
import { type Origin, say, showInPlace } from "../../core/effects/effects.ts";
import { exposureOfAll } from "../../core/events/exposure.ts";
import { idsOf } from "../../core/ids.ts";
import type { Lease, Worker } from "../../core/queues/worker.ts";
import { trustOf } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { getThread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { getPlan, type Plan } from "./plans.ts";
import { assigneeOf, showPlan, withNames } from "./show.ts";
import { prepareTask } from "./start.ts";
import { type Task, UNFINISHED } from "./tasks.ts";

type Step = (tx: Tx) => Promise<unknown>;

/** Starts or offers whatever is ready, of a plan or of a task that has none. It calls no model. */
export function taskWorker(services: Services): Worker {
  return {
    queue: "task",
    concurrency: 4,
    async run(lease) {
      await (lease.id.startsWith("pln_") ? advancePlan : offerAlone)(services, lease);
    },
  };
}

async function offerAlone({ store: { db } }: Services, lease: Lease): Promise<void> {
  const task = await db.task.findUnique({ where: { id: lease.id } });
  if (!task?.threadId || !task.eventId) return;
  const thread = await getThread(db, task.threadId);
  const origin = { thread, eventId: task.eventId, requester: task.requester, exposure: task.exposure };
  if (!thread.muted && !hasWidened(task, thread.place)) await lease.transaction((tx) => offer(tx, origin, task));
}

async function offer(tx: Tx, origin: Origin, task: Task, why?: string): Promise<void> {
  const { id, title } = task;
  const where = { id, state: "open" as const, offeredAt: null };
  if ((await tx.db.task.updateMany({ where, data: { offeredAt: new Date() } })).count === 0) return;
  const doer = assigneeOf(task);
  const owner = (await withNames(tx.db, [task]))[0]?.owner ?? "a person";
  const text = doer ? `Ready: **${title}** (${doer}). Shall I begin?` : `Next, for ${owner}: **${title}**`;
  const button = doer
    ? { label: "Begin", command: `begin ${id}`, words: "begin task" }
    : { label: "Done", command: `close ${id}`, words: "close task" };
  await say(tx, origin, { kind: "message", text: paragraphs(text, why), buttons: [{ ...button, style: "primary" }] });
}

async function advancePlan(services: Services, lease: Lease): Promise<void> {
  const { db } = services.store;
  const plan = await getPlan(db, lease.id);
  const { id, eventId, starter, requester } = plan;
  const thread = await getThread(db, plan.threadId);
  const going = { id, state: "going" as const };
  if (thread.muted || hasWidened(plan, thread.place)) {
    await lease.transaction((tx) => tx.db.plan.updateMany({ where: going, data: { state: "waiting" } }));
    return;
  }
  const origin = { thread, eventId, requester: starter ?? requester, exposure: exposureOfAll(plan.tasks) };
  const next = plan.tasks.find(({ state }) => UNFINISHED.includes(state));
  const isReady = plan.state === "going" && next?.state === "open" && !next.offeredAt;
  const step = isReady ? await stepFor(services, origin, plan, next) : undefined;

  await lease.transaction(async (tx) => {
    // The row is held, so that a plan which is being dropped starts nothing more.
    const isGoing = (await tx.db.plan.updateMany({ where: going, data: { state: next ? "going" : "done" } })).count > 0;
    if (isGoing) await step?.(tx);
    const now = await getPlan(tx.db, id);
    const buttons =
      now.state === "waiting" ? [{ label: "Begin", command: `begin ${id}`, words: "begin plan" }] : undefined;
    const text = await showPlan(tx.db, now);
    await showInPlace(tx, origin, `plan:${id}`, { kind: "message", text, buttons, listed: idsOf(now.tasks) });
  });
}

/** A task starts by itself with the rights that the plan's starter has at that moment. */
async function stepFor(services: Services, origin: Origin, plan: Plan, task: Task): Promise<Step> {
  const { starter, autonomy, eventId } = plan;
  const offering = (why?: string) => (tx: Tx) => offer(tx, origin, task, why);
  if (!starter || autonomy !== "start" || !assigneeOf(task)) return offering();
  if (task.isCheckpoint) return offering("This is a checkpoint of its plan.");
  const trust = await trustOf(services, starter, origin.thread.place);
  if (trust === "stranger") return offering("Whoever set its plan going is no longer trusted here.");
  try {
    const start = await prepareTask(services, services.store.db, task, origin.thread);
    return (tx) => start(tx, { eventId, requester: starter, trust });
  } catch (error) {
    if (error instanceof Refusal) return offering(`It could not start by itself. ${error.message}`);
    throw error;
  }
}
