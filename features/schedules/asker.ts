import type { Journal } from "../../core/journals/journal.ts";
import { personOf } from "../../core/people/accounts.ts";
import { isAdmin } from "../../core/rights/trust.ts";
import { DeniedError, type ToolResult } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";

/** A Schedule has one person's rights for a long time, so only that person's own words may shape it. */
export async function askerOf({ services, session }: SessionContext) {
  const { db } = services.store;
  const { requester, steerers, eventId } = await db.session.findUniqueOrThrow({ where: { id: session.id } });
  const cause = await db.event.findUnique({ where: { id: eventId } });
  if (!requester || cause?.kind === "schedule")
    throw new DeniedError("Work that a Schedule started cannot change Schedules. Do the task itself, now.");
  const person = await personOf(db, requester);
  if (steerers.some((steerer) => !person.accounts.includes(steerer)))
    throw new DeniedError("Someone else has steered this work. Whoever wants the change must ask for it afresh.");
  return { requester, person, admin: isAdmin(services, person) };
}

/** Code has said what was done, so the model need not, unless another of its calls is still to run or to explain. */
export function confirmed({ run }: Journal): ToolResult {
  const round = run.slice(run.findLastIndex(({ kind }) => kind === "answer"));
  const calls = round[0]?.kind === "answer" ? round[0].answer.calls.length : 0;
  const done = round.filter((step) => step.kind === "result" && !step.fault && !step.next && !step.awaits).length;
  const isOnlyScheduling = run.every(
    (step) => step.kind !== "answer" || step.answer.calls.every(({ name }) => /schedule|time_zone|^ask$/.test(name)),
  );
  const next = isOnlyScheduling && done === calls - 1 ? ({ do: "end" } as const) : undefined;
  return { text: "Done, and confirmed in the Thread. Do not say it again.", next };
}
