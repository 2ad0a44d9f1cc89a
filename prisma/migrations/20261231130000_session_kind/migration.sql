-- AlterTable
ALTER TABLE "Session" ADD COLUMN     "kind" TEXT NOT NULL DEFAULT 'work';

UPDATE "Session" session SET kind = CASE
  WHEN role = 'conductor' THEN 'run'
  WHEN EXISTS (SELECT FROM "Step" WHERE "journalId" = session.id AND index = 0 AND data ->> 'name' = 'assignment')
    THEN 'review_part'
  WHEN id IN (SELECT id FROM "Stage" WHERE gate = 'verdict') THEN 'verdict'
  WHEN id IN (SELECT unnest(ARRAY[holder, "ruledBy"]) FROM "Doubt") THEN 'ruling'
  WHEN (role, "roleVersion") IN (
    SELECT name, version FROM "RoleVersion" WHERE source ~ 'allowed-tools["'']?\s*:[^:]*\msubmit_review\M') THEN 'review'
  WHEN role = 'describer' THEN 'description'
  ELSE 'work' END;

-- Whoever waited on a review that was replaced waits on the one that took its place.
UPDATE "ReportRequest" request SET "sessionId" = live.id FROM "Session" replaced, "Session" live
WHERE replaced.id = request."sessionId" AND replaced.kind = 'review' AND replaced.state = 'stopped'
  AND (live."threadId", live.role) = (replaced."threadId", replaced.role) AND live."parentId" IS NULL
  AND live.state IN ('running', 'waiting')
  AND NOT EXISTS (SELECT FROM "ReportRequest" other WHERE other."threadId" = request."threadId"
    AND (other."sessionId" = live.id OR (other."sessionId" > request."sessionId" AND other."sessionId" IN (
      SELECT id FROM "Session" WHERE "threadId" = live."threadId" AND role = live.role AND state = 'stopped'))));
