import type { Db } from "../../core/database/client.ts";
import { Prisma } from "../../core/database/generated/client.ts";
import type { Retention } from "../../policies/retention.ts";

/** A row that is old enough to go, and where a sweep stands once it has been weighed. */
export type Mark = { id: string; at: Date; seq?: bigint };

/** One kind of thing that grows, walked from its oldest in the order of an index. */
export type Sweep = {
  kind: string;
  /** With none, the cut-off is now. */
  days?: keyof Retention;
  /** The next batch of those from before the cut-off. */
  next(db: Db, cutOff: Date, after?: Mark): Promise<Mark[]>;
  /** Deletes those that nothing needs, and says how many. It runs in a transaction. */
  prune(db: Db, ids: string[], cutOff: Date): Promise<number>;
};

export const BATCH = 200;

/** All but `only` are names in Heddle's own schema, and never outside text. */
export function byAge(table: string, { time = "createdAt", key = "id", only = Prisma.sql`true`, size = BATCH } = {}) {
  const [from, at, id] = [table, time, key].map((name) => Prisma.raw(`"${name}"`));
  return (db: Db, cutOff: Date, after: Mark = { id: "", at: new Date(0) }) =>
    db.$queryRaw<Mark[]>`
      SELECT ${id} AS id, ${at} AS at FROM ${from}
      WHERE ${only} AND ${at} < ${cutOff} AND ${at} >= ${after.at} AND (${at} > ${after.at} OR ${id} > ${after.id})
      ORDER BY ${at}, ${id} LIMIT ${size}`;
}
