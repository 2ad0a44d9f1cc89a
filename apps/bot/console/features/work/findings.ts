import { z } from "zod";
import { Fate, Severity } from "../../../../../core/database/generated/enums.ts";
import { DAY_MS, fromNow } from "../../../../../core/time.ts";
import { countFates } from "../../../../../features/review/findings/fates.ts";
import { choosePlaces, placeFilters, threadsById } from "./places.ts";
import { byCreation, cursor, filter, newestFirst, pageOf, reading, words } from "./reading.ts";

const COUNTED_DAYS = 90;

const listInput = z.object({
  ...placeFilters,
  fate: filter(z.enum(Fate)),
  severity: filter(z.enum(Severity)),
  id: words,
  before: cursor,
});

export const findings = {
  list: reading(listInput, async (call, { id, fate, severity, before, ...chosen }) => {
    const { db } = call.services.store;
    const { places, placeIds, inChosen } = await choosePlaces(call, chosen);
    const { older, paging } = newestFirst(before);
    const [newest, counts] = await Promise.all([
      db.finding.findMany({ where: { id, fate, severity, ...inChosen, ...older }, ...paging, omit: { site: true } }),
      countFates(db, { placeIds, since: fromNow(-COUNTED_DAYS * DAY_MS) }),
    ]);
    const { rows, next } = pageOf(newest, byCreation);
    const threads = await threadsById(
      call,
      rows.map(({ threadId }) => threadId),
    );
    return {
      findings: rows.map((row) => ({ ...row, thread: threads.get(row.threadId) })),
      counts,
      countedDays: COUNTED_DAYS,
      next,
      places: places.filter(({ channel }) => call.services.channels.get(channel)?.forge),
    };
  }),
};
