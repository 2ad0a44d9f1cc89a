import type { Db } from "../../../core/database/client.ts";
import type { Fate, Severity } from "../../../core/database/generated/client.ts";

// These check no Audience.

/** `repository` is `owner/name`, and `since` bounds when a finding was made. */
export type FateQuery = { repository?: string; since?: Date };

export type FateCounts = Record<Fate | "findings" | "thumbsUp" | "thumbsDown", number> & { repository: string };

export type FindingFate = Record<"id" | "repository" | "path" | "title", string> &
  Record<"pull" | "line" | "thumbsUp" | "thumbsDown", number> & {
    url: string | null;
    severity: Severity;
    fate: Fate;
    /** The commit that fixed it, or who dismissed it. */
    settledBy: string | null;
    createdAt: Date;
  };

/** One row for each repository, the one with the most findings first. */
export function countFates(db: Db, query: FateQuery & { placeIds?: string[] } = {}): Promise<FateCounts[]> {
  const { repository, since = new Date(0), placeIds } = query;
  return db.$queryRaw`
    SELECT place.name AS repository, count(*)::int AS findings,
      count(*) FILTER (WHERE fate = 'open')::int AS open, count(*) FILTER (WHERE fate = 'fixed')::int AS fixed,
      count(*) FILTER (WHERE fate = 'dismissed')::int AS dismissed,
      count(*) FILTER (WHERE fate = 'ignored')::int AS ignored,
      sum("thumbsUp")::int AS "thumbsUp", sum("thumbsDown")::int AS "thumbsDown"
    FROM "Finding" finding JOIN "Place" place ON place.id = finding."placeId"
    WHERE finding."createdAt" >= ${since} AND lower(place.name) = lower(coalesce(${repository}, place.name))
      AND coalesce(place.id = ANY(${placeIds}::text[]), true)
    GROUP BY place.id ORDER BY findings DESC, place.name`;
}

/** Newest first. */
export function listFates(db: Db, query: FateQuery & { limit?: number } = {}): Promise<FindingFate[]> {
  const { repository, since = new Date(0), limit = 50 } = query;
  return db.$queryRaw`
    SELECT finding.id, place.name AS repository, thread.number AS pull, thread.url, path, line, severity::text,
      finding.title, fate::text, "settledBy", "thumbsUp", "thumbsDown", finding."createdAt"
    FROM "Finding" finding JOIN "Place" place ON place.id = finding."placeId"
      JOIN "Thread" thread ON thread.id = finding."threadId"
    WHERE finding."createdAt" >= ${since} AND lower(place.name) = lower(coalesce(${repository}, place.name))
    ORDER BY finding."createdAt" DESC, finding.id LIMIT ${limit}`;
}
