import type { Next, Step } from "../../core/journals/step.ts";
import type { Answer, ToolCall } from "../../core/models/model.ts";
import { counted } from "../../core/text.ts";
import { MINUTE_MS } from "../../core/time.ts";
import type { Limits } from "../../policies/role.ts";

export type Move =
  | { do: "think" }
  | { do: "call"; call: ToolCall }
  | { do: "repair"; fault: "empty" | "cut_off" }
  | { do: "answer"; text: string }
  /** `reason` is a clause for whoever asked. */
  | { do: "fail"; reason: string; evidence?: string }
  | Next;

/** An answer, with the results of its calls and whatever else came before the next answer. */
type Round = { answer: Answer; results: (Step & { kind: "result" })[]; after: Step[] };

const MAX_FAILED_ROUNDS = 5;

/** What to do next follows from the journal alone, so a successor makes the same move. */
export function nextMove(run: Step[], limits: Limits): Move {
  const rounds = toRounds(run);
  const round = rounds.at(-1);
  if (!round) return { do: "think" };

  const call = round.answer.calls[round.results.length];
  if (call) return { do: "call", call };
  if (round.after.length === 0) {
    const move = round.answer.calls.length > 0 ? askedByTools(round) : afterText(round.answer, rounds.at(-2));
    if (move) return move;
  }
  const reason = stuck(rounds) ?? overLimit(run, limits);
  return reason ? { do: "fail", reason } : { do: "think" };
}

function toRounds(run: Step[]): Round[] {
  const rounds: Round[] = [];
  for (const step of run) {
    if (step.kind === "answer") rounds.push({ answer: step.answer, results: [], after: [] });
    else if (step.kind === "result") rounds.at(-1)?.results.push(step);
    else if (step.kind !== "pin") rounds.at(-1)?.after.push(step);
  }
  return rounds;
}

function askedByTools({ results }: Round): Next | undefined {
  const asked = results.flatMap(({ next }) => next ?? []);
  return asked.find((next) => next.do === "end") ?? asked[0];
}

function afterText({ text, cutOff }: Answer, previous?: Round): Move {
  const isEmpty = text.trim() === "";
  if (!isEmpty && !cutOff) return { do: "answer", text };
  const wasRepaired = previous?.after.some(({ kind }) => kind === "repair");
  if (!wasRepaired) return { do: "repair", fault: cutOff ? "cut_off" : "empty" };
  if (isEmpty) return { do: "fail", reason: "the model gave an empty answer twice" };
  return { do: "answer", text: `${text}\n\n*This answer was cut off at the model's output limit.*` };
}

function stuck(rounds: Round[]): string | undefined {
  const inARow = (count: number, test: (result: Round["results"][number]) => boolean) =>
    rounds.length >= count && rounds.slice(-count).every(({ results }) => results.length > 0 && results.every(test));
  if (inARow(2, ({ fault }) => fault === "arguments")) return "the model twice wrote a tool call that I could not read";
  if (inARow(MAX_FAILED_ROUNDS, ({ fault }) => fault !== undefined)) {
    return `my last ${MAX_FAILED_ROUNDS} steps all failed`;
  }
}

export function spent(run: Step[]): Limits {
  const answers = run.filter((step) => step.kind === "answer");
  return {
    steps: answers.length,
    tokens: answers.reduce((sum, { tokens }) => sum + tokens, 0),
    minutes: run.reduce((sum, step) => sum + ("durationMs" in step ? step.durationMs : 0), 0) / MINUTE_MS,
  };
}

function overLimit(run: Step[], limits: Limits): string | undefined {
  const { steps, tokens, minutes } = spent(run);
  if (steps >= limits.steps) return `I reached my limit of ${counted(limits.steps, "step")}`;
  if (tokens >= limits.tokens) return `I reached my limit of ${counted(limits.tokens, "token")}`;
  if (minutes >= limits.minutes) return `I reached my limit of ${counted(limits.minutes, "minute")} of work`;
}
