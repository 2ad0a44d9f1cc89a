import type { Db } from "../../core/database/client.ts";
import type { Bulletin as BulletinRow } from "../../core/database/generated/client.ts";
import { createEffect } from "../../core/effects/effects.ts";
import { createId } from "../../core/ids.ts";
import { directThreads } from "../../core/messages/direct.ts";
import type { Lease } from "../../core/queues/worker.ts";
import { listAdmins } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import { countFigures, describeFigures } from "./figures.ts";

export type Figures = {
  load: { events: number; turns: number; sessions: number; replies: number };
  failures: { sessions: number; effects: number; modelCalls: number; alerts: number };
  /** `usd` is the whole cost only where `hasUnpriced` is false. */
  spend: { calls: number; tokens: number; usd: number; hasUnpriced?: boolean };
  /** At the period's end. */
  waiting: { approvals: number; questions: number; alerts: number };
};

export type Bulletin = Omit<BulletinRow, "figures"> & { figures: Figures };

type Page = { take?: number; cursor?: { id: string }; skip?: number };

/** The latest first. */
export async function listBulletins(db: Db, page: Page = {}): Promise<Bulletin[]> {
  return (await db.bulletin.findMany({ orderBy: { to: "desc" }, ...page })) as Bulletin[];
}

/** The next one is due when the last server thought, and this one may have been given another time. */
export async function reviseBulletinTime(db: Db): Promise<void> {
  await db.lease.updateMany({ where: { queue: "watchdog", id: "bulletin" }, data: { dueAt: new Date() } });
}

/** Sums up the day that ended at the latest `atMs` after midnight. Returns when the next one ends. */
export async function sendBulletin(services: Services, lease: Lease, atMs: number | undefined): Promise<Date> {
  if (atMs === undefined) return fromNow(DAY_MS);
  const { db } = services.store;
  const end = Math.floor((Date.now() - atMs) / DAY_MS) * DAY_MS + atMs;
  const [to, next] = [new Date(end), new Date(end + DAY_MS)];
  const last = await db.bulletin.findFirst({ orderBy: { to: "desc" } });
  if (last && last.to >= to) return next;

  const from = new Date(Math.max(end - DAY_MS, Number(last?.to ?? 0)));
  const figures = await countFigures(db, from, to);
  const text = describeFigures(figures, to, end - Number(from));
  if (!text) return next;
  const threads = await directThreads(services, await listAdmins(services));
  await lease.transaction(async (tx) => {
    const id = createId("bulletin");
    await tx.db.bulletin.createMany({ data: { id, from, to, figures, text } });
    for (const thread of threads)
      await createEffect(tx, { thread, eventId: id, requester: null }, { kind: "message", text });
  });
  return next;
}
