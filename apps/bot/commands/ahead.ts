import type { Command } from "commander";
import { examples, JSON_FLAG, type Json } from "../../../core/terminal/options.ts";
import { report, table } from "../../../core/terminal/output.ts";
import { DAY_MS, fromNow } from "../../../core/time.ts";
import { countAttempts } from "../../../features/workflows/attempts.ts";
import { withStore } from "./database.ts";

export function register(program: Command): void {
  program
    .command("ahead")
    .description("count the fixes that Heddle tried unasked, and those taken up")
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle ahead", "heddle ahead --json"))
    .action((options: Json) =>
      withStore(async ({ db }) => {
        const [last30Days, ever] = [await countAttempts(db, fromNow(-30 * DAY_MS)), await countAttempts(db)];
        const rows = Object.entries({ "last 30 days": last30Days, ever }).map(([period, counts]) => [
          period,
          counts.made,
          counts.offered,
          counts.takenUp,
        ]);
        report(options, { last30Days, ever }, table([["ATTEMPTS", "MADE", "OFFERED", "TAKEN UP"], ...rows]));
      }),
    );
}
