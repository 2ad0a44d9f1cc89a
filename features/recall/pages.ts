import { inAudiences, inPlaces } from "../../workers/feature/caller.ts";
import type { Call } from "../../workers/feature/operation.ts";
import { readableEvents } from "../../workers/operations/events.ts";

export const ID = /\b[a-z]{3}_[a-z\d]{13}\b/;

/** The page that shows what an id names, if the caller may read it. */
export async function pageOfId(call: Call, id: string): Promise<string | undefined> {
  const { services, caller } = call;
  const { db } = services.store;
  const select = { id: true } as const;
  const where = { id };
  const kept = { where: { id, ...inAudiences(caller) }, select };
  const placed = { where: { id, ...inPlaces(caller) }, select };
  const at = async (href: string, row: Promise<unknown>) => ((await row) ? href : undefined);
  const via = (other?: string) => (other ? pageOfId(call, other) : undefined);
  const decision = async (row: { sessionId: string } | null) => (await via(row?.sessionId)) && `/approvals?id=${id}`;

  switch (id.slice(0, 3)) {
    case "evt":
      return at(`/events/${id}`, db.event.findFirst({ where: { id, ...readableEvents(caller) }, select }));
    case "thr":
      return at(`/threads/${id}`, db.thread.findFirst(placed));
    case "ses":
      return at(`/sessions/${id}`, db.session.findFirst(kept));
    case "mem":
      return at(`/memory/${id}`, db.memory.findFirst(kept));
    case "art":
      return at(`/artifacts/${id}`, db.artifact.findFirst(kept));
    case "fnd":
      return at(`/findings?id=${id}`, db.finding.findFirst(placed));
    case "tsk":
      return at(`/tasks?id=${id}`, db.task.findFirst(kept));
    case "pln":
      return at("/tasks?view=plans", db.plan.findFirst(kept));
    case "sch":
      return at(`/schedules?id=${id}`, db.schedule.findFirst(kept));
    case "alr":
      return caller.reach ? undefined : at(`/alerts/${id}`, db.alert.findFirst({ where, select }));
    case "apr":
      return decision(await db.approval.findUnique({ where }));
    case "dbt":
      return decision(await db.doubt.findUnique({ where }));
    case "trn":
      return via((await db.turn.findUnique({ where }))?.eventId);
    case "eff":
      return via((await db.effect.findUnique({ where }))?.eventId);
    case "mdl":
      return via((await db.modelCall.findUnique({ where }))?.journalId);
    case "job":
      return via((await db.job.findUnique({ where }))?.workspaceId);
  }
}
