import { type Command, InvalidArgumentError, Option } from "commander";
import { examples, JSON_FLAG } from "./options.ts";
import type { FindingsOptions } from "./review-findings.ts";
import type { ReviewOptions } from "./review-run.ts";

const SEVERITIES = ["high", "medium", "low"];

const upTo = (most: number) => (text: string) => {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
};

export function register(program: Command): void {
  program
    .command("review")
    .description("review a branch, staged changes or a pull request, with no server")
    .argument("[target]", "a branch, a commit or a pull request's URL (default: the current branch)")
    .option("--base <ref>", "what to compare with (default: origin's default branch, else main or master)")
    .addOption(new Option("--staged", "review what is staged for the next commit").conflicts("base"))
    .addOption(new Option("--format <format>", "how to print it").choices(["text", "json", "sarif"]).default("text"))
    .addOption(
      new Option("--fail-on <severity>", "exit with 1 on a finding this grave")
        .choices([...SEVERITIES, "never"])
        .default("high"),
    )
    .addOption(
      new Option("--min-severity <severity>", "leave out milder findings (default: medium)").choices(SEVERITIES),
    )
    .option("--max-findings <count>", "report at most this many (default: 10)", upTo(50))
    .option("--max-parts <count>", "read a large change in at most this many parts (default: 8)", upTo(32))
    .option("--model <name>", "in place of HEDDLE_STRONG_MODEL")
    .addHelpText(
      "after",
      `
It needs OPENAI_API_KEY or OPENAI_BASE_URL, and a model's name. A private pull request needs GITHUB_TOKEN too.
It posts nothing, and exits with 0 (passed), 1 (findings) or 2 (failed, or incomplete).

Examples:
  heddle review
  heddle review --staged
  heddle review https://github.com/acme/api/pull/42
  heddle review --base origin/main --format sarif > review.sarif`,
    )
    .action(async (target: string | undefined, options: ReviewOptions) =>
      (await import("./review-run.ts")).runReview(target, options),
    );

  program
    .command("findings")
    .description("show what became of the findings of reviews")
    .argument("[repository]", "owner/name, to list its latest findings too")
    .option("--days <count>", "only findings of the last so many days", upTo(36_500))
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle findings --days 30", "heddle findings acme/api"))
    .action(async (repository: string | undefined, options: FindingsOptions) =>
      (await import("./review-findings.ts")).showFindings(repository, options),
    );
}
