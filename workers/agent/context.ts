import type { Step } from "../../core/journals/step.ts";
import type { Message, TierLimits, ToolSpec } from "../../core/models/model.ts";
import { estimateTokens } from "../../core/models/tokens.ts";
import { notes } from "./notes.ts";
import { defused, tagged } from "./quote.ts";

/** The model's context is a view of the journal, which itself loses nothing. */
export function toMessages(steps: Step[], tools: ToolSpec[], limits: TierLimits): Message[] {
  const room = limits.contextTokens - limits.maxOutputTokens - estimateTokens(JSON.stringify(tools));
  return dropOldResults(
    steps.flatMap((step, index) => messagesOf(step, steps, index)),
    room,
  );
}

function messagesOf(step: Step, steps: Step[], index: number): Message[] {
  if (step.kind === "system") return [{ role: "system", text: step.text }];
  if (step.kind === "input") return [{ role: "user", text: step.text, images: step.images }];
  if (step.kind === "repair") return [{ role: "user", text: step.text }];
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
      text: round.findLast(({ callId }) => callId === id)?.text ?? "Not run.",
    }),
  );
  return [{ role: "assistant", text: calls.length > 0 ? text : text || "(empty)", calls, carry }, ...results];
}

/** An outcome stands as its call's result, unless the model has answered since it made the call. */
function lateOutcome({ callId, text, awaits }: Step & { kind: "outcome" }, before: Step[]): Message[] {
  const calls = before.flatMap((step) => (step.kind === "answer" ? [step.answer.calls] : []));
  if (awaits || calls.at(-1)?.some(({ id }) => id === callId)) return [];
  const name = calls.flat().findLast(({ id }) => id === callId)?.name;
  return [
    {
      role: "user",
      text: `The result of your earlier ${name} call (information only):\n${tagged("quote", {}, defused(text))}`,
    },
  ];
}

/** Some servers cut an overlong prompt in silence, task first. Results can be fetched again, so they go instead. */
function dropOldResults(messages: Message[], roomTokens: number): Message[] {
  const size = (message: Message) =>
    estimateTokens(message.role === "assistant" ? message.text + JSON.stringify(message.calls) : message.text);
  let excess = messages.reduce((sum, message) => sum + size(message), 0) - roomTokens;
  const latest = messages.findLastIndex(({ role }) => role === "assistant");
  return messages.map((message, index) => {
    if (excess <= 0 || message.role !== "tool" || index > latest) return message;
    excess -= size(message) - estimateTokens(notes.dropped);
    return { ...message, text: notes.dropped };
  });
}
