import { Prisma } from "../../core/database/generated/client.ts";
import { byAge, type Sweep } from "./sweep.ts";

/** A small table whose rows nothing else needs, once they are as `only` says. */
function plain(kind: string, table: string, time: string, only = Prisma.sql`true`, key = "id"): Sweep {
  const [from, id] = [table, key].map((name) => Prisma.raw(`"${name}"`));
  return {
    kind,
    days: "events_days",
    next: byAge(table, { time, key, only }),
    prune: (db, ids) => db.$executeRaw`DELETE FROM ${from} WHERE ${id} = ANY(${ids}::text[]) AND ${only}`,
  };
}

/** Each day's rows are a batch. Each month's totals stay. */
const spending: Sweep = {
  kind: "daily_spending",
  days: "events_days",
  next: (db, cutOff, after) => db.$queryRaw`
    SELECT period AS id, now() AS at FROM "Spend"
    WHERE period > ${after?.id ?? ""} AND period < ${cutOff.toISOString().slice(0, 10)} AND length(period) = 10
    ORDER BY period LIMIT 1`,
  prune: async (db, days) => (await db.spend.deleteMany({ where: { period: { in: days } } })).count,
};

/** They are of no use from the moment that they expire, whatever the policy says. */
const expired = (kind: string, table: string, key = "hash"): Sweep => ({
  ...plain(kind, table, "expiresAt", Prisma.sql`"expiresAt" < now()`, key),
  days: undefined,
});

export const recordSweeps: Sweep[] = [
  plain("schedules", "Schedule", "createdAt", Prisma.sql`"nextAt" IS NULL`),
  plain("tasks", "Task", "updatedAt", Prisma.sql`state IN ('done', 'dropped') AND "planId" IS NULL`),
  plain("plans", "Plan", "createdAt", Prisma.sql`state IN ('done', 'dropped')`),
  plain("alerts", "Alert", "updatedAt", Prisma.sql`state = 'closed' AND told = 'closed'`),
  plain("bulletins", "Bulletin", "to"),
  spending,
  expired("codes", "Code"),
  expired("passes", "Pass"),
  expired("allowances", "Allowance", "actor"),
];
