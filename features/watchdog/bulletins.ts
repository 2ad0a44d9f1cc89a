import type { Db } from "../../core/database/client.ts";
import type { Bulletin as BulletinRow } from "../../core/database/generated/client.ts";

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

export const latestBulletin = async (db: Db): Promise<Bulletin | undefined> =>
  (await listBulletins(db, { take: 1 }))[0];
