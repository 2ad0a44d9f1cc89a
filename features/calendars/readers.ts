import { type Audience, type Kept, mayRead, reachInChats } from "../../core/audience/audience.ts";
import { personOf } from "../../core/people/accounts.ts";
import { getPlace } from "../../core/places/places.ts";
import type { Services } from "../../core/services.ts";
import { oneLine } from "../../core/text.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Calendar, WHERE } from "./calendars.ts";

/** A calendar's Audience. That of a Place is kept as it was, so opening the Place does not open the calendar. */
export type Readers = { kind: "team" | "public" } | { kind: "person"; account: string } | ({ kind: "place" } & Kept);

export const readersOf = ({ readers }: Calendar) => readers as Readers;

export const isOwn = (calendar: Calendar): boolean => readersOf(calendar).kind === "person";

export async function mayReadCalendar(services: Services, reader: Audience, calendar: Calendar): Promise<boolean> {
  const { db } = services.store;
  const readers = readersOf(calendar);
  if (readers.kind === "public") return true;
  if (reader.trust === "stranger") return false;
  if (readers.kind === "place") return mayRead(services, reader, readers);
  if (readers.kind !== "person") return (await reachInChats(services, reader)).visibilities.includes("team");
  const { owner } = await getPlace(db, reader.placeId);
  return owner !== null && (await personOf(db, owner)).accounts.includes(readers.account);
}

export const allCalendars = ({ store }: Services): Promise<Calendar[]> =>
  store.db.read<Calendar>`SELECT * FROM "Calendar" ORDER BY name`;

export async function readableCalendars(services: Services, reader: Audience, among?: Calendar[]): Promise<Calendar[]> {
  const calendars = among ?? (await allCalendars(services));
  const answers = await Promise.all(calendars.map((each) => mayReadCalendar(services, reader, each)));
  return calendars.filter((_, index) => answers[index]);
}

export const NONE_HERE = `No calendar can be read here. A person's own is read only in their DM. An admin connects one, and says who may read it, ${WHERE}.`;

/** The one of this name, or else all. One that the reader may not read is as one that is not there. */
export async function calendarsNamed(services: Services, reader: Audience, name?: string): Promise<Calendar[]> {
  const readable = await readableCalendars(services, reader);
  if (readable.length === 0) throw new Refusal("not_found", NONE_HERE);
  const named = name ? readable.filter((each) => each.name === name.toLowerCase()) : readable;
  if (named.length > 0) return named;
  const names = readable.map((each) => each.name).join(", ");
  throw new Refusal("not_found", `No calendar ${oneLine(name ?? "", 40)} can be read here. These can: ${names}.`);
}
