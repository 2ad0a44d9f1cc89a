import { isReadable, type Reach } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import { type Plan as PlanRow, type PlanState, Prisma } from "../../core/database/generated/client.ts";
import { allOf } from "../../core/database/models.ts";
import type { Tx } from "../../core/database/store.ts";
import { Refusal } from "../../policies/refusal.ts";
import { closeTask, type Task, UNFINISHED } from "./tasks.ts";

/** Its tasks are in order. */
export type Plan = PlanRow & { tasks: Task[] };

export const OPEN_PLANS: PlanState[] = ["waiting", "going"];

/** With no `reach`, those of every Audience. */
type PlanQuery = { reach?: Reach; states?: PlanState[]; id?: string; limit: number };

/** Newest first. */
export async function listPlans(db: Db, { reach, states, id, limit }: PlanQuery): Promise<Plan[]> {
  const where = allOf(
    reach && isReadable(reach),
    states && Prisma.sql`state = ANY(${states}::"PlanState"[])`,
    id !== undefined && Prisma.sql`id = ${id}`,
  );
  const found = await db.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Plan" AS kept WHERE ${where} ORDER BY "createdAt" DESC LIMIT ${limit}`;
  return db.plan.findMany({
    where: { id: { in: found.map((plan) => plan.id) } },
    orderBy: { createdAt: "desc" },
    include: { tasks: { orderBy: { position: "asc" } } },
  });
}

export async function getPlan(db: Db, id: string, reach?: Reach): Promise<Plan> {
  const [plan] = await listPlans(db, { id, reach, limit: 1 });
  if (!plan) throw new Refusal("not_found", "There is no such plan here.");
  return plan;
}

/** Drops it with what is left of its tasks, and stops their work in the name `by`. */
export async function dropPlan(tx: Tx, id: string, by: string): Promise<void> {
  const where = { id, state: { in: OPEN_PLANS } };
  const { count } = await tx.db.plan.updateMany({ where, data: { state: "dropped" } });
  if (count === 0) throw new Refusal("conflict", "That plan is closed already.");
  for (const task of await tx.db.task.findMany({ where: { planId: id, state: { in: UNFINISHED } } }))
    await closeTask(tx, task.id, by, "dropped");
  tx.wake("task", id);
}
