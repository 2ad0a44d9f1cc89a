import type { Db } from "../../core/database/client.ts";
import { Prisma } from "../../core/database/generated/client.ts";
import { idsOf } from "../../core/ids.ts";
import { removeSources } from "../recall/index.ts";
import { byAge, type Sweep } from "./sweep.ts";

/** One Session may have thousands of Steps. */
const SESSIONS_PER_BATCH = 10;

/** These Sessions with all their descendants, less each family of which any member is still needed. */
const spentFamilies = (db: Db, roots: string[], cutOff: Date) => db.$queryRaw<{ id: string }[]>`
  WITH RECURSIVE root AS (SELECT id FROM "Session" WHERE id = ANY(${roots}::text[]) FOR UPDATE SKIP LOCKED),
  family AS (
    SELECT id, id AS root FROM root
    UNION ALL SELECT child.id, family.root FROM family JOIN "Session" AS child ON child."parentId" = family.id
  ), needed AS (
    SELECT family.root FROM family JOIN "Session" AS session USING (id)
    WHERE state IN ('running', 'waiting') OR "updatedAt" >= ${cutOff}
      OR EXISTS (SELECT FROM "Lease" WHERE queue IN ('session', 'coder') AND id = session.id)
      OR EXISTS (SELECT FROM "Effect" WHERE "dueAt" IS NOT NULL AND "journalId" = session.id)
      OR EXISTS (SELECT FROM "Job" WHERE "workspaceId" = session.id AND state <> 'done')
      OR EXISTS (SELECT FROM "Task" WHERE "sessionId" = session.id AND state = 'running')
      OR EXISTS (SELECT FROM "Workspace" JOIN "Event" ON "threadId" = "pullThreadId"
        WHERE "Workspace".id = session.id AND "sentAt" >= ${cutOff})
  )
  SELECT id FROM family WHERE root NOT IN (SELECT root FROM needed)`;

/** A Session that has ended can be reopened, so it keeps all that it has until it goes whole. */
async function pruneSessions(db: Db, roots: string[], cutOff: Date): Promise<number> {
  const ids = idsOf(await spentFamilies(db, roots, cutOff));
  if (ids.length === 0) return 0;
  const theirs = { in: ids };
  const artifacts = idsOf(
    await db.$queryRaw`DELETE FROM "Artifact" WHERE "sessionId" = ANY(${ids}::text[]) RETURNING id`,
  );
  await removeSources(db, artifacts);
  await db.hiddenSource.deleteMany({ where: { sourceId: { in: [...ids, ...artifacts] } } });
  await db.step.deleteMany({ where: { journalId: theirs } });
  await db.inboxItem.deleteMany({ where: { OR: [{ readBy: theirs }, { inboxId: theirs, readBy: null }] } });
  await db.approval.deleteMany({ where: { sessionId: theirs } });
  await db.doubt.deleteMany({ where: { sessionId: theirs, ruling: null } });
  await db.workspace.deleteMany({ where: { id: theirs } });
  await db.relay.deleteMany({ where: { id: theirs } });
  await db.run.deleteMany({ where: { id: theirs } });
  await db.watch.deleteMany({ where: { sessionId: theirs } });
  await db.task.updateMany({ where: { sessionId: theirs }, data: { sessionId: null } });
  await db.spend.deleteMany({ where: { period: "", budget: { in: ids.map((id) => `session ${id}`) } } });
  return (await db.session.deleteMany({ where: { id: theirs } })).count;
}

const sessions = ["done", "stopped", "failed"].map((state): Sweep => {
  const only = Prisma.sql`state = ${state}::"SessionState" AND "parentId" IS NULL`;
  const next = byAge("Session", { time: "updatedAt", only, size: SESSIONS_PER_BATCH });
  return { kind: "sessions", days: "sessions_days", next, prune: pruneSessions };
});

const turns: Sweep = {
  kind: "turns",
  days: "calls_days",
  next: byAge("Turn"),
  async prune(db, ids) {
    const gone = await db.$queryRaw<{ id: string }[]>`
      DELETE FROM "Turn" WHERE id = ANY(${ids}::text[]) AND "endedAt" IS NOT NULL RETURNING id`;
    await db.step.deleteMany({ where: { journalId: { in: idsOf(gone) } } });
    return gone.length;
  },
};

const calls: Sweep = {
  kind: "model_calls",
  days: "calls_days",
  next: byAge("ModelCall"),
  prune: (db, ids) => db.$executeRaw`
    DELETE FROM "ModelCall" AS call WHERE id = ANY(${ids}::text[])
      AND reservation IS NULL
      AND NOT EXISTS (SELECT FROM "Session" WHERE id = call."journalId" AND state IN ('running', 'waiting'))`,
};

export const workSweeps: Sweep[] = [...sessions, turns, calls];
