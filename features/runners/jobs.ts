import type { Db } from "../../core/database/client.ts";
import type { Job as JobRow, Prisma, Workspace } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { paragraphs } from "../../core/text.ts";
import { fromNow, SECOND_MS } from "../../core/time.ts";
import type { Action, Progress, Result, Sync } from "./protocol.ts";
import type { Trial } from "./trial-order.ts";

export type { Workspace };

/** What else becomes of a Workspace if its sync succeeds. */
export type Move = Partial<Pick<Workspace, "tip" | "picks" | "baseBranch" | "branch" | "pushed" | "pullThreadId">>;

export type Job = Omit<JobRow, "action"> & { action: Action & { move?: Move; trial?: Omit<Trial, "command"> } };

export type OpenJob = Job & { workspace: Pick<Workspace, "placeId" | "base" | "folder" | "runner"> };

export const OPEN = { state: { not: "done" } } as const;

/** Oldest first, which is the order in which a Workspace's are done. */
export async function openJobs(db: Db, where?: Prisma.JobWhereInput): Promise<OpenJob[]> {
  const include = { workspace: { select: { placeId: true, base: true, folder: true, runner: true } } } as const;
  const rows = await db.job.findMany({ where: { ...OPEN, ...where }, orderBy: { seq: "asc" }, include });
  return rows.map((row) => ({ ...row, action: row.action as Action }));
}

/** Ends a Job that is still as the caller saw it, and wakes its Session. Says whether it did. */
export async function endJob(tx: Tx, job: Job, data: Pick<Job, "text"> & Partial<Pick<Job, "exitCode" | "tree">>) {
  const { id, state, runner, workspaceId } = job;
  const { count } = await tx.db.job.updateMany({ where: { id, state, runner }, data: { ...data, state: "done" } });
  if (count > 0) tx.wake("session", workspaceId);
  return count > 0;
}

/** The result and the checkpoint commit as one, so a Session is never told of a change that could be lost. */
export async function storeResult(tx: Tx, runner: string, result: Result): Promise<void> {
  const [job] = await openJobs(tx.db, { id: result.id, runner, state: "sent" });
  if (!job) return;
  const { action, workspaceId: id } = job;
  const { text, exitCode } = result;
  const checkpoint = action.trial ? undefined : result.checkpoint;
  const unsaved = checkpoint && "unsaved" in checkpoint ? checkpoint.unsaved : undefined;
  const saved = checkpoint && "tree" in checkpoint ? checkpoint : undefined;
  const fault = action.do === "sync" && (unsaved ?? (saved && !saved.base && isMoreThanCarrying(action) && TOO_OLD));
  if (fault) {
    // The Runner's files lie on another commit than the Workspace's, so it must start again from the checkpoint.
    if (await endJob(tx, job, { text: `Error: nothing was brought in, and your files are as last saved. ${fault}` }))
      await tx.db.workspace.update({ where: { id }, data: { unsaved: null, epoch: { increment: 1 } } });
    return;
  }
  const warning =
    unsaved && `Warning: your latest changes are on the Runner alone, as they could not be checkpointed. ${unsaved}`;
  if (!(await endJob(tx, job, { text: paragraphs(text, warning), exitCode, tree: saved?.tree })) || !checkpoint) return;
  const move = saved && action.do === "sync" && { base: saved.base ?? action.onto, ...action.move };
  const files = saved && { tree: saved.tree, patch: Buffer.from(saved.patch, "base64"), savedAt: new Date() };
  // Picked commits that changed nothing, or were undone, are not to be pushed with a later change.
  const undone = saved?.patch === "" && { picks: [] };
  await tx.db.workspace.update({ where: { id }, data: { ...move, ...files, ...undone, unsaved: unsaved ?? null } });
}

const TOO_OLD = "The Runner is of an older Heddle, which cannot do this. An admin can update it.";

const isMoreThanCarrying = ({ tip, merge, picks }: Sync) => Boolean(tip ?? merge ?? picks);

export async function storeProgress(tx: Tx, runner: string, { id, text }: Progress): Promise<void> {
  await tx.db.job.updateMany({ where: { id, runner, state: "sent" }, data: { text } });
}

/**
 * Settles what a Runner had when it was lost. Its Workspaces go back to their checkpoints, so a change to a file can
 * safely be made again. A command may have done anything, and never is run again.
 */
export async function cutOff(tx: Tx, runner: string): Promise<void> {
  const jobs = await openJobs(tx.db, { runner, state: "sent" });
  for (const job of jobs) {
    const { folder } = job.workspace;
    if (job.action.do !== "run" && !folder) {
      const where = { id: job.id, state: "sent", runner } as const;
      await tx.db.job.updateMany({ where, data: { state: "queued", runner: null, queuedAt: new Date() } });
      continue;
    }
    const files = folder ? "It may have changed some files." : "The files are back at the last checkpoint.";
    const text = `This was cut off, because its Runner was lost, and has not been run again. ${files}`;
    await endJob(tx, job, { text: paragraphs(text, job.text && `Its output until then:\n${job.text}`) });
  }
  const id = { in: jobs.map(({ workspaceId }) => workspaceId) };
  await tx.db.workspace.updateMany({ where: { id, folder: null }, data: { runner: null, epoch: { increment: 1 } } });
}

export async function describeQueue(db: Db, sessionIds: string[]): Promise<string | undefined> {
  const [first] = await openJobs(db, { workspaceId: { in: sessionIds } });
  if (first?.state === "queued" && first.queuedAt < fromNow(-10 * SECOND_MS))
    return "I am waiting for a machine to run my commands on.";
}
