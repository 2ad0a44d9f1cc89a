import { keptIn } from "../../core/audience/audience.ts";
import { react } from "../../core/effects/effects.ts";
import { anId } from "../../core/events/commands.ts";
import { exposureOfAll } from "../../core/events/exposure.ts";
import { codeSpan, oneLine, paragraphs } from "../../core/text.ts";
import { getThread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Admitted, authorityOf } from "../../workers/feature/admitted.ts";
import { type Command, mention, mutedNotice } from "../../workers/feature/command.ts";
import { aNamed, idNamed, type Nameable } from "../../workers/feature/naming.ts";
import { dropPlan, getPlan, listPlans, OPEN_PLANS } from "./plans.ts";
import { onlyHere, planLine, showOpen, taskLine, withNames } from "./show.ts";
import { prepareTask } from "./start.ts";
import { addTask, closeTask, getTask, listTasks, MAX_PER_PLACE, UNFINISHED } from "./tasks.ts";

const titled = ({ title }: { title: string }) => codeSpan(oneLine(title, 100));

const isPlan = (id: string) => id.startsWith("pln_");

async function openTasks({ tx: { db }, thread }: Admitted): Promise<Nameable[]> {
  const tasks = await listTasks(db, { reach: onlyHere(thread.place), states: UNFINISHED, limit: MAX_PER_PLACE });
  return (await withNames(db, tasks)).map((task) => ({ ...task, words: task.title, line: taskLine(task, 200) }));
}

async function openPlans({ tx: { db }, thread }: Admitted): Promise<Nameable[]> {
  const plans = await listPlans(db, { reach: onlyHere(thread.place), states: OPEN_PLANS, limit: MAX_PER_PLACE });
  return plans.map((plan) => ({
    ...plan,
    words: plan.title,
    line: planLine(plan),
    exposure: exposureOfAll(plan.tasks),
  }));
}

const A_TASK_OR_PLAN = [anId("(?:tsk|pln)"), aNamed("task"), aNamed("plan")];

const taskOrPlan = (admitted: Admitted, given: string) =>
  /^plan/i.test(given)
    ? idNamed(admitted, given, { noun: "plan", prefix: "pln_", open: () => openPlans(admitted) })
    : idNamed(admitted, given, { noun: "task", prefix: "tsk_", open: () => openTasks(admitted) });

async function beginPlan({ tx, thread, event }: Admitted, id: string): Promise<void> {
  const plan = await getPlan(tx.db, id, onlyHere(thread.place));
  const data = { state: "going" as const, starter: event.actor, eventId: event.id, threadId: thread.id };
  const { count } = await tx.db.plan.updateMany({ where: { id, state: "waiting" }, data });
  if (count === 0)
    throw new Refusal("conflict", `That plan is ${plan.state === "going" ? "under way" : "closed"} already.`);
  tx.wake("task", id);
}

/** A task is done in the Thread of its plan, or else where it was offered, or else here. */
async function beginTask(admitted: Admitted, id: string): Promise<void> {
  const { services, tx, thread } = admitted;
  const task = await getTask(tx.db, id, onlyHere(thread.place));
  const plan = task.planId ? await getPlan(tx.db, task.planId) : undefined;
  const first = plan?.tasks.find(({ state }) => UNFINISHED.includes(state));
  if (first && first.position < task.position)
    throw new Refusal("conflict", "An earlier task comes first in its plan. Begin or close that one.");
  const own = await getThread(tx.db, plan?.threadId ?? task.threadId ?? thread.id);
  if (own.muted) throw new Refusal("conflict", "I am muted in that task's Thread.");
  const start = task.state === "open" ? await prepareTask(services, tx.db, task, own) : undefined;
  if (!(await start?.(tx, authorityOf(admitted))))
    throw new Refusal("conflict", `That task is ${UNFINISHED.includes(task.state) ? "under way" : "closed"} already.`);
}

export const taskCommands: Record<string, Command> = {
  tasks: {
    help: "{tasks}: the open tasks here. {add task: TITLE}, {begin task 2} and {close task 2} change them",
    async run(admitted) {
      const open = await showOpen(admitted.tx.db, onlyHere(admitted.thread.place));
      const name = mention(admitted);
      if (!open.text) return `There are no open tasks here. \`${name} add task: TITLE\` adds one.`;
      const next = `Name one by its number: \`${name} begin task 1\` or \`${name} close task 1\``;
      return { ...open, text: paragraphs(open.text, next) };
    },
  },

  "add task": {
    follows: [/^:\s*(.*)$/s],
    async run(admitted, title = "") {
      const { services, tx, thread, event } = admitted;
      const { id, actor, url } = event;
      const task = { title: services.redact(title), requester: actor, exposure: [actor], sources: [id], url };
      await addTask(tx, keptIn(thread.place), task);
      return `Added. \`${mention(admitted)} tasks\` lists what is open.`;
    },
  },

  close: {
    follows: A_TASK_OR_PLAN,
    async run(admitted, given = "") {
      const { tx, thread, event } = admitted;
      const id = await taskOrPlan(admitted, given);
      const closed = await (isPlan(id) ? getPlan : getTask)(tx.db, id, onlyHere(thread.place));
      await (isPlan(id) ? dropPlan : closeTask)(tx, id, event.actorName);
      return {
        text: `Closed ${titled(closed)}.`,
        exposure: exposureOfAll("tasks" in closed ? closed.tasks : [closed]),
      };
    },
  },

  begin: {
    follows: A_TASK_OR_PLAN,
    async run(admitted, given = "") {
      if (admitted.muted) return mutedNotice(admitted);
      const id = await taskOrPlan(admitted, given);
      await (isPlan(id) ? beginPlan : beginTask)(admitted, id);
      await react(admitted.tx, admitted.thread, admitted.event);
    },
  },
};
