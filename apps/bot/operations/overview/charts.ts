import { Prisma } from "../../../../core/database/generated/client.ts";
import { DAY_MS } from "../../../../core/time.ts";
import type { Caller } from "../../../../workers/feature/caller.ts";
import type { Call } from "../../../../workers/feature/operation.ts";

const DAYS = 14;
/** Reply times are those of each day's latest requests, so that a busy day costs no more to draw. */
const SAMPLE = 100;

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

  const [turns, sessions, spend] = await Promise.all([
    db.$queryRaw<Daily<"turns" | "median" | "slow">>`
      WITH day AS (
        SELECT ${index}, count(*)::int AS turns,
          (array_agg("eventId" ORDER BY "createdAt" DESC) FILTER (WHERE requester IS NOT NULL))[:${SAMPLE}::int] AS asked
        FROM "Turn" WHERE "createdAt" >= ${start} AND ${threadIn(caller)} GROUP BY 1)
      SELECT index, turns, seconds[1] AS median, seconds[2] AS slow FROM day, LATERAL (
        SELECT percentile_cont('{0.5,0.9}'::float8[]) WITHIN GROUP (ORDER BY date_part('epoch',
          (SELECT min("createdAt") FROM "Effect" WHERE "eventId" = request AND slot IS NULL AND content->>'kind' = 'message')
          - (SELECT "receivedAt" FROM "Event" WHERE id = request))) AS seconds
        FROM unnest(asked) AS request) AS reply`,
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
    const [routed, worked] = [turns.find((row) => row.index === at), sessions.find((row) => row.index === at)];
    const spent = spend.filter(({ period }) => period === day);
    const sum = (of: "tokens" | "microUsd") => spent.reduce((all, { _sum }) => all + Number(_sum[of]), 0);
    return {
      day,
      turns: routed?.turns ?? 0,
      sessions: worked?.sessions ?? 0,
      failed: worked?.failed ?? 0,
      medianSeconds: routed?.median ?? null,
      slowSeconds: routed?.slow ?? null,
      tokens: sum("tokens"),
      usd: sum("microUsd") / 1e6,
      hasUnpriced: spent.some(({ hasUnpriced }) => hasUnpriced),
    };
  });
}
