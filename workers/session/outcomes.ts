import { whatWasDone } from "../../core/effects/done.ts";
import { getEffect } from "../../core/effects/effects.ts";
import { markRunning } from "../../core/sessions/sessions.ts";
import { getThread } from "../../core/threads/threads.ts";
import { openCalls } from "../agent/moves.ts";
import { notes } from "../agent/notes.ts";
import { isForModel, type ToolResult } from "../agent/tool.ts";
import { lookUp } from "../feature/feature.ts";
import type { SessionContext } from "../feature/session-tool.ts";
import { shortenResult } from "../gate/artifacts.ts";

export async function effectOutcome({ services }: SessionContext, id: string): Promise<ToolResult | undefined> {
  const { db } = services.store;
  const { state, dueAt, sent, error, content, threadId } = await getEffect(db, id);
  if (dueAt) return;
  if (state === "sent") {
    const thread = await getThread(db, threadId);
    // The name and the link of someone's DM are not for this Audience.
    if (thread.place.owner) return { text: "Sent in a DM." };
    return { text: `${whatWasDone(content, thread)} ${sent[0]?.url ?? ""}`.trim() };
  }
  if (state === "shadow") return { text: notes.shadow };
  return {
    text: state === "failed" ? `Error: ${error}` : `It may or may not have been done (${error}). Do not try it again.`,
  };
}

/** Journals the outcome of one awaited call, if any has one by now, and says whether it did. */
export async function readOutcomes(context: SessionContext): Promise<boolean> {
  const { services, journal, session } = context;
  for (const [callId, { id }] of openCalls(journal.run)) {
    const whole = await lookUp(services, "outcomes", id.slice(0, 3))?.(context, id).catch(asOutcome);
    if (!whole) continue;
    const outcome = shortenResult(context, `the outcome of ${id}`, whole);
    journal.add({ kind: "outcome", callId, text: outcome.text, awaits: outcome.awaits });
    await journal.commit(async (tx) => {
      await outcome.commit?.(tx);
      await markRunning(tx, session.id);
    });
    return true;
  }
  return false;
}

function asOutcome(error: unknown): ToolResult {
  if (isForModel(error)) return { text: `Error: ${error.message}` };
  throw error;
}
