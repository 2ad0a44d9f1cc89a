import { Prisma } from "../database/generated/client.ts";
import { statusSlot } from "./effects.ts";

/** Whether the row `effect` is work for someone: no status, nudge or reaction, and no word of an Alert or a Bulletin. */
export const IS_WORK = Prisma.sql`starts_with(effect."eventId", 'evt_')
  AND effect.content->>'kind' NOT IN ('reaction', 'removal')
  AND (effect.slot IS NULL OR NOT (starts_with(effect.slot, ${statusSlot("")}) OR starts_with(effect.slot, 'nudge:')))`;

/** Whether it is a reply that arrived. One that is edited in place, such as a plan, counts when it first does. */
export const IS_REPLY = Prisma.sql`${IS_WORK} AND effect.state = 'sent' AND effect.content->>'kind' IN ('message', 'review')
  AND (effect.slot IS NULL OR NOT EXISTS (SELECT FROM "Effect" AS earlier
    WHERE earlier."threadId" = effect."threadId" AND earlier.slot = effect.slot AND earlier.seq < effect.seq
      AND earlier.state = 'sent'))`;
