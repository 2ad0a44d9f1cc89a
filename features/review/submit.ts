import type { Journal } from "../../core/journals/journal.ts";
import type { Step } from "../../core/journals/step.ts";
import type { Ending } from "../../workers/agent/loop.ts";
import type { Failure } from "../../workers/agent/moves.ts";
import { parseArguments } from "../../workers/agent/run-tool.ts";
import { type Tool, ToolError, type ToolResult } from "../../workers/agent/tool.ts";
import { free } from "../../workers/feature/session-tool.ts";
import { scopeOf } from "../../workers/tools/reading.ts";
import { type Submission, submissionSchema, type Verdicts, verdictsSchema } from "./finding.ts";
import { citedIn, withoutLabel } from "./trials/reproduction.ts";

type Context = { journal: Pick<Journal, "steps"> };

/** What came of one part of a review. Exactly one field is set. */
export type Outcome = { submission?: Submission; verdicts?: Verdicts["verdicts"]; words?: string; failure?: Failure };

/** What is handed in stays in the journal, as the call's arguments. */
function handIn(_: unknown, { journal }: Context): ToolResult {
  if (!scopeOf(journal)) throw new ToolError("This Session is no part of a review. Answer in plain text.");
  return { text: "Handed in.", next: { do: "end" } };
}

export const submitTools: (Tool<Context> & { radius: "reply"; whenExposed: typeof free })[] = [
  { name: "submit_review", description: "Hands in your review and ends your work.", args: submissionSchema },
  {
    name: "submit_verdicts",
    description: "Hands in a verdict on each finding and ends your work.",
    args: verdictsSchema,
  },
].map((tool) => ({ ...tool, radius: "reply", whenExposed: free, run: handIn }));

export function outcomeOf(run: Step[], ending: Ending): Outcome {
  if (ending.do === "fail") return { failure: ending };
  const submitted = run
    .flatMap((step) => (step.kind === "answer" ? step.answer.calls : []))
    .flatMap((call) => submitTools.filter(({ name }) => name === call.name).map((tool) => ({ tool, call })));
  // Words that follow a call which did not go through could pass for a clean review.
  if (ending.do === "answer" && submitted.length === 0) return { words: ending.text };

  const last = run.filter((step) => step.kind === "result").findLast(({ next }) => next?.do === "end");
  const taken = submitted.findLast(({ call }) => call.id === last?.callId);
  if (!taken) return { failure: { reason: "the model's findings could not be read" } };
  const args = parseArguments(taken.tool, taken.call.args) as Submission | Verdicts;
  if ("verdicts" in args) {
    const verdicts = args.verdicts.map(({ reason, ...rest }) => {
      return { ...rest, reason: reason && withoutLabel(reason), reproduction: citedIn(reason ?? "", run) };
    });
    return { verdicts };
  }
  const findings = args.findings.map(({ title, body, ...rest }) => {
    return { ...rest, title: withoutLabel(title), body: withoutLabel(body), reproduction: citedIn(title + body, run) };
  });
  return { submission: { ...args, findings } };
}
