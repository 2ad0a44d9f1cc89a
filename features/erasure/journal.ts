import { moveApproval, OPEN_APPROVALS } from "../../core/approvals/approvals.ts";
import type { Db } from "../../core/database/client.ts";
import { Prisma } from "../../core/database/generated/client.ts";
import { json } from "../../core/database/statements.ts";
import type { Tx } from "../../core/database/store.ts";
import { ownMessageKey } from "../../core/events/event.ts";
import type { Step } from "../../core/journals/step.ts";
import { revoke } from "../../core/queues/leases.ts";
import { LIVE } from "../../core/sessions/sessions.ts";
import { indexArtifact } from "../recall/index.ts";
import { among, eraseInRows } from "./columns.ts";
import type { Work } from "./search.ts";
import { type Erasers, eraseInStep, withoutUnreadable } from "./steps.ts";
import type { Erase } from "./words.ts";

export async function stepsOf(db: Db, id: string): Promise<Step[]> {
  const rows = await db.step.findMany({ where: { journalId: id }, orderBy: { index: "asc" } });
  return rows.map(({ data }) => data as Step);
}

/** The Steps that erasing would change, as they would be, by their places. */
export async function erasedSteps(steps: Step[], erasers: Erasers): Promise<Map<number, Step>> {
  const changed = new Map<number, Step>();
  for (const [index, step] of steps.entries()) {
    const erased = await eraseInStep(step, erasers);
    if (JSON.stringify(erased) !== JSON.stringify(step)) changed.set(index, erased);
  }
  return changed;
}

/** Its worker has the words in memory, so it is fenced, and a successor goes on from the journal. Call it first. */
export async function interrupt({ db, wake }: Tx, { id, threadId }: Work): Promise<void> {
  const [queue, leased] = id.startsWith("ses_") ? (["session", id] as const) : (["router", threadId] as const);
  await revoke(db, queue, leased);
  wake(queue, leased);
}

export async function eraseJournal(db: Db, work: Work, erasers: Erasers, dropsImages: boolean): Promise<void> {
  const steps = await stepsOf(db, work.id);
  const changed = await erasedSteps(steps, erasers);
  for (const [index, step] of steps.entries()) {
    const erased = changed.get(index) ?? step;
    const data = json(work.isLive ? erased : withoutUnreadable(erased, dropsImages));
    if (data === json(step)) continue;
    await db.$executeRaw`UPDATE "Step" SET data = ${data}::jsonb WHERE "journalId" = ${work.id} AND index = ${index}`;
  }
}

/** Erases in Effects and in the Events that hold their words. Gives the ids of those Events. */
export async function eraseInEffects(db: Db, where: Prisma.Sql, erase: Erase): Promise<string[]> {
  const ids = await eraseInRows(db, "Effect", where, erase);
  return ids.length > 0 ? eraseInRows(db, "Event", among("key", ids.map(ownMessageKey)), erase) : [];
}

/** Erases in all that a Turn or a Session made. Gives the ids of what changed and can be shown elsewhere. */
export async function eraseProducts(tx: Tx, work: Work, erase: Erase): Promise<string[]> {
  const { db } = tx;
  const by = (column: string) => among(column, [work.id]);
  const events = await eraseInEffects(db, by("journalId"), erase);
  await eraseInRows(db, "ModelCall", Prisma.sql`${by("journalId")} AND error IS NOT NULL`, erase);
  await eraseInRows(db, "Hold", by("journalId"), erase);
  await eraseInRows(db, "InboxItem", Prisma.sql`${among("eventId", [work.eventId])} AND kind = 'handed_back'`, erase);
  if (!work.id.startsWith("ses_")) return events;

  for (const table of ["Doubt", "Watch"] as const) await eraseInRows(db, table, by("sessionId"), erase);
  for (const table of ["Stage", "Review", "Workspace"] as const) await eraseInRows(db, table, by("id"), erase);
  const approvals = await eraseInRows(db, "Approval", by("sessionId"), erase);
  // It was for one exact action, which can no longer be done.
  const where = { id: { in: approvals }, state: { in: OPEN_APPROVALS } };
  for (const open of await db.approval.findMany({ where })) await moveApproval(tx, open, open.state, "withdrawn");
  const artifacts = await eraseInRows(db, "Artifact", by("sessionId"), erase);
  for (const id of artifacts)
    await indexArtifact(db, await db.artifact.findUniqueOrThrow({ where: { id } }), work.threadId);
  const jobs = await eraseInRows(db, "Job", Prisma.sql`${by("workspaceId")} AND state = 'done'`, erase);
  if (!work.isLive) await eraseInFiles(db, work.id, erase, jobs.length > 0);
  const found = Prisma.sql`${by("reviewId")} AND "threadId" = ${work.threadId}`;
  const findings = await eraseInRows(db, "Finding", found, erase);
  return [...events, ...artifacts, ...findings, ...(await eraseInRows(db, "Session", by("id"), erase))];
}

/** Only the lines that a patch adds are Heddle's. The Runner's copy goes, and is made again if the Session is reopened. */
async function eraseInFiles(db: Db, id: string, erase: Erase, wasHandled: boolean): Promise<void> {
  const workspace = await db.workspace.findUnique({ where: { id } });
  // A finished stage's change is still its Run's to deliver.
  const { rootId } = await db.session.findUniqueOrThrow({ where: { id } });
  const isInUse = await db.session.count({ where: { id: rootId, state: { in: LIVE } } });
  if (!workspace || isInUse) return;
  const before = Buffer.from(workspace.patch).toString();
  let after = "";
  for (const line of before.split(/(?<=\n)/))
    after += /^\+(?!\+\+ )/.test(line) ? `+${await erase(line.slice(1))}` : line;
  if (after === before && !wasHandled) return;
  const files = after === before ? {} : { patch: Buffer.from(after), tree: null };
  await db.workspace.update({ where: { id }, data: { ...files, epoch: { increment: 1 }, mustDiscard: true } });
}
