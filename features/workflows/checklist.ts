import type { Db } from "../../core/database/client.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import type { Checklist } from "../../workers/feature/kind.ts";
import { findRun, type StageStatus, statusOfStages } from "./runs.ts";

const titleOf = ({ name }: StageStatus) => name.replace(/[-_]/g, " ").replace(/^./, (first) => first.toUpperCase());

function describe(stage: StageStatus): string {
  const isChecking = stage.latest?.state === "gated" && stage.gate === "checks";
  return `${titleOf(stage)}${stage.goes > 1 ? ", again" : ""}${isChecking ? ": running the checks" : ""}`;
}

/** A Run's stages. Someone who has only written to an attempt, and not taken it up, is shown none. */
export async function checklistOfRun(db: Db, { id }: Session): Promise<Checklist | undefined> {
  const run = await findRun(db, id);
  if (!run || (await db.attempt.count({ where: { id, takenAt: null } })) > 0) return;
  const stages = statusOfStages(run);
  const done = stages.filter(({ latest }) => latest?.state === "passed");
  const [now, ...next] = stages.filter((stage) => !done.includes(stage));
  return { done: done.map(titleOf), now: now ? describe(now) : "Handing in the result", next: next.map(titleOf) };
}
