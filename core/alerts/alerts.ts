import type { Tx } from "../database/store.ts";
import { createId } from "../ids.ts";
import type { Log } from "../logs/log.ts";
import { DAY_MS } from "../time.ts";

/** Tells admins of a fault. One with the same key is counted, and told again only after a day without it. */
export async function raiseAlert({ db, wake }: Tx, log: Log, alert: { key: string; title: string; evidence: string }) {
  log.error({ evidence: alert.evidence }, alert.title);
  const earlier = await db.alert.findUnique({ where: { key: alert.key } });
  const { id } = await db.alert.upsert({
    where: { key: alert.key },
    create: { id: createId("alert"), ...alert },
    update: { ...alert, count: { increment: 1 } },
  });
  if (Date.now() - Number(earlier?.updatedAt ?? 0) > DAY_MS) wake("alert", id);
}
