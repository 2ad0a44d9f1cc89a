import type { Db } from "../../../core/database/client.ts";
import type { Fate, Finding } from "../../../core/database/generated/client.ts";
import type { Remark } from "../../../core/forge/forge.ts";

export type { Finding as StoredFinding };

export const findingsOf = (db: Db, threadId: string): Promise<Finding[]> =>
  db.finding.findMany({ where: { threadId }, orderBy: [{ createdAt: "asc" }, { path: "asc" }, { line: "asc" }] });

/** One that was ignored is open again if its pull request is. */
export const isOpen = ({ fate }: Finding): boolean => fate === "open" || fate === "ignored";

export const latestReview = (db: Db, threadId: string) =>
  db.review.findFirst({ where: { threadId }, orderBy: { createdAt: "desc" } });

/** A pull request's head, and the branch that it is to go into. Against another branch, a commit is another change. */
export type Revision = { sha: string; base?: string | null };

export const reviewOf = (db: Db, threadId: string, { sha, base }: Revision) =>
  db.review.findFirst({ where: { threadId, sha, base: base ?? undefined }, orderBy: { createdAt: "desc" } });

/** A review that shadow mode held back, or of which nothing could be delivered, is not said. Its Effects stay on record. */
export async function forgetUnseen(db: Db, threadId: string): Promise<void> {
  await db.$executeRaw`
    WITH unseen AS (
      DELETE FROM "Review" WHERE "threadId" = ${threadId} AND id IN (
        SELECT "journalId" FROM "Effect" WHERE "threadId" = ${threadId} AND content->>'kind' IN ('review', 'summary')
        GROUP BY "journalId" HAVING bool_and(state = 'shadow' OR (state = 'failed' AND sent = '[]')))
      RETURNING id)
    DELETE FROM "Finding" WHERE "threadId" = ${threadId} AND "reviewId" IN (SELECT id FROM unseen)`;
}

/** The first fate holds. Says whether this was it. */
export async function settleFinding(db: Db, id: string, fate: "fixed" | "dismissed", by: string): Promise<boolean> {
  const unsettled: Fate[] = ["open", "ignored"];
  const data = { fate, settledBy: by, settledAt: new Date() };
  return (await db.finding.updateMany({ where: { id, fate: { in: unsettled } }, data })).count > 0;
}

/** What is open when a pull request closes was ignored, until the pull request is reopened. */
export async function setIgnored(db: Db, threadId: string, isIgnored: boolean): Promise<void> {
  await db.finding.updateMany({
    where: { threadId, fate: isIgnored ? "open" : "ignored" },
    data: isIgnored ? { fate: "ignored", settledAt: new Date() } : { fate: "open", settledAt: null },
  });
}

export async function recordThumbs(db: Db, threadId: string, remarks: Remark[]): Promise<void> {
  for (const { findingId: id, thumbs } of remarks) {
    if (!id || !thumbs) continue;
    await db.finding.updateMany({ where: { id, threadId }, data: { thumbsUp: thumbs.up, thumbsDown: thumbs.down } });
  }
}
