import { audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";
import { getPlace } from "../../core/places/places.ts";
import { getThread, type Thread, threadName } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { byId, wholeNumber } from "../../workers/feature/input.ts";
import { action, type Call } from "../../workers/feature/operation.ts";
import { threadToPostIn } from "../../workers/operations/homes.ts";
import { sayCommand } from "../../workers/operations/speaking.ts";
import { getPlan } from "./plans.ts";
import { getTask, type Task } from "./tasks.ts";

/** A list that was never set comes from SQL as null. */
const sourcesOf = ({ sources }: { sources: string[] | null }) => sources ?? [];

/** The id of the Thread that each task belongs in, where it has one: its plan's, its offer's or its source's. */
export async function homesOf(db: Db, tasks: Task[]): Promise<Map<string, string>> {
  const [plans, sources] = await Promise.all([
    db.plan.findMany({ where: { id: { in: tasks.flatMap(({ planId }) => planId ?? []) } } }),
    db.event.findMany({
      where: {
        id: { in: tasks.flatMap(sourcesOf) },
        thread: { kind: { notIn: ["branch", "repository"] } },
      },
      select: { id: true, thread: { select: { id: true, placeId: true } } },
    }),
  ]);
  return new Map(
    tasks.flatMap((task) => {
      const source = sources.find(({ id, thread }) => sourcesOf(task).includes(id) && thread?.placeId === task.placeId);
      const home = plans.find(({ id }) => id === task.planId)?.threadId ?? task.threadId ?? source?.thread?.id;
      return home ? [[task.id, home]] : [];
    }),
  );
}

/** A task with no Thread is done at the top of its chat, or on the issue that is named. */
async function threadFor(call: Call, task: Task, issue?: number): Promise<Thread> {
  const { db } = call.services.store;
  const home = (await homesOf(db, [task])).get(task.id);
  if (home) return getThread(db, home);
  return threadToPostIn(call, await getPlace(db, task.placeId), issue);
}

async function begin(call: Call, id: string, thread: Thread): Promise<string> {
  if (thread.muted)
    throw new Refusal("conflict", `Heddle is muted in ${threadName(thread)}. Say \`unmute\` there first.`);
  const { actor } = call.caller;
  await sayCommand(call, thread, `begin ${id}`, ({ db }) =>
    audit(db, { kind: "decision", action: "task", subject: id, outcome: "asked to begin", actor }),
  );
  return `Heddle has been asked, and will answer in ${threadName(thread)}.`;
}

export const beginTask = action(
  { needs: "operator", input: byId.extend({ issue: wholeNumber.optional() }) },
  async (call, { id, issue }) => {
    const task = await getTask(call.services.store.db, id);
    if (task.state !== "open") throw new Refusal("conflict", "That task is under way or closed already.");
    return begin(call, id, await threadFor(call, task, issue));
  },
);

export const beginPlan = action({ needs: "operator", input: byId }, async (call, { id }) => {
  const { db } = call.services.store;
  const plan = await getPlan(db, id);
  if (plan.state !== "waiting") throw new Refusal("conflict", "That plan is under way or closed already.");
  return begin(call, id, await getThread(db, plan.threadId));
});
