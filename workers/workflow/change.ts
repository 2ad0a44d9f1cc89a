import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { merged } from "../../core/exposure/exposure.ts";
import { createId } from "../../core/ids.ts";
import type { Services } from "../../core/services.ts";
import { exposureOfChildren, lineageOf, type Session, subscribe } from "../../core/sessions/sessions.ts";
import { findRun, type Run, type Stage, standingOf } from "../../core/tasks/runs.ts";
import { isWork } from "../../policies/workflow.ts";
import { roleNamed } from "./start.ts";

// A Run's own Workspace holds its change. Each stage gets a copy, and only a stage of work gives its copy back.

/** Makes one Workspace's files those of another, if that one exists. */
export async function copyChange(db: Db, from: string, to: string): Promise<void> {
  const source = await db.workspace.findUnique({ where: { id: from } });
  if (!source) return;
  const { placeId, branch, pullThreadId, base, patch, tree, savedAt, unsaved } = source;
  const files = { base, patch, tree, savedAt, unsaved };
  await db.workspace.upsert({
    where: { id: to },
    create: { id: to, placeId, branch, pullThreadId, ...files },
    update: { ...files, epoch: { increment: 1 } },
  });
}

/** The stage that left the change as it is now, and those after it. Only their gates say anything of it. */
export async function stagesOfChange(db: Db, run: Run): Promise<Stage[]> {
  const stages = standingOf(run).flatMap(({ latest }) => latest ?? []);
  const copies = await db.workspace.findMany({ where: { id: { in: stages.filter(isWork).map(({ id }) => id) } } });
  const patchOf = (stage?: Stage) => Buffer.from(copies.find(({ id }) => id === stage?.id)?.patch ?? []);
  const work = stages.filter(isWork);
  const author = work.findLast((stage, index) => !patchOf(stage).equals(patchOf(work[index - 1])));
  return author && patchOf(author).length > 0 ? stages.slice(stages.indexOf(author)) : [];
}

type Heir = Pick<Session, "role" | "brief" | "state"> & { result?: string };

/** Leaves a Run's Workspace to a Session that has ended, and that whatever wakes a coder can reopen. */
export async function bequeath({ db }: Tx, services: Services, from: Session, heir: Heir): Promise<string> {
  const id = createId("session");
  const { threadId, eventId, requester, trust, placeId, visibility, hasOutsiders } = from;
  const { steerers, exposure: own } = await lineageOf(db, from.id);
  const exposure = merged(own, await exposureOfChildren(db, from.id));
  const inherited = { threadId, eventId, requester, steerers, exposure, trust, placeId, visibility, hasOutsiders };
  const roleVersion = roleNamed(services, heir.role).version;
  await db.session.createMany({ data: { id, rootId: id, roleVersion, ...inherited, ...heir } });
  await subscribe(db, id, threadId, true);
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
  return bequeath(tx, services, session, { role: writer.role, brief: session.brief, state: "stopped" });
}

/** What a stage had done when it was cut short. */
export async function keepUnfinished(db: Db, { id, stages }: Run): Promise<void> {
  const last = stages.at(-1);
  if (last && isWork(last) && (last.state === "working" || last.state === "gated")) await copyChange(db, last.id, id);
}
