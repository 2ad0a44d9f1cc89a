import { countFates, type FateCounts, type FindingFate, listFates } from "../../../core/findings/fates.ts";
import { oneLine, paragraphs } from "../../../core/text.ts";
import { DAY_MS, fromNow } from "../../../core/time.ts";
import { withServices } from "./database.ts";
import type { Json } from "./options.ts";
import { report, table } from "./output.ts";

export type FindingsOptions = Json & { days?: number };

const thumbs = ({ thumbsUp, thumbsDown }: FateCounts | FindingFate) => `+${thumbsUp} -${thumbsDown}`;

export const showFindings = (repository: string | undefined, options: FindingsOptions) =>
  withServices(async ({ store: { db } }) => {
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
