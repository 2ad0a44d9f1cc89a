import { pin } from "../../core/journals/pins.ts";
import { exposureOfChildren, steerSession } from "../../core/sessions/sessions.ts";
import { clip, codeBlock, counted } from "../../core/text.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";
import { hasChecks, isWork, needsCheckout } from "../../policies/workflow.ts";
import { awaitedIn } from "../../workers/agent/moves.ts";
import type { Report } from "../../workers/feature/kind.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { ensureWorkspace } from "../coding/index.ts";
import { answerAfterEnd, drop, offer, reproduce } from "./attempt.ts";
import { keepUnfinished } from "./change.ts";
import { checksOf } from "./checks.ts";
import { deliver, requireRights } from "./deliver.ts";
import { awaitApproval, awaitChecks, awaitRole } from "./gates.ts";
import { findRun, Halt, type Run, type Stage } from "./runs.ts";
import { beginStage, followUps, passOnFollowUps, setStage } from "./stages.ts";

/** A Run's own Session calls no model. Its next move follows from its stages' rows, so a successor makes the same. */
export async function conductRun(context: SessionContext): Promise<Report> {
  const { services, session, journal, signal } = context;
  try {
    for (;;) {
      signal.throwIfAborted();
      const run = await findRun(services.store.db, session.id);
      if (!run) throw new Halt("only a workflow can start this Role", "`workflows` lists them.");
      journal.expose(await exposureOfChildren(services.store.db, session.id));
      await journal.commit();
      const moved = await move(context, run);
      if (moved === true) continue;
      if (moved) return moved;
      const [until] = awaitedIn(journal.run).flatMap((awaited) => awaited.until ?? []);
      return { do: "wait", for: "outcome", until: until ?? fromNow(DAY_MS).toISOString() };
    }
  } catch (error) {
    if (!(error instanceof Halt || error instanceof Refusal)) throw error;
    if (context.isPrivate) return drop(context, error.message);
    const advice = error instanceof Halt ? error.advice : undefined;
    return { do: "fail", reason: error.message.replace(/\.$/, ""), advice };
  }
}

/** True if it has moved on, false if it must wait, or else how it ends. */
async function move(context: SessionContext, run: Run): Promise<boolean | Report> {
  const { journal } = context;
  if (journal.run.length === 0 && journal.steps.length > 0) return resume(context, run);
  const last = run.stages.at(-1);
  if (!last) return open(context, run);
  if (last.state === "working") return awaitRole(context, run, last);
  if (last.state === "gated") return (last.gate === "checks" ? awaitChecks : awaitApproval)(context, run, last);

  const next = stageAfter(run, last);
  if (!next) return context.isPrivate ? offer(context, run) : deliver(context, run, last);
  const isRework = last.state === "failed";
  if (isRework && run.reworks >= run.definition.rework) {
    throw new Halt(
      `the stage "${last.name}" did not pass, after ${counted(run.reworks, "round")} of rework`,
      `Mention me to have me go on.\n\n${codeBlock(clip(last.finding, 3000))}`,
    );
  }
  await beginStage(context, run, next, isRework);
  return true;
}

/** A judge that gave no verdict is asked again. Anything else that has not passed goes back to the latest work. */
function stageAfter({ definition: { stages } }: Run, last: Stage) {
  const index = stages.findIndex(({ name }) => name === last.name);
  if (last.state === "passed") return stages[index + 1];
  if (last.state === "failed" && !isWork(last) && last.isCleared === null) return stages[index];
  return stages.slice(0, index + 1).findLast(isWork);
}

/** Finds out what would stop it at its end, before a model is paid. */
async function open(context: SessionContext, run: Run): Promise<boolean> {
  const { definition } = run;
  if (needsCheckout(definition)) await ensureWorkspace(context);
  if (hasChecks(definition) && !run.checks) {
    const checks = await checksOf(context);
    await context.journal.commit(({ db }) => db.run.update({ where: { id: run.id }, data: { checks } }));
    return true;
  }
  if (!context.isPrivate) await requireRights(context, run);
  else if (!(await reproduce(context, run))) return false;
  const [first] = definition.stages;
  if (first) await beginStage(context, run, first);
  return true;
}

/** A Run that had ended has been reopened, by a person's words or by their taking it up. */
async function resume(context: SessionContext, run: Run): Promise<true | Report> {
  const { session, journal } = context;
  const { eventId, requester, trust } = session;
  const { heirId } = run;
  if (heirId && requester) {
    if ((await context.services.store.db.session.count({ where: { id: heirId } })) === 0)
      throw new Halt("I no longer have that work", "Ask me afresh, on its pull request.");
    await passOnFollowUps(context, heirId, (tx) => steerSession(tx, heirId, { eventId, requester, trust }));
    return { do: "end" };
  }
  const refusal = await answerAfterEnd(context);
  if (refusal) return refusal;

  const last = run.stages.at(-1);
  const isRedone =
    last && (last.state === "working" || last.state === "gated" || (await followUps(context)).length > 0);
  journal.add(pin("resumed", eventId));
  await journal.commit(async (tx) => {
    await tx.db.run.update({ where: { id: run.id }, data: { reworks: 0 } });
    if (needsCheckout(run.definition)) await keepUnfinished(tx.db, run);
    if (isRedone) await setStage(tx, last, { state: "superseded" });
  });
  return true;
}
