import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Services } from "../../core/services.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { startSession } from "../../core/sessions/start.ts";
import { isWork } from "../../policies/workflow.ts";
import { findRun, type Run, type Stage, statusOfStages } from "./runs.ts";
import { roleNamed } from "./start.ts";

// A Run's own Workspace holds its change. Each stage gets a copy, and only a stage of work gives its copy back.

/** Makes one Workspace's files those of another, if that one exists. */
export async function copyChange(db: Db, from: string, to: string): Promise<void> {
  const source = await db.workspace.findUnique({ where: { id: from } });
  if (!source) return;
  const { placeId, branch, pullThreadId, base, tip, picks, baseBranch, patch, tree, savedAt, unsaved } = source;
  const files = { branch, pullThreadId, base, tip, picks, baseBranch, patch, tree, savedAt, unsaved };
  await db.workspace.upsert({
    where: { id: to },
    create: { id: to, placeId, ...files },
    update: { ...files, epoch: { increment: 1 } },
  });
}

/** The stage that left the change as it is now, and those after it. Only their gates say anything of it. */
export async function stagesOfChange(db: Db, run: Run): Promise<Stage[]> {
  const stages = statusOfStages(run).flatMap(({ latest }) => latest ?? []);
  const copies = await db.workspace.findMany({ where: { id: { in: stages.filter(isWork).map(({ id }) => id) } } });
  const patchOf = (stage?: Stage) => Buffer.from(copies.find(({ id }) => id === stage?.id)?.patch ?? []);
  const work = stages.filter(isWork);
  const author = work.findLast((stage, index) => !patchOf(stage).equals(patchOf(work[index - 1])));
  return author && patchOf(author).length > 0 ? stages.slice(stages.indexOf(author)) : [];
}

type Successor = { role: string; brief: string; state: "done" | "stopped"; result?: string };

/** Leaves a Run's Workspace to a Session that has ended, and that whatever wakes a coder can reopen. */
export async function leaveToSuccessor(tx: Tx, services: Services, from: Session, successor: Successor) {
  const { db } = tx;
  const role = roleNamed(services, successor.role);
  const id = await startSession(tx, { ...successor, successorOf: from.id, kind: "work", role, mayOwn: true });
  await db.workspace.update({ where: { id: from.id }, data: { id } });
  await db.run.update({ where: { id: from.id }, data: { heirId: id } });
  return id;
}

/** A person who takes a Run over gets its change, and hands it back to the Role that writes it. */
export async function leaveUnfinished(tx: Tx, services: Services, session: Session): Promise<string | undefined> {
  const run = await findRun(tx.db, session.id);
  const writer = run?.definition.stages.findLast(isWork);
  if (!run || !writer) return;
  await keepUnfinished(tx.db, run);
  return leaveToSuccessor(tx, services, session, { role: writer.role, brief: session.brief, state: "stopped" });
}

/** What a stage had done when it was cut short. */
export async function keepUnfinished(db: Db, { id, stages }: Run): Promise<void> {
  const last = stages.at(-1);
  if (last && isWork(last) && (last.state === "working" || last.state === "gated")) await copyChange(db, last.id, id);
}
