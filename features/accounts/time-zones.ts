import { IANAZone } from "luxon";
import type { Db } from "../../core/database/client.ts";
import type { Person } from "../../core/people/accounts.ts";
import type { Services } from "../../core/services.ts";
import { Refusal } from "../../policies/refusal.ts";

/** An abbreviation such as IST names several zones, and a bare offset knows nothing of summer time. */
export const isZone = (zone: string): boolean =>
  /^(?:utc$|(?!etc\/gmt.)[a-z]+\/)/i.test(zone) && IANAZone.isValidZone(zone);

export function checkTimeZone(zone: string): string {
  if (isZone(zone)) return zone;
  throw new Refusal("invalid", `"${zone}" is not a time zone such as Europe/Berlin, America/New_York or UTC.`);
}

/** What they last said on any of their accounts, or else what a profile says. Call it outside a transaction. */
export async function timeZoneOf({ store, channels }: Services, { accounts }: Person): Promise<string | undefined> {
  const said = await store.db.timeZone.findFirst({
    where: { actor: { in: accounts } },
    orderBy: { updatedAt: "desc" },
  });
  if (said) return said.zone;
  for (const account of accounts) {
    const zone = await channels.get(account.split(":")[0] ?? "")?.timeZone?.(account);
    if (zone && isZone(zone)) return zone;
  }
}

export async function keepTimeZone(db: Db, actor: string, zone: string): Promise<void> {
  await db.timeZone.upsert({ where: { actor }, create: { actor, zone }, update: { zone } });
}
