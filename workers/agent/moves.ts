import { FOOTNOTE } from "../../core/journals/pins.ts";
import type { Awaited, Next, Step } from "../../core/journals/step.ts";
import type { Answer, ToolCall } from "../../core/models/model.ts";
import { counted, paragraphs } from "../../core/text.ts";
import { DAY_MS, fromNow, MINUTE_MS } from "../../core/time.ts";
import type { Limits } from "../../policies/role.ts";

/** `reason` is a clause for whoever asked, and `evidence` is for admins. */
export type Failure = {
  reason: string;
  advice?: string;
  evidence?: string;
  /** Sets its Alert apart, where others with the same reason would be other faults. */
  about?: string;
  /** What was tried first, for admins. */
  done?: string;
  /** The model server is at fault, and the work may be held until that clears. */
  isOutage?: boolean;
};

export type Move =
  | { do: "think" }
  | { do: "call"; call: ToolCall }
  | { do: "repair"; fault: "empty" | "cut_off" }
  | { do: "say"; text: string }
  | { do: "answer"; text: string }
  | ({ do: "fail" } & Failure)
  | Next;

/** An answer, with the results of its calls and whatever else came before the next answer. */
type Round = { answer: Answer; results: (Step & { kind: "result" })[]; after: Step[] };

const MAX_FAILED_ROUNDS = 5;

/** What to do next follows from the journal alone, so a successor makes the same move. */
export function nextMove(run: Step[], limits: Limits): Move {
  const move = bareMove(run, limits);
  const footnotes = new Set(
    run.flatMap((step) => (step.kind === "pin" && step.name === FOOTNOTE ? (step.value as string) : [])),
  );
  if (footnotes.size === 0 || (move.do !== "answer" && move.do !== "end")) return move;
  return { do: "answer", text: paragraphs(move.do === "answer" && move.text, ...footnotes) };
}

function bareMove(run: Step[], limits: Limits): Move {
  const rounds = toRounds(run);
  const round = rounds.at(-1);
  if (!round) return { do: "think" };
  if (round.results.some(({ next }) => next?.do === "end")) return { do: "end" };
  const call = round.answer.calls[round.results.length];
  if (call) return { do: "call", call };

  const move = round.after.some(({ kind }) => kind === "input" || kind === "repair")
    ? undefined
    : unprompted(run, round, rounds.at(-2));
  if (move) return move;
  const reason = stuck(rounds) ?? overLimit(run, limits);
  return reason ? { do: "fail", reason } : { do: "think" };
}

/** The move when nobody has written since the last answer. With none, the model is called again. */
function unprompted(run: Step[], round: Round, previous?: Round): Move | undefined {
  const open = openCalls(run);
  const untils = [...open.values()].flatMap(({ until, everyMs }) =>
    everyMs ? fromNow(everyMs).toISOString() : (until ?? []),
  );
  const wait: Move = { do: "wait", for: "outcome", until: untils.sort()[0] ?? fromNow(DAY_MS).toISOString() };
  if (round.results.some(({ callId }) => open.has(callId) && !open.get(callId)?.background)) return wait;
  if (round.after.some((step) => step.kind === "outcome" && !step.awaits))
    return round.results.find(({ next }) => next?.do === "wait" && next.for === "person")?.next;
  if (round.answer.calls.length > 0) return round.results.find(({ next }) => next)?.next;

  const move = afterText(round.answer, previous);
  if (move.do !== "answer" || open.size === 0) return move;
  return round.after.some(({ kind }) => kind === "said") ? wait : { do: "say", text: move.text };
}

/** The calls whose real result is still to come, by their ids. */
export function openCalls(run: Step[]): Map<string, Awaited> {
  const open = new Map<string, Awaited>();
  for (const step of run) {
    if (step.kind !== "result" && step.kind !== "outcome") continue;
    if (step.awaits) open.set(step.callId, step.awaits);
    else open.delete(step.callId);
  }
  return open;
}

export const awaitedIn = (run: Step[]): Awaited[] => [...openCalls(run).values()];

function toRounds(run: Step[]): Round[] {
  const rounds: Round[] = [];
  for (const step of run) {
    if (step.kind === "answer") rounds.push({ answer: step.answer, results: [], after: [] });
    else if (step.kind === "result") rounds.at(-1)?.results.push(step);
    else rounds.at(-1)?.after.push(step);
  }
  return rounds;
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
    return "everything that I tried kept failing";
  }
}

export function spent(run: Step[]): Limits {
  const answers = run.filter((step) => step.kind === "answer");
  return {
    steps: answers.length,
    tokens: run.reduce((sum, step) => sum + ("tokens" in step ? step.tokens : 0), 0),
    minutes: run.reduce((sum, step) => sum + ("durationMs" in step ? step.durationMs : 0), 0) / MINUTE_MS,
  };
}

export function overLimit(run: Step[], limits: Limits): string | undefined {
  const { steps, tokens, minutes } = spent(run);
  if (steps >= limits.steps) return "it takes more steps than I am allowed for one request";
  if (tokens >= limits.tokens) return "it takes more reading and writing than I am allowed for one request";
  if (minutes >= limits.minutes) return `I reached my limit of ${counted(limits.minutes, "minute")} of work`;
}
