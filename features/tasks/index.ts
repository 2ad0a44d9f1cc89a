import type { Feature } from "../../workers/feature/feature.ts";
import { taskCommands } from "./commands.ts";
import { taskOperations } from "./operations.ts";
import { passTaskOn, settleTask } from "./tasks.ts";
import { taskTools } from "./tools.ts";
import { taskWorker } from "./worker.ts";

export { dropPlan, OPEN_PLANS } from "./plans.ts";
export { ensureTask, finishTasks, openTasks, type Task } from "./tasks.ts";

/** To-dos, and plans whose tasks Sessions carry out in turn. */
export const tasks = {
  roles: "features/tasks/roles",
  tools: taskTools,
  commands: taskCommands,
  workers: [taskWorker],
  onHandOver: passTaskOn,
  onSessionEnd: async (tx, session) => session.parentId ?? settleTask(tx, session),
  operations: { tasks: taskOperations },
} satisfies Feature;
