import { alertAdmins } from "../../core/alerts/alerts.ts";
import { audienceOf } from "../../core/audience/audience.ts";
import type { Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { fromNow, MINUTE_MS, soonest } from "../../core/time.ts";
import type { Sensor } from "../../policies/sensors.ts";
import { storeReading, threadOfSensor } from "../sensors/index.ts";
import { type Calendar, staleNote, WHERE } from "./calendars.ts";
import { meetingsAhead } from "./meetings.ts";
import { mayReadCalendar } from "./readers.ts";
import { showEntry } from "./show.ts";

/** Has each sensor of this calendar tell of the meetings that are due. Returns when the next one is. */
export async function sense(services: Services, calendar: Calendar): Promise<Date | undefined> {
  const own = Object.entries(services.live.policy.sensors).filter(([, each]) => each.calendar === calendar.name);
  return soonest(await Promise.all(own.map(([name, sensor]) => tell(services, calendar, name, sensor))));
}

async function tell(services: Services, calendar: Calendar, name: string, sensor: Sensor): Promise<Date | undefined> {
  const [next] = await meetingsAhead(services.store.db, calendar, `sensor:${name}`, { minutes: sensor.minutes_before });
  if (!next || next.dueAt > new Date()) return next?.dueAt;
  const thread = await threadOfSensor(services, name, sensor);
  if (!thread) return;
  if (!(await mayReadCalendar(services, audienceOf(thread.place), calendar))) {
    const title = `The sensor ${name} may not read its calendar`;
    const evidence = `${calendar.name} is for fewer people than can read ${sensor.thread}. Change that ${WHERE}.`;
    await alertAdmins(services, { key: `sensor:${name}`, title, evidence });
    return;
  }
  const text = paragraphs(showEntry(next, calendar.timeZone ?? "UTC"), staleNote(calendar));
  const reading = { identity: next.key, isOnce: true, text, details: {} };
  return fromNow((await storeReading(services, name, sensor, thread, reading)) ? 0 : MINUTE_MS);
}
