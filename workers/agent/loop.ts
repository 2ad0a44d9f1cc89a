import type { Called } from "../../core/budgets/calls.ts";
import { BudgetError } from "../../core/budgets/spend.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Origin } from "../../core/effects/effects.ts";
import type { Journal } from "../../core/journals/journal.ts";
import { waitFor } from "../../core/journals/step.ts";
import { ModelError, type ModelRequest, type Tier } from "../../core/models/model.ts";
import type { Services } from "../../core/services.ts";
import { MINUTE_MS } from "../../core/time.ts";
import type { Limits } from "../../policies/role.ts";
import { type Move, nextMove } from "./moves.ts";
import { notes } from "./notes.ts";
import { runTool } from "./run-tool.ts";
import { think } from "./think.ts";
import type { Tool } from "./tool.ts";

/** Goes round each model call but a summary's, and hears its answer as it is written. */
export type Drafting = (ask: (onText?: ModelRequest["onText"]) => Promise<Called>) => Promise<Called>;

/** A Turn of the Router, a Session, or a part of `heddle review`. */
export type Agent<Context> = {
  services: Pick<Services, "models" | "log" | "redact">;
  journal: Journal;
  /** Whose calls they are, for the audit record. */
  origin: Pick<Origin, "role" | "requester">;
  signal: AbortSignal;
  tier: Tier;
  limits: Limits;
  tools: Tool<Context>[];
  context: Context;
  ask(request: Omit<ModelRequest, "urgent">): Promise<Called>;
  drafting?: Drafting;
  /** Whether a task too long for the window is better cut than failed. */
  mayCutTask?: boolean;
  /** Journals whatever has arrived that should be seen before this move, and says whether anything had. */
  catchUp?(move: Move): Promise<boolean>;
  /** Posts an answer that is not the last, because a call is still awaited. */
  onInterim?(tx: Tx, text: string): Promise<unknown>;
};

export type Ending = Extract<Move, { do: "answer" | "end" | "wait" | "fail" }>;

/** A final answer is left uncommitted in the journal, for the caller to commit together with its Effect. */
export async function runAgent<Context>(agent: Agent<Context>): Promise<Ending> {
  const { journal } = agent;
  for (;;) {
    agent.signal.throwIfAborted();
    const move = nextMove(journal.run, agent.limits);
    if (await agent.catchUp?.(move)) continue;

    switch (move.do) {
      case "repair":
        journal.add({ kind: "repair", text: notes[move.fault] });
        break;
      case "say":
        journal.add({ kind: "said" });
        await journal.commit(async (tx) => agent.onInterim?.(tx, move.text));
        break;
      case "call":
        await journal.commit();
        if (await agent.tools.find(({ name }) => name === move.call.name)?.mustWait?.(agent.context))
          return waitFor("outcome", MINUTE_MS);
        await runTool(agent, move.call);
        break;
      case "think":
        await journal.commit();
        await think(agent);
        break;
      case "answer":
      case "end":
      case "wait":
      case "fail":
        return move;
    }
  }
}

/** A model that cannot be used or afforded ends the work with a reason. Any other error is ours, and the job is tried again. */
export function failureOf(error: unknown): Ending {
  if (error instanceof ModelError) {
    // A call that timed out was paid for, and would be again.
    const isOutage = ["quota", "rate_limit", "unavailable"].includes(error.kind) && !error.timedOut;
    return { do: "fail", reason: error.message, evidence: error.detail, isOutage };
  }
  if (error instanceof BudgetError) return { do: "fail", reason: error.message, advice: error.advice };
  throw error;
}
