import type { Db } from "../../core/database/client.ts";
import { createId } from "../../core/ids.ts";
import type { Place } from "../../core/places/places.ts";
import type { Services } from "../../core/services.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import { isOnline, LOCAL, listRunners, serves } from "./runners.ts";
import { installing, type Ran, type Trial } from "./trial-order.ts";

/** The servers that have a supervisor, which starts a Runner when a Job waits. */
export const startsRunner = new WeakSet<Services>();

/** Whether a sandbox can be had with no wait. Only a Job tells of a local Runner that has not been tried lately. */
export async function sandboxFor(services: Services, place: Place): Promise<"ready" | "untried" | undefined> {
  const { policy } = services.live;
  const serving = (await listRunners(services.store.db)).filter((each) => serves(policy, each, place, true));
  if (serving.some((each) => isOnline(each) && !each.fault)) return "ready";
  if (!startsRunner.has(services) || !serves(policy, LOCAL, place, true)) return;
  const tried = serving.filter(({ isLocal, seenAt }) => isLocal && seenAt && seenAt > fromNow(-DAY_MS));
  if (tried.length === 0) return "untried";
  return tried.some(({ fault }) => !fault) ? "ready" : undefined;
}

/** The Workspace has no branch, so nothing can be pushed from it. It installs once, before any other code has run there. */
export async function queueTrials(db: Db, { id, placeId }: Session, base: string, trials: (Trial & { id: string })[]) {
  const { count: isNew } = await db.workspace.createMany({ data: { id, placeId, base }, skipDuplicates: true });
  const all = isNew ? [{ ...installing(base), id: createId("job") }, ...trials] : trials;
  for (const { id: jobId, command, ...trial } of all)
    await db.job.createMany({ data: { id: jobId, workspaceId: id, action: { do: "run", command, trial } } });
}

/** Nothing until all have ended. */
export async function resultsOfTrials(db: Db, ids: string[]): Promise<Ran[] | undefined> {
  const jobs = await db.job.findMany({ where: { id: { in: ids } }, orderBy: { seq: "asc" } });
  if (jobs.some(({ state }) => state !== "done")) return;
  return jobs.map(({ text, exitCode }) => ({ text, exitCode: exitCode ?? undefined }));
}

/** Nothing comes back to such a Workspace, so its Runner need not keep it for the usual day. */
export const discardTrials = (db: Db, { id }: Session) =>
  db.workspace.updateMany({ where: { id }, data: { mustDiscard: true } });
