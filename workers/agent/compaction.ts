import type { Step } from "../../core/journals/step.ts";
import { type Message, question, type TierLimits } from "../../core/models/model.ts";
import { promptTokens } from "../../core/models/tokens.ts";
import { template } from "../../core/templates.ts";
import { clip, paragraphs } from "../../core/text.ts";
import { afterTask, latestSummary, messagesBetween } from "./context.ts";
import { quoted } from "./quote.ts";

const summarisePrompt = template<"words">("workers/agent/notes/summarise.md");

/**
 * The share of the room at which older Steps are summarised, and the share that the latest then keep. They are far
 * apart, as each summary loses the provider's cache of all that follows the task.
 */
export const COMPACT_AT = 0.9;
const KEEP_WHOLE = 0.2;

/** What a prompt may take. A provider that has refused one knows its window better than the settings do. */
export function roomOf(steps: Step[], { contextTokens, maxOutputTokens }: TierLimits): number {
  // A refusal says nothing of a larger window, such as the first server's once it is back.
  const refused = steps.flatMap((step) =>
    step.kind === "overflow" && contextTokens <= (step.contextTokens ?? Infinity) ? step.promptTokens * 0.7 : [],
  );
  return Math.min(contextTokens - maxOutputTokens, ...refused);
}

/** The first Step of the latest turns that stay whole. There is always one such turn. */
export function firstKept(steps: Step[], roomTokens: number): number {
  const answers = steps.flatMap(({ kind }, index) => (kind === "answer" ? index : []));
  let first = answers.pop() ?? 0;
  for (const index of answers.reverse()) {
    if (promptTokens(messagesBetween(steps, index, steps.length)) > roomTokens * KEEP_WHOLE) break;
    first = index;
  }
  return first;
}

/** The request that folds the next piece of the Steps before `end` into the summary, in the summariser's own window. */
export function nextPiece(steps: Step[], end: number, roomTokens: number, summariserRoom: number) {
  const earlier = latestSummary(steps);
  const start = earlier?.upTo ?? afterTask(steps);
  const cuts = steps.flatMap(({ kind }, index) => (kind === "answer" && index > start && index <= end ? index : []));
  const upTo = cuts.findLast((cut) => promptTokens(messagesBetween(steps, start, cut)) < summariserRoom / 2) ?? cuts[0];
  if (upTo === undefined) return;

  const task = steps[afterTask(steps) - 1];
  const words = Math.floor(Math.min(roomTokens, summariserRoom, 12_000) / 12);
  const text = paragraphs(
    task?.kind === "input" && `## The end of its task\n${quoted(task.text.slice(-words * 2).toWellFormed())}`,
    earlier && `## Summary so far\n${earlier.text}`,
    `## Steps\n${quoted(messagesBetween(steps, start, upTo).map(transcribe).join("\n\n"))}`,
  );
  return { upTo, messages: question(summarisePrompt({ words: `${words}` }), text), maxLength: words * 10 };
}

function transcribe(message: Message): string {
  if (message.role !== "assistant") return `${message.role === "tool" ? "Result" : "It was told"}: ${message.text}`;
  const calls = message.calls.map(({ name, args }) => `It called ${name} ${clip(args, 2000)}`);
  return [message.text && `It wrote: ${message.text}`, ...calls].filter(Boolean).join("\n");
}
