import type { Secret } from "../../core/config/secret.ts";
import type { Db } from "../../core/database/client.ts";
import type { Calendar, CalendarEntry } from "../../core/database/generated/client.ts";
import { hashOf } from "../../core/hash.ts";
import { seal, unseal } from "../../core/secrets/seal.ts";
import { DAY_MS, MINUTE_MS, type Span, showTime } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";

export type { Calendar };

export type Entry = Omit<CalendarEntry, "calendarName" | "hash">;

export const READ_EVERY_MS = 5 * MINUTE_MS;
export const WHERE = "in the console, under Settings, Calendars";

const AT_ONCE = 1000;

export const spanKept = (now: Date): Span => ({
  since: new Date(now.getTime() - 35 * DAY_MS),
  until: new Date(now.getTime() + 370 * DAY_MS),
});

export const alertKey = (name: string) => `calendar:${name}`;

const sealName = (name: string) => `calendar ${name}`;

export const sealAddress = (secret: Secret, name: string, address: string) => seal(secret, sealName(name), { address });

export function addressOf(secret: Secret, { name, sealed }: Calendar): string {
  try {
    return unseal<{ address: string }>(secret, { name: sealName(name), sealed }).address;
  } catch {
    throw new Refusal("conflict", "Its address was saved under another secret key. Enter it again.");
  }
}

/** Has the address redacted from now on, and each long part of it that could be its key. */
export function conceal(hide: (owner: string, secrets: string[]) => void, name: string, address: string): void {
  const { pathname, search, password } = new URL(address);
  hide(sealName(name), [address, password, ...(`${pathname}${search}`.match(/(?=[\w-]*\d)[\w-]{16,}/g) ?? [])]);
}

/** Writes only what has changed. */
export async function storeEntries(db: Db, calendarName: string, entries: Entry[]): Promise<void> {
  const fresh = new Map(entries.map((entry) => [hashOf(entry), entry]));
  await db.send`DELETE FROM "CalendarEntry" WHERE "calendarName" = ${calendarName}
    AND hash NOT IN (SELECT unnest(${[...fresh.keys()]}::text[]))`;
  for (const { hash } of await db.calendarEntry.findMany({ where: { calendarName }, select: { hash: true } }))
    fresh.delete(hash);
  const rows = [...fresh].map(([hash, entry]) => ({ ...entry, calendarName, hash }));
  for (let at = 0; at < rows.length; at += AT_ONCE)
    await db.calendarEntry.createMany({ data: rows.slice(at, at + AT_ONCE) });
}

/** For whoever is told of its entries, while it cannot be read. */
export const staleNote = ({ name, fault, readAt }: Calendar): string | undefined =>
  fault ? `The calendar ${name} could last be read at ${showTime(readAt)}, so this may be out of date.` : undefined;
