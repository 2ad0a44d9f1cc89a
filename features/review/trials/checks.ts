import { template } from "../../../core/templates.ts";
import { codeSpan, oneLine, paragraphs } from "../../../core/text.ts";
import { quoted } from "../../../workers/agent/quote.ts";
import type { Ran } from "../../runners/index.ts";
import { sourcesAt, unlessPassing } from "../change.ts";
import type { Plan } from "../plan.ts";
import type { Executor } from "../review.ts";
import { impliedChecks } from "./implied.ts";
import { newlyReported } from "./newly.ts";
import { outputOf } from "./sandbox.ts";

/** `report` is for the reviewer, and `notes` are for the summary. */
type Checked = { mayRun: boolean; report?: string; notes: string[] };

type Compared = { command: string; before: Ran; after: Ran };

const NOT_FOUND = 127;
const MAX_LINE_LENGTH = 300;
const INTRODUCTION = template("features/review/trials/checks.md")({});

/** Runs the repository's type checker and linter on the base and on the change, where there is a sandbox. */
export async function runChecks(executor: Executor, plan: Plan): Promise<Checked> {
  const { sandbox } = executor;
  const none = { mayRun: false, notes: [] };
  if (!sandbox || plan.tasks.length === 0) return none;
  const { state, commands } = await executor.once("checks", async () => {
    const state = await sandbox.state();
    return { state, commands: state ? (plan.settings.checks ?? (await checksOf(executor, plan))) : [] };
  });
  if (!state) return none;
  if (state === "ready" && commands.length === 0) return { mayRun: true, notes: [] };

  // The base's come first, as the change's code could leave something behind.
  const trials = [plan.base, plan.head].flatMap((at) => commands.map((command) => ({ at, command })));
  const [probe, ...ran] = await sandbox.run(plan.base, [{ at: plan.base, command: "true" }, ...trials]);
  if (probe?.exitCode !== 0) return none;
  const all = commands.map((command, index) => ({ command, before: ran[index], after: ran[commands.length + index] }));
  return { mayRun: true, ...accountOf(all as Compared[], plan) };
}

async function checksOf({ repository }: Executor, { base, files }: Plan): Promise<string[]> {
  const paths = (await repository.files(base).catch(unlessPassing)) ?? [];
  const changed = files.map(({ path }) => path);
  return impliedChecks(changed, { paths, sources: sourcesAt(repository, base) });
}

function whyNot({ before, after }: Compared): string | undefined {
  if (before.exitCode === NOT_FOUND) return "the sandbox lacks a program for it";
  if (before.exitCode === undefined || after.exitCode === undefined) return "it did not run to its end";
}

function accountOf(all: Compared[], { files, roomTokens, settings }: Plan) {
  const done = all.filter((each) => !whyNot(each));
  // Nobody need hear on every pull request that a guess was wrong.
  const failed = all.filter((each) => whyNot(each) && (settings.checks || each.before.exitCode !== NOT_FOUND));
  const paths = files.map(({ path }) => path);
  const shown = done.map((each) => showNews(each, paths, Math.min(roomTokens / 2, 6000) / done.length));
  return {
    report: done.length > 0 ? paragraphs(INTRODUCTION, ...shown) : undefined,
    notes: [
      ...(done.length > 0
        ? [`Ran ${done.map(({ command }) => named(command)).join(", ")} on this change and its base.`]
        : []),
      ...failed.map((each) => `Could not use ${named(each.command)}: ${whyNot(each)}.`),
    ],
  };
}

const named = (command: string) => codeSpan(oneLine(command, 100));

function showNews({ command, before, after }: Compared, paths: string[], maxLength: number): string {
  const lines = newlyReported(outputOf(before), outputOf(after)).map((line) => line.slice(0, MAX_LINE_LENGTH));
  const ending = `${named(command)} ${after.exitCode === 0 ? "passes" : "fails"}, and ${before.exitCode === 0 ? "passed" : "failed"} on the base.`;
  // A tool that passes may still warn, or only chatter.
  const isNews = lines.some((line) => after.exitCode !== 0 || paths.some((path) => line.includes(path)));
  if (!isNews) return `${ending} It reports nothing new.`;
  let left = maxLength;
  const kept = lines.filter((line) => (left -= line.length + 1) >= 0);
  const more = lines.length - kept.length;
  return `${ending} New${more > 0 ? ` (${more} more lines are left out)` : ""}:\n${quoted(kept.join("\n"))}`;
}
