import { anId } from "../../core/events/commands.ts";
import type { Command } from "../../workers/feature/command.ts";
import { cancellable, cancelSchedule, listSchedulesIn, showCancelled } from "./schedules.ts";

export const scheduleCommands: Record<string, Command> = {
  schedules: {
    help: {
      repository: "{schedules}: what is scheduled here",
      chat: "{schedules}: what is scheduled here. Ask for a reminder in your own words",
    },
    run: ({ tx, thread }) => listSchedulesIn(tx.db, thread.place),
  },

  cancel: {
    follows: [anId("sch")],
    async run({ tx, event, person, trust }, given = "") {
      const schedule = await cancellable(tx.db, given, person.accounts, trust === "admin");
      await cancelSchedule(tx, schedule.id, event.actor);
      return showCancelled(schedule);
    },
  },
};
