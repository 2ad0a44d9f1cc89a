import { redacted } from "../../core/budgets/calls.ts";
import { hashOf } from "../../core/hash.ts";
import type { Sent, Step } from "../../core/journals/step.ts";
import type { Message, ToolSpec } from "../../core/models/model.ts";
import type { Redact } from "../../core/secrets/redact.ts";
import { nextPiece } from "./compaction.ts";
import { toMessages } from "./context.ts";
import { cutToFit } from "./cut-to-fit.ts";

const digestOf = (messages: Message[]) => hashOf(messages).slice(0, 16);

const latestTools = (steps: Step[]): ToolSpec[] =>
  steps.flatMap((step) => (step.kind === "answer" && step.sent?.tools ? [step.sent.tools] : [])).at(-1) ?? [];

type Sender = { journal: { steps: Step[] }; services: { redact: Redact } };

/** What the journal's next Step keeps of its prompt. */
export function noteSent({ journal, services }: Sender, messages: Message[], { tools, ...rest }: Omit<Sent, "digest">) {
  const isNew = tools && hashOf(tools) !== hashOf(latestTools(journal.steps));
  return { ...rest, digest: digestOf(redacted(messages, services.redact)), tools: isNew ? tools : undefined };
}

/** `isExact` is false where it no longer comes out as it was sent, as when a secret has been added since. */
export type Prompt = { messages: Message[]; tools: ToolSpec[]; isExact: boolean };

/** The prompt that the last of these Steps answers, made again from those before it. */
export function promptOf(steps: Step[], redact: Redact): Prompt | undefined {
  const [step, before] = [steps.at(-1), steps.slice(0, -1)];
  if (step?.kind !== "answer" && step?.kind !== "summary") return;
  const { roomTokens = Infinity, summariserRoom = Infinity, mayCutTask = false, digest } = step.sent ?? {};
  const isAnswer = step.kind === "answer";
  const made = isAnswer
    ? cutToFit(toMessages(before), roomTokens, mayCutTask)
    : cutToFit(nextPiece(before, step.upTo, roomTokens, summariserRoom)?.messages ?? [], summariserRoom, true);
  const messages = redacted(made, redact);
  return { messages, tools: isAnswer ? latestTools(steps) : [], isExact: digestOf(messages) === digest };
}
