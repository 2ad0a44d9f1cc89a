import { InvalidArgumentError } from "commander";
import { z } from "zod";
import type { Change, Replay } from "../../../core/policy/replay.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { readText, withFile } from "../../../core/terminal/files.ts";
import { wholeNumber } from "../../../core/terminal/options.ts";
import { report } from "../../../core/terminal/output.ts";
import { withProgress } from "../../../core/terminal/progress.ts";
import { counted, paragraphs } from "../../../core/text.ts";
import { policyVersions } from "../operations/policy/versions.ts";
import { runOnServices } from "./database.ts";

export function registerTest(policy: Command): void {
  policy
    .command("test")
    .description("check a draft, and show what it would have changed for past Events")
    .argument("<file>", "YAML, or - for standard input")
    .option("--limit <count>", "how many of the latest Events to replay", wholeNumber, 10_000)
    .option("--since <day>", "replay no Event from before this day, in UTC", day)
    .json()
    .examples("heddle policy test policy.yml", "heddle policy test policy.yml --since 2026-03-01")
    .action(async (file: string, options: Json & { limit: number; since?: Date }) => {
      const source = await readText(file);
      const input = { source, limit: Math.min(options.limit, 1_000_000), since: options.since?.toISOString() };
      const result = await withProgress("Replaying past Events…", () =>
        runOnServices((call) => withFile(file, () => policyVersions.replay(call, input))),
      );
      report(options, result, describe(result));
    });
}

function day(given: string): Date {
  if (!z.iso.date().safeParse(given).success) throw new InvalidArgumentError("Write a day, such as 2026-03-01.");
  return new Date(Math.max(Date.parse(given), 0));
}

function describe({ events, changed, trustUnknown, changes }: Replay): string {
  if (events === 0) return "The draft is valid. There are no past Events to replay it on.";
  return paragraphs(
    `The draft is valid. It decides ${changed.toLocaleString("en")} of ${counted(events, "Event")} differently.`,
    ...changes.map(describeChange),
    trustUnknown > 0 &&
      `For ${counted(trustUnknown, "Event")} the author was never looked up, and counts as a stranger.`,
  );
}

const describeChange = ({ count, from, to, examples }: Change) =>
  [
    `${counted(count, "Event")}: ${from.outcome} (rule ${from.rule}) → ${to.outcome} (rule ${to.rule})`,
    ...examples.map(({ id, url, text }) => `    ${url ?? id}  ${text}`),
  ].join("\n");
