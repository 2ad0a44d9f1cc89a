import type { Json } from "../../core/terminal/command.ts";
import { type Command } from "../../core/terminal/command.ts";
import { print, report, table } from "../../core/terminal/output.ts";
import type { Terminal } from "../../workers/feature/terminal.ts";
import { isUndated, showMeetings } from "./meetings.ts";
import { scheduleOperations as operations } from "./operations.ts";
import { showRule } from "./rules.ts";
import { showAction } from "./schedules.ts";
import { showMoment } from "./timing.ts";

export function register(program: Command, { runOnStore }: Terminal): void {
  const schedules = program
    .command("schedules")
    .description("list and cancel everybody's Schedules")
    .examples("heddle schedules", "heddle schedules cancel sch_0k3f9x2m7q1ab");
  schedules
    .command("list", { isDefault: true })
    .description("list the Schedules, soonest first")
    .json()
    .examples("heddle schedules list --json")
    .action(async (options: Json) => {
      const { schedules } = await runOnStore(operations.find);
      const rows = schedules.map((each) => [
        each.id,
        isUndated(each) ? "no meeting yet" : `${showMoment(each.nextAt, each.timeZone)} ${each.timeZone}`,
        each.meetings ? showMeetings(each.meetings) : each.rule ? showRule(each.rule) : (each.cron ?? "once"),
        each.creator,
        each.place,
        showAction(each, 40),
      ]);
      const text = table([["ID", "NEXT", "REPEATS", "FOR", "IN", "TO"], ...rows]);
      report(options, schedules, rows.length > 0 ? text : "Nothing is scheduled.");
    });
  schedules
    .command("cancel")
    .description("cancel a Schedule")
    .argument("<id>")
    .examples("heddle schedules cancel sch_0k3f9x2m7q1ab")
    .action(async (id: string) => print(`${(await runOnStore(operations.cancel, { id })).id} is cancelled.`));
}
