import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Services } from "../../core/services.ts";
import { LIVE } from "../../core/sessions/sessions.ts";
import { type InThread, startSession, type Work } from "../../core/sessions/start.ts";
import { isChat, type Thread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import { CONDUCTOR, needsCheckout, type Workflow } from "../../policies/workflow.ts";
import { getWorkflow } from "./workflows.ts";

/** Starts work in a Thread, and gives its Session's id. */
export type Starter = (tx: Tx, work: Omit<Work & InThread, "kind" | "role" | "thread">) => Promise<string>;

export function roleNamed({ live }: Services, name: string) {
  const role = live.roles.get(name);
  if (!role) throw new Refusal("not_found", `There is no Role "${name}".`);
  return role;
}

export const canRunIn = (thread: Thread, workflow: Workflow): boolean => !(needsCheckout(workflow) && isChat(thread));

/** Throws a `Refusal` unless this Thread is one that the workflow can run in. */
export async function workflowFor(services: Services, db: Db, name: string, thread: Thread) {
  const workflow = await getWorkflow(db, name);
  for (const { role } of workflow.stages) roleNamed(services, role);
  if (!canRunIn(thread, workflow))
    throw new Refusal("invalid", `${workflow.name} changes a repository, so ask for it on an issue or a pull request.`);
  return workflow;
}

/** Only reads, so that a `Refusal` comes before anything has changed. */
export async function prepareRun(services: Services, db: Db, name: string, thread: Thread): Promise<Starter> {
  const { name: workflow, source } = await workflowFor(services, db, name, thread);
  const role = roleNamed(services, CONDUCTOR);
  const where = { threadId: thread.id, kind: "run", requester: { not: null }, state: { in: LIVE } };
  if (!isChat(thread) && (await db.session.count({ where })) > 0)
    throw new Refusal("conflict", "A workflow is under way here already. Stop it first, or wait for its end.");
  return async (tx, work) => {
    const id = await startSession(tx, { ...work, kind: "run", role, thread });
    await tx.db.run.createMany({ data: { id, workflow, source } });
    return id;
  };
}
