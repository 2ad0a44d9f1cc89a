import { cancellable, cancelSchedule, listSchedulesIn } from "../../core/schedules/schedules.ts";
import type { Handler } from "../commands/command.ts";

export const scheduleCommands = {
  schedules: ({ tx, thread }) => listSchedulesIn(tx.db, thread.place),

  async cancel({ tx, event, person, trust }, given = "") {
    const { id } = await cancellable(tx.db, given, person.accounts, trust === "admin");
    await cancelSchedule(tx, id, event.actor);
    return `Cancelled \`${id}\`.`;
  },
} satisfies Record<string, Handler>;
