import { refuseOverlong } from "../../core/models/figures/figures.ts";
import { ModelError, type ModelRequest } from "../../core/models/model.ts";
import { promptTokens } from "../../core/models/tokens.ts";
import { clip } from "../../core/text.ts";
import { COMPACT_AT, firstKept, nextPiece, roomOf } from "./compaction.ts";
import { toMessages } from "./context.ts";
import { cutToFit } from "./cut-to-fit.ts";
import type { Agent } from "./loop.ts";
import { shownTools } from "./rare-tools.ts";
import { noteSent } from "./sent.ts";

const MAX_OVERFLOWS = 6;

/** Calls the model on a context that fits its window, and journals the answer. */
export async function think<Context>(agent: Agent<Context>): Promise<void> {
  const { services, journal, tier, signal, mayCutTask = false } = agent;
  const figures = await services.models.learn(tier);
  const whole = roomOf(journal.steps, services.models.limits(tier));
  const tools = shownTools(agent.tools, journal.steps, whole);
  const room = whole - promptTokens([], tools);
  if (promptTokens(toMessages(journal.steps)) > room * COMPACT_AT) await compact(agent, room);

  const messages = cutToFit(toMessages(journal.steps), room, mayCutTask);
  refuseOverlong(promptTokens(messages, tools), figures);
  try {
    const ask = (onText?: ModelRequest["onText"]) => agent.ask({ tier, signal, messages, tools, onText });
    const called = await (agent.drafting?.(ask) ?? ask());
    const sent = noteSent(agent, messages, { roomTokens: room, mayCutTask, tools });
    journal.add({ kind: "answer", ...called, sent });
  } catch (error) {
    const overflows = journal.run.filter((step) => step.kind === "overflow");
    const size = promptTokens(messages, tools);
    const canShrink = overflows.length < MAX_OVERFLOWS && overflows.every((step) => size < step.promptTokens);
    if (!(error instanceof ModelError && error.kind === "context_too_long" && canShrink)) throw error;
    journal.add({ kind: "overflow", promptTokens: size, contextTokens: services.models.limits(tier).contextTokens });
  }
}

/** A summary that fails changes nothing: the Steps stay in the journal, and the next call tries again. */
async function compact<Context>(agent: Agent<Context>, room: number): Promise<void> {
  const { services, journal, signal } = agent;
  const end = firstKept(journal.steps, room);
  await services.models.learn("fast");
  const summariserRoom = roomOf(journal.steps, services.models.limits("fast"));
  try {
    for (let piece; (piece = nextPiece(journal.steps, end, room, summariserRoom)); ) {
      const messages = cutToFit(piece.messages, summariserRoom, true);
      const { answer, ...spent } = await agent.ask({ tier: "fast", signal, messages, tools: [] });
      const sent = noteSent(agent, messages, { roomTokens: room, summariserRoom });
      if (answer.cutOff || !answer.text.trim()) return;
      journal.add({ kind: "summary", text: clip(answer.text, piece.maxLength), upTo: piece.upTo, ...spent, sent });
      await journal.commit();
    }
  } catch (err) {
    if (!(err instanceof ModelError)) throw err;
    services.log.warn({ err, journalId: journal.id }, "Could not summarise; old results give way instead");
  }
}
