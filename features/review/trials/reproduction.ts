import { z } from "zod";
import type { Journal } from "../../../core/journals/journal.ts";
import { pin } from "../../../core/journals/pins.ts";
import type { Step } from "../../../core/journals/step.ts";
import { template } from "../../../core/templates.ts";
import { codeBlock, paragraphs } from "../../../core/text.ts";
import { quoted } from "../../../workers/agent/quote.ts";
import type { Ran } from "../../runners/index.ts";
import { outputOf } from "./sandbox.ts";

// A model only points at a run. What is shown of it comes from a pin, which no model can write.

export type Reproduction = { command: string; exitCode: number; output: string };

const RUNS = "runs";
const MARK = / ?`?\[reproduced:? *(\d+)\]`?/gi;
/** A line that begins as code's own label does. */
const IMITATION = /^((?:<\w+>|[ \t*_#>(-]){0,20})reproduced\b/gim;
const SHOWN_AT_EACH_END = 1000;

export const tryCommand = {
  name: "try_command",
  doing: "Trying the code",
  description: template("features/review/trials/try-command.md")({}),
  args: z.object({
    command: z
      .string()
      .min(1)
      .max(4000)
      .refine((text) => !text.includes("\0"), "It must hold no NUL."),
  }),
};

const runsIn = (steps: Step[]) =>
  steps.flatMap((step) => (step.kind === "pin" && step.name === RUNS ? (step.value as Reproduction) : []));

/** Puts a run that came to its end on record, and gives what the model is told of it. */
export function noteRun(journal: Journal, command: string, ran: Ran): string {
  const { exitCode } = ran;
  if (exitCode === undefined) return quoted(ran.text);
  const whole = outputOf(ran);
  const gap = whole.length - 2 * SHOWN_AT_EACH_END;
  const ends = [whole.slice(0, SHOWN_AT_EACH_END), `[${gap} characters left out]`, whole.slice(-SHOWN_AT_EACH_END)];
  journal.add(pin(RUNS, { command, exitCode, output: gap > 0 ? ends.join("\n").toWellFormed() : whole }));
  return `Exit code ${exitCode}. This run's mark is [reproduced: ${runsIn(journal.steps).length}].\n${quoted(whole)}`;
}

export const withoutLabel = (text: string): string =>
  text.replace(MARK, "").replace(IMITATION, "$1Said to be reproduced").trim();

/** The run of this journal that a model's words point at, if there is one. */
export const citedIn = (text: string, steps: Step[]): Reproduction | undefined =>
  Array.from(text.matchAll(MARK), ([, number]) => runsIn(steps)[Number(number) - 1]).find(Boolean);

export const showReproduction = ({ command, exitCode, output }: Reproduction): string =>
  paragraphs(
    "**Reproduced** in a sandbox, at the top of the repository:",
    codeBlock(command, "sh"),
    `It exited with ${exitCode}${output ? ", and printed:" : " and printed nothing."}`,
    output && codeBlock(output, "text"),
  );
