import type { Secret } from "../../core/config/secret.ts";
import type { Db } from "../../core/database/client.ts";
import { type Check, fail, ok, warn } from "../../core/health/check.ts";
import { counted } from "../../core/text.ts";
import type { Policy } from "../../policies/schema.ts";
import { addressOf, type Calendar, WHERE } from "./calendars.ts";

/** Reads each feed afresh, and stores nothing. */
export async function checkCalendars(db: Db, { sensors }: Policy, secret: Secret) {
  const calendars = await db.calendar.findMany({ orderBy: { name: "asc" } });
  const unknown = Object.entries(sensors)
    .filter(([, { calendar }]) => calendar && !calendars.some(({ name }) => name === calendar))
    .map(([name, { calendar }]) =>
      fail(
        `sensor ${name}`,
        `The sensor ${name} names the calendar ${calendar}, which is not connected.`,
        `Add it ${WHERE}.`,
      ),
    );
  return async () => [...(await Promise.all(calendars.map((each) => check(each, secret)))), ...unknown];
}

async function check(calendar: Calendar, secret: Secret): Promise<Check> {
  const name = `calendar ${calendar.name}`;
  try {
    const { readFeed } = await import("./feed/index.ts");
    const { entries, leftOut } = await (await readFeed(addressOf(secret, calendar), calendar.timeZone)).parse();
    const count = entries.filter(({ endsAt }) => endsAt > new Date()).length;
    const detail = `The ${name} can be read, and has ${count || "nothing"} to come in the next year.`;
    if (leftOut.length === 0) return ok(name, detail);
    const lines = [`${detail} It is read without ${counted(leftOut.length, "event")}:`, ...leftOut.slice(0, 5)];
    return warn(name, lines.join("\n"), "Save each again in the calendar's own program.");
  } catch (error) {
    return fail(name, `The ${name} cannot be read. ${(error as Error).message}`, `Change its address ${WHERE}.`);
  }
}
