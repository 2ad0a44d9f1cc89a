import type { Db } from "../database/client.ts";
import type { Task } from "../database/generated/client.ts";
import { createId } from "../ids.ts";
import { isReadable, type Kept, keptOf } from "../memory/readable.ts";
import type { Reach } from "../places/audience.ts";

export type { Task };

type NewTask = Pick<Task, "title" | "owner" | "requester" | "priority" | "sources" | "url">;

/** Adds a to-do, unless its Audience has an open one of that title. */
export async function ensureTask(db: Db, audience: Kept, task: NewTask): Promise<void> {
  const title = { equals: task.title, mode: "insensitive" } as const;
  if ((await db.task.count({ where: { ...keptOf(audience), state: "open", title } })) > 0) return;
  await db.task.createMany({ data: { id: createId("task"), ...keptOf(audience), ...task } });
}

export async function finishTasks(db: Db, ids: string[]): Promise<void> {
  await db.task.updateMany({ where: { id: { in: ids }, state: "open" }, data: { state: "done" } });
}

/** Those of these Places that are within reach, the most pressing first. */
export function openTasks(db: Db, reach: Reach, placeIds: string[], limit: number): Promise<Task[]> {
  return db.$queryRaw`
    SELECT * FROM "Task" AS kept WHERE state = 'open' AND "placeId" = ANY(${placeIds}::text[]) AND ${isReadable(reach)}
    ORDER BY priority, "createdAt" DESC LIMIT ${limit}`;
}
