import { z } from "zod";
import { Fate, Severity } from "../../core/database/generated/enums.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import { filter, words } from "../../workers/feature/input.ts";
import { byCreation, cursor, firstRows, more, newestFirst, pageBy } from "../../workers/operations/paging.ts";
import { choosePlaces, placeFilters, threadsById } from "../../workers/operations/places.ts";
import { reading } from "../../workers/operations/reading.ts";
import { countFates } from "./findings/fates.ts";

const COUNTED_DAYS = 90;
const REPOSITORIES = 8;

const listInput = z.object({
  ...placeFilters,
  fate: filter(z.enum(Fate)),
  severity: filter(z.enum(Severity)),
  id: words,
  before: cursor,
  more,
});

export const findingOperations = {
  list: reading(listInput, async (call, { id, fate, severity, before, more, ...chosen }) => {
    const { db } = call.services.store;
    const { places, placeIds, inChosen } = await choosePlaces(call, chosen);
    const { older, paging } = newestFirst(before);
    const [newest, { rows: counts, cut }] = await Promise.all([
      db.finding.findMany({ where: { id, fate, severity, ...inChosen, ...older }, ...paging, omit: { site: true } }),
      firstRows(REPOSITORIES, more, () => countFates(db, { placeIds, since: fromNow(-COUNTED_DAYS * DAY_MS) })),
    ]);
    const { rows, next } = pageBy(newest, byCreation);
    const threads = await threadsById(call, rows);
    return {
      findings: rows.map((row) => ({ ...row, thread: threads.get(row.threadId) })),
      counts,
      cut,
      countedDays: COUNTED_DAYS,
      next,
      places: places.filter(({ channel }) => call.services.channels.get(channel)?.forge),
    };
  }),
};
