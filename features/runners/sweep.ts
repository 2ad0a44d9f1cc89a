import type { Services } from "../../core/services.ts";
import { LIVE } from "../../core/sessions/sessions.ts";
import { fromNow } from "../../core/time.ts";
import { cutOff, endJob, type OpenJob } from "./jobs.ts";
import { isOnline } from "./runners.ts";
import { PATIENCE_MS } from "./serving.ts";

const UNTAKEN =
  "Error: no Runner took this within five minutes, so nothing was done. Your earlier changes are kept. An admin can see which Runners are online with `heddle runner list`.";

/** A Session that has ended wants none of its Jobs. */
export async function dropUnwanted({ store }: Services, jobs: OpenJob[]): Promise<void> {
  const where = { id: { in: jobs.map(({ workspaceId }) => workspaceId) }, state: { notIn: LIVE } };
  const ended = (await store.db.session.findMany({ where, select: { id: true } })).map(({ id }) => id);
  for (const job of jobs.filter(({ workspaceId }) => ended.includes(workspaceId))) {
    await store.transaction(async (tx) => {
      if (!(await endJob(tx, job, { text: "It was stopped with its Session." })) || job.state !== "sent") return;
      await tx.db.workspace.update({ where: { id: job.workspaceId }, data: { epoch: { increment: 1 } } });
    });
  }
}

/** Settles the Jobs of Runners that are gone, and those that none will take. Silence counts only if `wasListening`. */
export async function giveUpOnLost({ store }: Services, jobs: OpenJob[], wasListening: boolean): Promise<void> {
  const runners = await store.db.runner.findMany();
  const online = runners.filter((each) => (wasListening ? isOnline(each) : each.hash)).map(({ name }) => name);
  for (const runner of new Set(jobs.map((job) => job.runner))) {
    if (runner && !online.includes(runner)) await store.transaction((tx) => cutOff(tx, runner));
  }
  const overdue = jobs.filter(({ state, queuedAt }) => state === "queued" && queuedAt < fromNow(-PATIENCE_MS));
  if (!wasListening || overdue.length === 0 || (await store.db.pause.count()) > 0) return;
  for (const job of overdue) await store.transaction((tx) => endJob(tx, job, { text: UNTAKEN }));
}
