import { z } from "zod";
import { ScheduleKind } from "../../core/database/generated/enums.ts";
import { inAudiences } from "../../workers/feature/caller.ts";
import { byId } from "../../workers/feature/input.ts";
import { action, query } from "../../workers/feature/operation.ts";
import { labelAccounts, labelThreads } from "../../workers/operations/labels.ts";
import { pageArgs, pageOf } from "../../workers/operations/paging.ts";
import { cancellable, cancelSchedule } from "./schedules.ts";
import { nextFiring, showMoment } from "./timing.ts";

const maybe = z.string().optional();

export const scheduleOperations = {
  list: query(
    {
      needs: "viewer",
      input: z.object({
        state: z.literal("ended").optional(),
        kind: z.enum(ScheduleKind).optional(),
        id: maybe,
        before: maybe,
      }),
    },
    async ({ services: { store, redact }, caller }, { state, kind, id, before }) => {
      const page = { limit: 50, before };
      const rows = await store.db.schedule.findMany({
        where: { ...inAudiences(caller), ...(id ? { id } : { kind, nextAt: state ? null : { not: null } }) },
        orderBy: [state ? { createdAt: "desc" } : { nextAt: "asc" }, { id: "asc" }],
        ...pageArgs(page),
      });
      const { items, next } = pageOf(rows, page);
      const [person, thread] = await Promise.all([
        labelAccounts(
          store.db,
          items.map(({ creator }) => creator),
        ),
        labelThreads(
          store.db,
          items.map(({ threadId }) => threadId),
        ),
      ]);
      const schedules = items.map(({ id, kind, text, cron, timeZone, nextAt, creator, threadId }) => {
        const after = cron && nextAt ? nextFiring(cron, timeZone, nextAt) : undefined;
        const firings = [nextAt, after].flatMap((moment) => (moment ? showMoment(moment, timeZone) : []));
        return {
          id,
          kind,
          text: redact(text),
          cron,
          timeZone,
          nextAt,
          firings,
          creator: person(creator),
          thread: thread(threadId),
        };
      });
      return { schedules, next, id, isFiltered: Boolean(state ?? kind ?? id) };
    },
  ),

  /** Operators steer everybody's work. */
  cancel: action({ needs: "operator", input: byId }, async ({ services: { store }, caller }, given) => {
    const { id } = await cancellable(store.db, given.id, caller.accounts, true);
    await store.transaction((tx) => cancelSchedule(tx, id, caller.actor));
    return "Cancelled.";
  }),
};
