import type { SessionState } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { type Origin, showInPlace } from "../../core/effects/effects.ts";
import { homeOf, type Session } from "../../core/sessions/sessions.ts";
import { paragraphs } from "../../core/text.ts";
import { findRun, type Run, type StageStatus, statusOfStages } from "./runs.ts";

const HEADLINES: Record<SessionState, string> = {
  running: "is under way",
  waiting: "is under way",
  done: "has finished",
  failed: "did not finish",
  stopped: "was stopped",
};

const PASSED: Record<string, string> = { checks: "checks passed", verdict: "cleared", approval: "approved" };

function describe({ latest, gate }: StageStatus, isOver: boolean): string {
  if (!latest) return isOver ? "not reached" : "to come";
  if (latest.state === "passed") return PASSED[gate ?? ""] ?? "done";
  if (latest.state === "failed") return "did not pass";
  if (isOver) return "not finished";
  if (latest.state !== "gated") return "**at work**";
  return gate === "checks" ? "**running the checks**" : "**waiting for an Approval**";
}

/** It names only the workflow's own words, so that any Audience may read it. */
export async function showProgress(tx: Tx, origin: Origin, run: Run, state: SessionState): Promise<void> {
  if (!origin.requester) return;
  const isOver = state !== "running";
  const lines = statusOfStages(run).map(
    (stage, index) =>
      `${index + 1}. ${stage.name} (${stage.role}): ${describe(stage, isOver)}${stage.goes > 1 ? `, round ${stage.goes}` : ""}`,
  );
  const text = paragraphs(`**${run.workflow}** ${HEADLINES[state]}.`, lines.join("\n"));
  const buttons = isOver ? undefined : [{ label: "Stop", command: `stop ${run.id}` }];
  await showInPlace(tx, origin, `run:${run.id}`, text, buttons);
}

export async function showEnd(tx: Tx, session: Session): Promise<void> {
  const run = session.kind === "run" ? await findRun(tx.db, session.id) : undefined;
  // One that ended before its first stage has shown nothing, and a person who only wrote to an attempt is shown nothing.
  if (!run?.stages.length || (await tx.db.attempt.count({ where: { id: session.id, takenAt: null } })) > 0) return;
  await showProgress(tx, await homeOf(tx.db, session), run, session.state);
}
