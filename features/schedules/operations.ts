import { z } from "zod";
import { ScheduleKind } from "../../core/database/generated/enums.ts";
import { inAudiences } from "../../workers/feature/caller.ts";
import { byId, filter, words } from "../../workers/feature/input.ts";
import { action, query, type StoreCall } from "../../workers/feature/operation.ts";
import { placeChoices } from "../../workers/operations/homes.ts";
import { labelAccounts } from "../../workers/operations/labels.ts";
import { pageArgs, pageOf } from "../../workers/operations/paging.ts";
import { threadsById } from "../../workers/operations/places.ts";
import { found, inertRows } from "../../workers/operations/reading.ts";
import { formOperations, takesSchedules, versionOf } from "./form.ts";
import { isUndated, meetingsOf, showMeetings } from "./meetings.ts";
import { cancelFor } from "./owner.ts";
import { showRule } from "./rules.ts";
import { cancellable, liveSchedules } from "./schedules.ts";
import { nextMoments } from "./timing.ts";

const scheduleSchema = z.object({
  id: z.string(),
  kind: z.enum(ScheduleKind),
  text: z.string(),
  cron: z.string().nullable().describe("Null for one that fires once, or by a rule."),
  rule: z
    .string()
    .nullable()
    .describe("The DTSTART and RRULE of RFC 5545, whose times are read on the clocks of `timeZone`."),
  meetings: z
    .object({ calendar: z.string(), minutes: z.number(), titled: z.string().optional() })
    .nullable()
    .describe("Of one that fires some minutes before each meeting of a calendar."),
  timeZone: z.string(),
  nextAt: z.date().describe("In the year 9999 while its calendar has no meeting to come."),
  creator: z.string(),
  threadId: z.string(),
  place: z.string().optional().describe("The name of its repository or chat."),
});

export const scheduleOperations = {
  ...formOperations,
  places: query({ needs: "operator" }, (call) => placeChoices(call, (place) => takesSchedules(call, place))),
  list: query(
    {
      needs: "viewer",
      input: z.object({
        state: filter(z.literal("ended")),
        kind: filter(z.enum(ScheduleKind)),
        id: words,
        before: words,
      }),
    },
    async (call, { state, kind, id, before }) => {
      const { caller } = call;
      const { store } = call.services;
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
        threadsById(call, items),
      ]);
      const schedules = items.map((row) => {
        const { id, kind, text, cron, rule, timeZone, nextAt, creator, threadId } = row;
        const meetings = meetingsOf(row);
        const firings = nextAt && !isUndated(row) ? nextMoments({ ...row, nextAt }) : [];
        return {
          id,
          kind,
          text,
          cron,
          repeats: meetings ? showMeetings(meetings) : rule && showRule(rule),
          timeZone,
          nextAt,
          firings,
          creator: person(creator),
          thread: { id: threadId, name: thread.get(threadId)?.name ?? threadId },
          version: versionOf(row),
          isOwn: caller.accounts.includes(creator),
        };
      });
      return { schedules, next, id };
    },
  ),
  find: query(
    {
      api: { route: "GET /schedules", scope: "chat", summary: "List the Schedules that have not ended, soonest first" },
      returns: z.object({ schedules: z.array(scheduleSchema) }),
    },
    async (call: StoreCall) => {
      const { db } = call.services.store;
      const live = await inertRows(call, await liveSchedules(db, inAudiences(call.caller)), "text");
      const places = await db.place.findMany({ where: { id: { in: live.map(({ placeId }) => placeId) } } });
      return {
        schedules: live.map((each) => ({
          ...each,
          meetings: meetingsOf(each) ?? null,
          place: places.find(({ id }) => id === each.placeId)?.name,
        })),
      };
    },
  ),
  cancel: action(
    {
      needs: "operator",
      api: { route: "DELETE /schedules/:id", scope: "chat", summary: "Cancel a Schedule" },
      input: byId,
      returns: byId,
      says: () => "Cancelled.",
    },
    async ({ services, caller }: StoreCall, given) => {
      const { store } = services;
      if (caller.reach)
        found((await liveSchedules(store.db, { ...given, ...inAudiences(caller) }))[0], "Schedule", given.id);
      // Whoever reads everything steers everybody's work.
      const schedule = await cancellable(store.db, given.id, caller.accounts, !caller.reach);
      await store.transaction((tx) => cancelFor(tx, services, schedule, caller.actor));
      return { id: schedule.id };
    },
  ),
};
