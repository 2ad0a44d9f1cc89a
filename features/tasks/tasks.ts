import { z } from "zod";
import { isReadable, type Kept, keptOf, type Reach } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import { Prisma, type Task, type TaskState } from "../../core/database/generated/client.ts";
import { allOf } from "../../core/database/models.ts";
import type { Tx } from "../../core/database/store.ts";
import { createId } from "../../core/ids.ts";
import { isLive, type Session, stopSessionFrom } from "../../core/sessions/sessions.ts";
import { Refusal } from "../../policies/refusal.ts";

export type { Task };

export const UNFINISHED: TaskState[] = ["open", "running"];

export const MAX_PER_PLACE = 1000;

export const taskTitle = z
  .string()
  .trim()
  .min(1, "A task needs a title.")
  .max(300, "A task's title may have 300 characters.")
  .transform((title) => title.replace(/\s+/g, " "));

type Fields = Pick<Task, "title" | "owner" | "priority">;

type NewTask = Pick<Task, "title" | "requester"> &
  Partial<Omit<Task, "id" | "state" | "createdAt" | "updatedAt" | keyof Kept>>;

function checkedTitle(title: string): string {
  const { data, error } = taskTitle.safeParse(title);
  if (error) throw new Refusal("invalid", error.issues[0]?.message ?? error.message);
  return data;
}

/** Has a task, or its plan, looked at for what is ready. */
export const wakeTask = (tx: Tx, { id, planId }: Pick<Task, "id" | "planId">) => tx.wake("task", planId ?? id);

/** Throws a `Refusal` unless the Place has room for so many more. */
export async function requireRoom(db: Db, placeId: string, more: number): Promise<void> {
  if ((await db.task.count({ where: { placeId, state: { in: UNFINISHED } } })) + more > MAX_PER_PLACE)
    throw new Refusal("conflict", `A repository or chat may have ${MAX_PER_PLACE} open tasks. Close some first.`);
}

export async function addTask(tx: Tx, audience: Kept, fields: NewTask, id = createId("task")): Promise<Task> {
  const title = checkedTitle(fields.title);
  await requireRoom(tx.db, audience.placeId, 1);
  const task = await tx.db.task.create({ data: { id, ...keptOf(audience), ...fields, title } });
  if (task.role || task.workflow) wakeTask(tx, task);
  return task;
}

/** Adds a to-do, unless its Audience has an open one of that title. */
export async function ensureTask(db: Db, audience: Kept, task: NewTask): Promise<void> {
  const title = { equals: task.title, mode: "insensitive" } as const;
  if ((await db.task.count({ where: { ...keptOf(audience), state: { in: UNFINISHED }, title } })) > 0) return;
  await db.task.createMany({ data: { id: createId("task"), ...keptOf(audience), ...task } });
}

/** For the muse, whose reading of a conversation must never move a plan on. */
export async function finishTasks(db: Db, ids: string[]): Promise<void> {
  await db.task.updateMany({ where: { id: { in: ids }, state: "open", planId: null }, data: { state: "done" } });
}

/** With no `reach`, those of every Audience. */
type TaskQuery = { reach?: Reach; placeIds?: string[]; states?: TaskState[]; id?: string; limit: number };

/** The most pressing first, a plan's in its order, and of closed ones the latest. */
export function listTasks(db: Db, { reach, placeIds, states, id, limit }: TaskQuery): Promise<Task[]> {
  const where = allOf(
    reach && isReadable(reach),
    placeIds && Prisma.sql`"placeId" = ANY(${placeIds}::text[])`,
    states && Prisma.sql`state = ANY(${states}::"TaskState"[])`,
    id !== undefined && Prisma.sql`id = ${id}`,
  );
  return db.$queryRaw`
    SELECT * FROM "Task" AS kept WHERE ${where}
    ORDER BY CASE WHEN state IN ('done', 'dropped') THEN "updatedAt" END DESC, priority,
      coalesce((SELECT "createdAt" FROM "Plan" WHERE id = "planId"), "createdAt") DESC, position
    LIMIT ${limit}`;
}

export const openTasks = (db: Db, reach: Reach, placeIds: string[], limit: number): Promise<Task[]> =>
  listTasks(db, { reach, placeIds, states: UNFINISHED, limit });

/** One that is out of reach is refused as one that does not exist. */
export async function getTask(db: Db, id: string, reach?: Reach): Promise<Task> {
  const [task] = await listTasks(db, { id, reach, limit: 1 });
  if (!task) throw new Refusal("not_found", "There is no such task here.");
  return task;
}

/** The caller has checked who may. */
export function changeTask({ db }: Tx, id: string, { title, owner, priority }: Partial<Fields>): Promise<Task> {
  const data = { title: title === undefined ? undefined : checkedTitle(title), owner, priority };
  return db.task.update({ where: { id }, data });
}

/** Stops whatever is at work on it, in the name `by`. Its plan goes on to the next. */
export async function closeTask(tx: Tx, id: string, by: string, state: "done" | "dropped" = "done"): Promise<void> {
  // Its Session goes first, as one that is ending writes to the task; and again after, as one may just have started.
  await stopWork(tx, await getTask(tx.db, id), by);
  const [task] = await tx.db.task.updateManyAndReturn({ where: { id, state: { in: UNFINISHED } }, data: { state } });
  if (!task) throw new Refusal("conflict", "That task is closed already.");
  await stopWork(tx, task, by);
  if (task.planId) wakeTask(tx, task);
}

async function stopWork(tx: Tx, { sessionId }: Task, by: string): Promise<void> {
  const session = sessionId && (await tx.db.session.findUnique({ where: { id: sessionId } }));
  if (session && isLive(session)) await stopSessionFrom(tx, session, by, session.threadId);
}

/** A Session's report closes its task. After a failure or a stop, the task waits for a person. */
export async function settleTask(tx: Tx, { id: sessionId, state }: Pick<Session, "id" | "state">): Promise<void> {
  const tasks = await tx.db.task.updateManyAndReturn({
    where: { sessionId, isLeftOpen: false, state: { in: state === "done" ? UNFINISHED : ["running"] } },
    data: { state: state === "done" ? "done" : "open" },
  });
  for (const task of tasks) if (task.planId) wakeTask(tx, task);
}

/** Its Session's report then closes nothing. The task waits for a person, and so does its plan. */
export async function leaveOpen(tx: Tx, sessionId: string): Promise<void> {
  const where = { sessionId, state: { in: UNFINISHED } };
  for (const task of await tx.db.task.updateManyAndReturn({ where, data: { state: "open", isLeftOpen: true } }))
    if (task.planId) wakeTask(tx, task);
}

/** A Session that only starts another has not done its task, which ends with that one. */
export const passTaskOn = ({ db }: Tx, from: string, to: string) =>
  db.task.updateMany({
    where: { sessionId: from, isLeftOpen: false, state: { in: UNFINISHED } },
    data: { sessionId: to },
  });

/** It waits for a person: it is neither offered again nor started by its plan. */
export async function reopenTask({ db }: Tx, id: string): Promise<void> {
  const where = { id, state: { notIn: UNFINISHED } };
  const data = { state: "open", offeredAt: new Date(), sessionId: null, isLeftOpen: false } as const;
  const { count } = await db.task.updateMany({ where, data });
  if (count === 0) throw new Refusal("conflict", "That task is not closed.");
}
