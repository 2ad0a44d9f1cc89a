import type { Db } from "../../core/database/client.ts";
import { namesOf } from "../../core/places/places.ts";
import { repoFileOf } from "../../core/policy/repo-files.ts";
import { branchesOf, type Services } from "../../core/services.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { termsFor } from "../../policies/runners.ts";
import type { Job, OpenJob } from "./jobs.ts";
import type { Order } from "./protocol.ts";
import { isOnline, type Runner } from "./runners.ts";
import { servesSite, siteOf } from "./serving.ts";
import { asTrial } from "./trial-order.ts";

/** A Workspace stays with its Runner for as long as that one can serve it. One with no sandbox is the last resort. */
export async function isFor(
  { store, live }: Services,
  runner: Runner,
  { workspace, workspaceId }: OpenJob,
): Promise<boolean> {
  if (workspace.folder) return workspace.runner === runner.name;
  const site = await siteOf(store.db, { ...workspace, id: workspaceId });
  const able = (await store.db.runner.findMany()).filter(
    (each) => isOnline(each) && servesSite(live.policy, each, site),
  );
  const confined = able.filter(({ fault }) => !fault);
  const fit = (confined.length > 0 ? confined : able).map(({ name }) => name);
  return fit.includes(runner.name) && (workspace.runner === runner.name || !fit.includes(workspace.runner ?? ""));
}

/** Commits before the Job is sent, so that no two Runners ever have it. Says whether this Runner got it. */
export function claimJob({ store }: Services, { name, connection }: Runner, { id, action, workspaceId }: Job) {
  return store.transaction(async ({ db }) => {
    const held = await db.$queryRaw<unknown[]>`
      SELECT 1 FROM "Runner" WHERE name = ${name} AND connection = ${connection} AND NOT EXISTS (SELECT FROM "Pause") FOR SHARE`;
    await db.$executeRaw`SELECT 1 FROM "Workspace" WHERE id = ${workspaceId} FOR NO KEY UPDATE`;
    const elsewhere = await db.job.count({ where: { workspaceId, state: "sent", runner: { not: name } } });
    if (held.length === 0 || elsewhere > 0) return false;
    if (action.do === "run" && (await waitsForStranger(db, name, workspaceId))) return false;
    const { count } = await db.job.updateMany({
      where: { id, state: "queued" },
      data: { state: "sent", runner: name },
    });
    if (count === 0) return false;
    await db.$executeRaw`
      UPDATE "Workspace" SET runner = ${name}, epoch = epoch + 1 WHERE id = ${workspaceId} AND runner IS DISTINCT FROM ${name}`;
    return true;
  });
}

/** A Runner runs only a few commands at once, so strangers get one. */
async function waitsForStranger(db: Db, runner: string, workspaceId: string): Promise<boolean> {
  const running = await db.read`
    SELECT FROM "Job" WHERE is_behind('session', ${workspaceId}) AND runner = ${runner} AND state = 'sent'
      AND action ->> 'do' = 'run' AND is_behind('session', "workspaceId") LIMIT 1`;
  return running.length > 0;
}

export async function orderFor(services: Services, { id, seq, action, isLong, workspaceId }: Job): Promise<Order> {
  const { db } = services.store;
  const { placeId, base, patch, epoch, folder } = await db.workspace.findUniqueOrThrow({ where: { id: workspaceId } });
  const { place, from } = await siteOf(db, { id: workspaceId, placeId, base });
  const terms = termsFor(services.live.policy.runners, namesOf(place));
  // What was said in one Place leaves by no host that only another may reach.
  const own = termsFor(services.live.policy.runners, namesOf(from));
  const repository = base
    ? { ...(await branchesOf(services, place).remote()), key: place.id.replace(/\W/g, "-"), base }
    : undefined;
  const order: Order = {
    type: "job",
    id,
    action,
    isLong,
    workspace: {
      id: workspaceId,
      epoch,
      folder: folder ?? undefined,
      repository,
      patch: Buffer.from(patch).toString("base64"),
    },
    terms: {
      timeoutMs: terms.minutes * MINUTE_MS,
      memoryMb: terms.memory_mb,
      diskMb: terms.disk_mb,
      processes: terms.processes,
      hosts: terms.hosts.filter((host) => own.hosts.includes(host)),
      setupHosts: terms.setup_hosts.filter((host) => own.setup_hosts.includes(host)),
      setup: (await repoFileOf(services, place)).setup,
      requireSandbox: terms.require_sandbox,
    },
  };
  if (action.do !== "run" || !action.trial) return order;
  return asTrial(order, { ...action.trial, command: action.command }, Number(seq));
}
