import type { Tx } from "../../core/database/store.ts";
import type { Journal } from "../../core/journals/journal.ts";
import { callModel } from "../../core/models/calls.ts";
import { ModelError, type Tier, type ToolCall } from "../../core/models/model.ts";
import type { Services } from "../../core/services.ts";
import type { Limits } from "../../policies/role.ts";
import { toMessages } from "./context.ts";
import { type Move, nextMove } from "./moves.ts";
import { notes } from "./notes.ts";
import { runTool } from "./run-tool.ts";
import { type Tool, toolSpec } from "./tool.ts";

/** A Turn of the Router, or a Session. */
export type Agent<Context> = {
  services: Services;
  journal: Journal;
  eventId: string;
  signal: AbortSignal;
  tier: Tier;
  urgent: boolean;
  limits: Limits;
  tools: Tool<Context>[];
  context: Context;
  /** Journals whatever has arrived that should be seen before this move, and says whether anything had. */
  readInbox?(move: Move): Promise<boolean>;
  onProgress?(tx: Tx, call: ToolCall): Promise<void>;
};

export type Ending = Extract<Move, { do: "answer" | "end" | "wait" | "fail" }>;

/** A final answer is left uncommitted in the journal, for the caller to commit together with its Effect. */
export async function runAgent<Context>(agent: Agent<Context>): Promise<Ending> {
  const { journal } = agent;
  for (;;) {
    agent.signal.throwIfAborted();
    const move = nextMove(journal.run, agent.limits);
    if (await agent.readInbox?.(move)) continue;

    if (move.do === "repair") journal.add({ kind: "repair", text: notes[move.fault] });
    else if (move.do !== "think" && move.do !== "call") return move;
    else {
      await journal.commit();
      await (move.do === "call" ? runTool(agent, move.call) : think(agent));
    }
  }
}

async function think<Context>({ services, journal, eventId, signal, tier, urgent, tools }: Agent<Context>) {
  const specs = tools.map(toolSpec);
  const messages = toMessages(journal.steps, specs, services.models.limits(tier));
  const request = { tier, urgent, signal, messages, tools: specs };
  journal.add({ kind: "answer", ...(await callModel(services, { journalId: journal.id, eventId }, request)) });
}

/** A model that cannot be used ends the work with a reason. Any other error is ours, and the job is tried again. */
export function failureOf(error: unknown): Ending {
  if (error instanceof ModelError) return { do: "fail", reason: error.message, evidence: error.detail };
  throw error;
}
