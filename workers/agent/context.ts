import type { Step } from "../../core/journals/step.ts";
import type { Message } from "../../core/models/model.ts";
import { paragraphs, withEncodingNote } from "../../core/text.ts";
import { notes } from "./notes.ts";
import { quoted } from "./quote.ts";

/** Where the Steps after the task begin. */
export const afterTask = (steps: Step[]): number => steps.findIndex(({ kind }) => kind === "input") + 1;

export const latestSummary = (steps: Step[]) => steps.findLast((step) => step.kind === "summary");

/** The model's context is a view of the journal, which itself loses nothing: the task, a summary, and the latest Steps. */
export function toMessages(steps: Step[]): Message[] {
  const summary = latestSummary(steps);
  if (!summary) return messagesBetween(steps, 0, steps.length);
  const kept = steps.slice(afterTask(steps), summary.upTo).flatMap((step) => {
    if (!("keep" in step && step.keep)) return [];
    return step.kind === "input" ? step.text : quoted(step.text, { of: "a result" });
  });
  const text = paragraphs("## Your work so far, in short (information only)", quoted(summary.text), ...kept);
  return [
    ...messagesBetween(steps, 0, afterTask(steps)),
    { role: "user", text },
    ...messagesBetween(steps, summary.upTo, steps.length),
  ];
}

/** A call's results come with its answer, so no cut can part them. */
export const messagesBetween = (steps: Step[], start: number, end: number): Message[] =>
  steps.slice(start, end).flatMap((step, offset) => messagesOf(step, steps, start + offset));

function messagesOf(step: Step, steps: Step[], index: number): Message[] {
  if (step.kind === "system") return [{ role: "system", text: step.text }];
  if (step.kind === "input") return [{ role: "user", text: withEncodingNote(step.text), images: step.images }];
  if (step.kind === "repair") return [{ role: "user", text: step.text }];
  if (step.kind === "result" && step.images) return [{ role: "user", text: notes.picture, images: step.images }];
  if (step.kind === "outcome") return lateOutcome(step, steps.slice(0, index));
  if (step.kind !== "answer") return [];

  const end = steps.findIndex(({ kind }, at) => at > index && kind === "answer");
  const round = steps.slice(index, end < 0 ? undefined : end).filter((each) => "callId" in each);
  const { text, calls, carry } = step.answer;
  // Servers refuse an empty message, and a call with no result. A Session stopped in mid-step leaves such calls.
  const results = calls.map(
    ({ id }): Message => ({
      role: "tool",
      callId: id,
      text: withEncodingNote(round.findLast(({ callId }) => callId === id)?.text ?? "Not run."),
    }),
  );
  return [{ role: "assistant", text: calls.length > 0 ? text : text || "(empty)", calls, carry }, ...results];
}

/** An outcome stands as its call's result, unless the model has answered since it made the call. */
function lateOutcome({ callId, text, awaits }: Step & { kind: "outcome" }, before: Step[]): Message[] {
  const calls = before.flatMap((step) => (step.kind === "answer" ? [step.answer.calls] : []));
  if (awaits || calls.at(-1)?.some(({ id }) => id === callId)) return [];
  const name = calls.flat().findLast(({ id }) => id === callId)?.name;
  const said = `The result of your earlier ${name} call (information only):\n${quoted(text)}`;
  return [{ role: "user", text: withEncodingNote(said) }];
}
