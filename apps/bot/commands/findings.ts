import type { Command } from "commander";
import { examples, JSON_FLAG, type Json, upTo } from "../../../core/terminal/options.ts";
import { report, table } from "../../../core/terminal/output.ts";
import { oneLine, paragraphs } from "../../../core/text.ts";
import { DAY_MS, fromNow } from "../../../core/time.ts";
import { countFates, type FateCounts, type FindingFate, listFates } from "../../../features/review/findings/fates.ts";
import { withStore } from "./database.ts";

export function register(program: Command): void {
  program
    .command("findings")
    .description("show what became of the findings of reviews")
    .argument("[repository]", "owner/name, to list its latest findings too")
    .option("--days <count>", "only findings of the last so many days", upTo(36_500))
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle findings --days 30", "heddle findings acme/api"))
    .action(show);
}

const thumbs = ({ thumbsUp, thumbsDown }: FateCounts | FindingFate) => `+${thumbsUp} -${thumbsDown}`;

const show = (repository: string | undefined, options: Json & { days?: number }) =>
  withStore(async ({ db }) => {
    const query = { repository, since: options.days ? fromNow(-options.days * DAY_MS) : undefined };
    const counts = await countFates(db, query);
    const findings = repository ? await listFates(db, query) : undefined;
    const text = paragraphs(
      table([
        ["REPOSITORY", "FINDINGS", "FIXED", "DISMISSED", "IGNORED", "OPEN", "THUMBS"],
        ...counts.map((each) => [
          each.repository,
          each.findings,
          each.fixed,
          each.dismissed,
          each.ignored,
          each.open,
          thumbs(each),
        ]),
      ]),
      findings &&
        table([
          ["PULL", "FATE", "THUMBS", "SEVERITY", "WHERE", "FINDING"],
          ...findings.map((each) => [
            `#${each.pull}`,
            each.fate,
            thumbs(each),
            each.severity,
            `${each.path}:${each.line}`,
            oneLine(each.title, 70),
          ]),
        ]),
    );
    report(options, { counts, findings }, counts.length > 0 ? text : "There are no such findings.");
  });
