import { Option } from "commander";
import { type Command } from "../../../core/terminal/command.ts";
import { upTo } from "../../../core/terminal/options.ts";
import type { Terminal } from "../../../workers/feature/terminal.ts";
import type { ReviewOptions } from "./run.ts";

const SEVERITIES = ["high", "medium", "low"];

export function register(program: Command, terminal: Terminal): void {
  program
    .command("review")
    .description("review a branch, staged changes or a pull request")
    .argument("[target]", "a branch, a commit or a pull request's URL (default: the current branch)")
    .option("--base <ref>", "what to compare with (default: origin's default branch, else main or master)")
    .addOption(new Option("--staged", "review what is staged for the next commit").conflicts("base"))
    .addOption(new Option("--format <format>", "how to print it").choices(["text", "json", "sarif"]).default("text"))
    .addOption(new Option("--json", "the same as --format json").conflicts("format"))
    .addOption(
      new Option("--fail-on <severity>", "exit with 1 on a finding this grave")
        .choices([...SEVERITIES, "never"])
        .default("high"),
    )
    .addOption(new Option("--min-severity <severity>", "only count milder findings (default: low)").choices(SEVERITIES))
    .option("--max-findings <count>", "report at most this many (default: 6)", upTo(50))
    .option("--max-parts <count>", "read a large change in at most this many parts (default: 8)", upTo(32))
    .option("--no-run", "run none of the code (default: in a sandbox with no network, if there is one)")
    .addOption(new Option("--install", "install the base's dependencies in that sandbox first").conflicts("run"))
    .option("--model <name>", "in place of HEDDLE_STRONG_MODEL")
    .addHelpText(
      "after",
      `
It takes the model from the environment (not from .env), or else the one chosen
in the console. A private pull request needs GITHUB_TOKEN. It posts nothing, and
exits with 0 (passed), 1 (findings) or 2 (failed, or incomplete).

Examples:
  heddle review
  heddle review --staged
  heddle review https://github.com/acme/api/pull/42
  heddle review --base origin/main --format sarif > review.sarif`,
    )
    .action(async (target: string | undefined, { json, ...options }: ReviewOptions & { json?: boolean }) =>
      (await import("./run.ts")).runReview(terminal, target, json ? { ...options, format: "json" } : options),
    );
}
