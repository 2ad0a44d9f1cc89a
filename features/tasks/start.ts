import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Authority } from "../../core/people/authority.ts";
import type { Services } from "../../core/services.ts";
import { startSession } from "../../core/sessions/start.ts";
import { paragraphs } from "../../core/text.ts";
import type { Thread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { kindFor, kindOf, usableRoles } from "../../workers/feature/kind.ts";
import { prepareRun, type Starter } from "../workflows/index.ts";
import { type Task, wakeTask } from "./tasks.ts";

export const taskRoles = (services: Services, thread: Thread) =>
  usableRoles(services, thread).filter((role) => !kindOf(services, kindFor(services, role)).isFinal);

export function taskRole(services: Services, thread: Thread, name: string) {
  const roles = taskRoles(services, thread);
  const role = roles.find((each) => each.name === name);
  if (role) return role;
  const names = roles.map((each) => each.name).join(", ");
  throw new Refusal("invalid", `No Role "${name}" can take a task. These can: ${names}.`);
}

async function starterOf(services: Services, db: Db, { role: name, workflow }: Task, thread: Thread): Promise<Starter> {
  if (workflow) return prepareRun(services, db, workflow, thread);
  const role = taskRole(services, thread, name ?? "assistant");
  return (tx, work) => startSession(tx, { ...work, ...kindFor(services, role), role, thread });
}

/** Only reads, and throws a `Refusal`. What it returns says whether the task was still open, and so has begun. */
export async function prepareTask(services: Services, db: Db, task: Task, thread: Thread) {
  const start = await starterOf(services, db, task, thread);
  return async (tx: Tx, authority: Authority): Promise<boolean> => {
    const { id, title, brief, requester } = task;
    const data = { state: "running" as const, offeredAt: task.offeredAt ?? new Date() };
    if ((await tx.db.task.updateMany({ where: { id, state: "open" }, data })).count === 0) return false;
    // Whoever begins it has seen only its title, so its brief can do nothing that its authors could not.
    const comesOf = { steerers: [...(brief ? [requester] : []), ...task.steerers], exposure: task.exposure };
    const work = { ...authority, comesOf, brief: paragraphs(title, brief) };
    const sessionId = await start(tx, { ...work, mayOwn: thread.kind !== "chat" });
    await tx.db.task.update({ where: { id }, data: { sessionId, isLeftOpen: false } });
    if (task.planId) wakeTask(tx, task);
    return true;
  };
}
