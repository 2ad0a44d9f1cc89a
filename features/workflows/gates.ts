import { withdrawApprovals } from "../../core/approvals/approvals.ts";
import { isLive } from "../../core/sessions/sessions.ts";
import { codeSpan, paragraphs } from "../../core/text.ts";
import { isWork } from "../../policies/workflow.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { findWorkspace } from "../coding/index.ts";
import { asReason, call } from "./call.ts";
import { copyChange } from "./change.ts";
import { runChecks } from "./checks.ts";
import { Halt, type Run, type Stage } from "./runs.ts";
import { followUps, passOnFollowUps, setStage } from "./stages.ts";

// Each of these says whether the stage has moved on. If not, the Run waits to be woken.

const MAX_OUTPUT_LENGTH = 6000;

export async function awaitRole(context: SessionContext, run: Run, stage: Stage): Promise<boolean> {
  const { services, journal } = context;
  const child = await services.store.db.session.findUniqueOrThrow({ where: { id: stage.id } });
  if (isLive(child)) return passOnFollowUps(context, child.id).then(() => false);
  journal.expose(child.exposure);
  if (child.state !== "done") throw new Halt(`at the stage "${stage.name}", ${child.result?.replace(/\.$/, "")}`);

  const hasCheckout = (await findWorkspace(context)) !== null;
  await journal.commit(async (tx) => {
    if (isWork(stage)) {
      if (hasCheckout) await copyChange(tx.db, stage.id, run.id);
      return setStage(tx, stage, { state: stage.gate ? "gated" : "passed", report: child.result ?? "" });
    }
    const { isCleared, report } = await tx.db.stage.findUniqueOrThrow({ where: { id: stage.id } });
    const finding = isCleared === null ? paragraphs(`${stage.role} gave no verdict.`, child.result) : report;
    return setStage(tx, stage, isCleared ? { state: "passed" } : { state: "failed", finding });
  });
  return true;
}

export async function awaitChecks(context: SessionContext, run: Run, stage: Stage): Promise<boolean> {
  const change = await context.services.store.db.workspace.findUniqueOrThrow({ where: { id: stage.id } });
  if (change.unsaved) throw new Halt("the change could not be saved", change.unsaved);
  if (change.patch.length === 0) throw new Halt(`${stage.role} changed no file`, `It reports:\n\n${stage.report}`);
  const job = await runChecks(context, run, `${stage.id}:checks`, stage.role);
  if (!job) return false;
  if (job.exitCode === null) throw new Halt("the checks did not run to their end", job.text.split("\n\n")[0]);

  const finding = `${codeSpan(run.checks ?? "")} failed.\n\n${job.text.slice(-MAX_OUTPUT_LENGTH).toWellFormed()}`;
  await context.journal.commit(async (tx) => {
    // What the checks left behind is no part of the change.
    await copyChange(tx.db, stage.id, run.id);
    await tx.db.job.update({ where: { id: job.id }, data: { tree: change.tree } });
    await setStage(tx, stage, job.exitCode === 0 ? { state: "passed" } : { state: "failed", finding });
  });
  return true;
}

/** The tool marks the stage as passed, and only an Approval lets it run. A reply in its place asks for changes. */
export async function awaitApproval(context: SessionContext, run: Run, stage: Stage): Promise<boolean> {
  const { services, journal } = context;
  const id = `${stage.id}:approval`;
  const called = await call(context, { id, role: stage.role, name: "pass_stage", args: { stage: stage.id } });
  if (called) {
    const { state } = await services.store.db.stage.findUniqueOrThrow({ where: { id: stage.id } });
    if (state === "passed") return true;
    throw new Halt(`the stage "${stage.name}" was not approved: ${asReason(called)}`);
  }
  if ((await followUps(context)).length === 0) return false;
  journal.add({ kind: "outcome", callId: id, text: "Withdrawn, as the asker has written." });
  await journal.commit(async (tx) => {
    await withdrawApprovals(tx, run.id);
    await setStage(tx, stage, { state: "superseded" });
  });
  return true;
}
