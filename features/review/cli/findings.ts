import type { Db } from "../../../core/database/client.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { upTo } from "../../../core/terminal/options.ts";
import { report, table } from "../../../core/terminal/output.ts";
import { oneLine, paragraphs } from "../../../core/text.ts";
import { DAY_MS, fromNow } from "../../../core/time.ts";
import type { Terminal } from "../../../workers/feature/terminal.ts";
import { countFates, type FateCounts, type FindingFate, listFates } from "../findings/fates.ts";

export function register(program: Command, { runOnStore }: Terminal): void {
  program
    .command("findings")
    .description("show what became of the findings of reviews")
    .argument("[repository]", "owner/name, to list its latest findings too")
    .option("--days <count>", "only findings of the last so many days", upTo(36_500))
    .json()
    .examples("heddle findings --days 30", "heddle findings acme/api")
    .action((repository: string | undefined, options: Json & { days?: number }) =>
      runOnStore(({ services }) => show(services.store.db, repository, options)),
    );
}

const thumbs = ({ thumbsUp, thumbsDown }: FateCounts | FindingFate) => `+${thumbsUp} -${thumbsDown}`;

async function show(db: Db, repository: string | undefined, options: Json & { days?: number }): Promise<void> {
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
}
