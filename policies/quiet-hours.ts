import { DateTime, IANAZone } from "luxon";
import { z } from "zod";
import { matchesName, oneOrMore, patternWithChannel } from "./patterns.ts";

const clockTime = z.string().regex(/^(?:[01]?\d|2[0-3]):[0-5]\d$/, "write a time such as 22:00");

export const quietHoursSchema = z
  .strictObject({
    from: clockTime.describe("When they begin, such as `22:00`."),
    to: clockTime.describe("When they end, such as `07:00`."),
    time_zone: z
      .string()
      .refine((zone) => IANAZone.isValidZone(zone), "write a time zone such as Europe/Berlin")
      .describe("The zone of both times, such as `Europe/Berlin`."),
    place: oneOrMore(patternWithChannel)
      .optional()
      .describe("The repositories and chats in which they hold. Default: everywhere."),
  })
  .describe("What nobody asked for waits until these hours are over.");

/** When the quiet hours that `now` falls in end, if it falls in any. */
export function quietUntil(hours: z.infer<typeof quietHoursSchema> | undefined, place: string[], now: Date) {
  if (!hours || (hours.place && !matchesName(hours.place, place))) return;
  const local = DateTime.fromJSDate(now, { zone: hours.time_zone });
  function next(time: string): DateTime {
    const [hour, minute] = time.split(":").map(Number);
    const on = (day: DateTime) => day.set({ hour, minute }).startOf("minute");
    return on(local) > local ? on(local) : on(local.plus({ days: 1 }));
  }
  return next(hours.to) < next(hours.from) ? next(hours.to).toJSDate() : undefined;
}
