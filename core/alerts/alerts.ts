import type { Db } from "../database/client.ts";
import { createId } from "../ids.ts";
import type { Log } from "../logs/log.ts";

/** Tells admins of a fault. One with the same key is counted, not repeated. */
export async function raiseAlert(db: Db, log: Log, alert: { key: string; title: string; evidence: string }) {
  log.error({ alert: alert.key, evidence: alert.evidence }, alert.title);
  await db.alert.upsert({
    where: { key: alert.key },
    create: { id: createId("alert"), ...alert },
    update: { ...alert, count: { increment: 1 } },
  });
}
