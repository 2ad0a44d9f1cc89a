import type { Feature } from "../../workers/feature/feature.ts";
import { scheduleCommands } from "./commands.ts";
import { skipFirings } from "./fire.ts";
import { scheduleOperations } from "./operations.ts";
import { heldSchedules } from "./schedules.ts";
import { scheduleTools } from "./tools.ts";
import { scheduleWorker } from "./worker.ts";

export { endSchedule } from "./schedules.ts";

/** Reminders, and work at set times. */
export const schedules = {
  roles: "features/schedules/roles",
  tools: scheduleTools,
  commands: scheduleCommands,
  workers: [scheduleWorker],
  holding: heldSchedules,
  keptFrom: async (db, threadIds) =>
    (await db.schedule.findMany({ where: { threadId: { in: threadIds } } })).map(({ eventId }) => eventId),
  operations: { schedules: scheduleOperations },
  afterRestore: skipFirings,
  cli: { "Work with Heddle:": { schedules: () => import("./cli.ts") } },
} satisfies Feature;
