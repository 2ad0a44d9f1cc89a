import type { Command } from "commander";
import { terminalActor } from "../../../core/people/actors.ts";
import { examples, JSON_FLAG, type Json } from "../../../core/terminal/options.ts";
import { print, report, table } from "../../../core/terminal/output.ts";
import { cancellable, cancelSchedule, liveSchedules, showAction } from "../../../features/schedules/schedules.ts";
import { showMoment } from "../../../features/schedules/timing.ts";
import { withStore } from "./database.ts";

export function register(program: Command): void {
  const schedules = program
    .command("schedules")
    .description("list and cancel everybody's Schedules")
    .addHelpText("after", examples("heddle schedules", "heddle schedules cancel sch_0k3f9x2m7q1ab"));
  schedules
    .command("list", { isDefault: true })
    .description("list the Schedules, soonest first")
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle schedules list --json"))
    .action(list);
  schedules
    .command("cancel")
    .description("cancel a Schedule")
    .argument("<id>")
    .addHelpText("after", examples("heddle schedules cancel sch_0k3f9x2m7q1ab"))
    .action((given: string) =>
      withStore(async (store) => {
        const { id } = await cancellable(store.db, given, [], true);
        await store.transaction((tx) => cancelSchedule(tx, id, terminalActor()));
        print(`${id} is cancelled.`);
      }),
    );
}

const list = (options: Json) =>
  withStore(async ({ db }) => {
    const schedules = await liveSchedules(db);
    const places = await db.place.findMany({ where: { id: { in: schedules.map(({ placeId }) => placeId) } } });
    const shown = schedules.map(({ id, kind, text, cron, timeZone, nextAt, creator, threadId, placeId }) => {
      const place = places.find((each) => each.id === placeId)?.name;
      return { id, kind, text, cron, timeZone, nextAt, creator, threadId, place };
    });
    const rows = shown.map((each) => [
      each.id,
      `${showMoment(each.nextAt, each.timeZone)} ${each.timeZone}`,
      each.cron ?? "once",
      each.creator,
      each.place,
      showAction(each, 40),
    ]);
    const text = table([["ID", "NEXT", "REPEATS", "FOR", "IN", "TO"], ...rows]);
    report(options, shown, rows.length > 0 ? text : "Nothing is scheduled.");
  });
