import { keptIn } from "../../core/audience/audience.ts";
import { react } from "../../core/effects/effects.ts";
import { anId } from "../../core/events/commands.ts";
import { getThread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Admitted, authorityOf } from "../../workers/feature/admitted.ts";
import { type Command, mention, mutedNotice } from "../../workers/feature/command.ts";
import { dropPlan, getPlan } from "./plans.ts";
import { onlyHere, showOpen } from "./show.ts";
import { prepareTask } from "./start.ts";
import { addTask, closeTask, getTask, UNFINISHED } from "./tasks.ts";

const isPlan = (id: string) => id.startsWith("pln_");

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
    throw new Refusal("conflict", `\`${first.id}\` comes first in its plan. Begin or close that one.`);
  const own = await getThread(tx.db, plan?.threadId ?? task.threadId ?? thread.id);
  if (own.muted) throw new Refusal("conflict", "I am muted in that task's Thread.");
  const start = task.state === "open" ? await prepareTask(services, tx.db, task, own) : undefined;
  if (!(await start?.(tx, authorityOf(admitted))))
    throw new Refusal("conflict", `That task is ${UNFINISHED.includes(task.state) ? "under way" : "closed"} already.`);
}

export const taskCommands: Record<string, Command> = {
  tasks: {
    help: "{tasks}: the open tasks here. {add task: TITLE}, {begin ID} and {close ID} change them",
    async run(admitted) {
      const open = await showOpen(admitted.tx.db, onlyHere(admitted.thread.place));
      return open.text ? open : `There are no open tasks here. \`${mention(admitted)} add task: TITLE\` adds one.`;
    },
  },

  "add task": {
    follows: [/^:\s*(.*)$/s],
    async run({ services, tx, thread, event }, title = "") {
      const { id, actor, url } = event;
      const task = { title: services.redact(title), requester: actor, exposure: [actor], sources: [id], url };
      return `Added \`${(await addTask(tx, keptIn(thread.place), task)).id}\`.`;
    },
  },

  close: {
    follows: [anId("(?:tsk|pln)")],
    async run({ tx, thread, event }, given = "") {
      const id = given.toLowerCase();
      await (isPlan(id) ? getPlan : getTask)(tx.db, id, onlyHere(thread.place));
      await (isPlan(id) ? dropPlan : closeTask)(tx, id, event.actorName);
      return `Closed \`${id}\`.`;
    },
  },

  begin: {
    follows: [anId("(?:tsk|pln)")],
    async run(admitted, given = "") {
      if (admitted.muted) return mutedNotice(admitted);
      const id = given.toLowerCase();
      await (isPlan(id) ? beginPlan : beginTask)(admitted, id);
      await react(admitted.tx, admitted.thread, admitted.event);
    },
  },
};
