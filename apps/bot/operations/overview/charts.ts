import { Prisma } from "../../../../core/database/generated/client.ts";
import { IS_REPLY } from "../../../../core/effects/replies.ts";
import { DAY_MS } from "../../../../core/time.ts";
import type { Caller } from "../../../../workers/feature/caller.ts";
import type { Call } from "../../../../workers/feature/operation.ts";

const DAYS = 14;

const EVERYTHING = Prisma.sql`true`;

const threadIn = ({ placeIds }: Caller) =>
  placeIds
    ? Prisma.sql`"threadId" IN (SELECT id FROM "Thread" WHERE "placeId" = ANY(${placeIds}::text[]))`
    : EVERYTHING;

/** `inAudiences`, in SQL. */
const audienceIn = ({ reach, placeIds }: Caller) =>
  reach
    ? Prisma.sql`("placeId" = ANY(${reach.placeIds}::text[])
        OR ("placeId" = ANY(${placeIds}::text[]) AND visibility = ANY(${reach.visibilities}::"Visibility"[])))`
    : EVERYTHING;

type Daily<Figures extends string> = ({ index: number } & Record<Figures, number | null>)[];

/** A row for each of the last days, oldest first. Days are UTC's, as budgets' are. */
export async function readDays({ services, caller }: Call) {
  const { db } = services.store;
  const start = new Date((Math.floor(Date.now() / DAY_MS) - DAYS + 1) * DAY_MS);
  const days = Array.from({ length: DAYS }, (_, at) =>
    new Date(start.getTime() + at * DAY_MS).toISOString().slice(0, 10),
  );
  const index = Prisma.sql`floor(date_part('epoch', "createdAt" - ${start}::timestamptz) / 86400)::int AS index`;
  const budget = { in: caller.placeIds?.map((id) => `place ${id}`) ?? ["total"] };

  const [turns, replies, sessions, spend] = await Promise.all([
    db.$queryRaw<Daily<"turns">>`
      SELECT ${index}, count(*)::int AS turns FROM "Turn" WHERE "createdAt" >= ${start} AND ${threadIn(caller)} GROUP BY 1`,
    // Word that a request has failed is quick, and is no answer to it.
    db.$queryRaw<Daily<"requests" | "answered" | "median" | "slow">>`
      WITH request AS (
        SELECT id, "threadId", "receivedAt" AS "createdAt" FROM "Event"
        WHERE "receivedAt" >= ${start} AND id IN (
          SELECT "eventId" FROM "Turn" WHERE "createdAt" >= ${start} AND requester IS NOT NULL AND ${threadIn(caller)})),
      reply AS (
        SELECT "eventId" AS id, "threadId", min("arrivedAt") AS at FROM "Effect" AS effect
        WHERE "createdAt" >= ${start} AND ${IS_REPLY} AND content->>'failed' IS NULL GROUP BY 1, 2)
      SELECT ${index}, count(*)::int AS requests, count(at)::int AS answered,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY date_part('epoch', at - "createdAt")) AS median,
        percentile_cont(0.9) WITHIN GROUP (ORDER BY date_part('epoch', at - "createdAt")) AS slow
      FROM request LEFT JOIN reply USING (id, "threadId") GROUP BY 1`,
    db.$queryRaw<Daily<"sessions" | "failed">>`
      SELECT ${index}, count(*) FILTER (WHERE state <> 'failed')::int AS sessions,
        count(*) FILTER (WHERE state = 'failed')::int AS failed
      FROM "Session" WHERE "createdAt" >= ${start} AND "parentId" IS NULL AND ${audienceIn(caller)} GROUP BY 1`,
    db.spend.groupBy({
      by: ["period", "hasUnpriced"],
      where: { period: { in: days }, budget },
      _sum: { tokens: true, microUsd: true },
    }),
  ]);

  return days.map((day, at) => {
    const isOfDay = (row: { index: number }) => row.index === at;
    const [routed, replied, worked] = [turns.find(isOfDay), replies.find(isOfDay), sessions.find(isOfDay)];
    const spent = spend.filter(({ period }) => period === day);
    const sum = (of: "tokens" | "microUsd") => spent.reduce((all, { _sum }) => all + Number(_sum[of]), 0);
    return {
      day,
      turns: routed?.turns ?? 0,
      sessions: worked?.sessions ?? 0,
      failed: worked?.failed ?? 0,
      requests: replied?.requests ?? 0,
      answered: replied?.answered ?? 0,
      medianSeconds: replied?.median ?? null,
      slowSeconds: replied?.slow ?? null,
      tokens: sum("tokens"),
      usd: sum("microUsd") / 1e6,
      hasUnpriced: spent.some(({ hasUnpriced }) => hasUnpriced),
    };
  });
}
