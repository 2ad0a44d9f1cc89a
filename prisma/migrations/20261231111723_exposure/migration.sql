-- AlterTable
ALTER TABLE "Approval" ADD COLUMN     "more" JSONB NOT NULL DEFAULT '[]';

-- AlterTable
ALTER TABLE "Artifact" ADD COLUMN     "exposure" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- AlterTable
ALTER TABLE "Doubt" ADD COLUMN     "exposure" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- AlterTable
ALTER TABLE "Effect" ADD COLUMN     "exposure" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- AlterTable
ALTER TABLE "Memory" ADD COLUMN     "exposure" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- AlterTable
ALTER TABLE "Schedule" ADD COLUMN     "exposure" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- AlterTable
ALTER TABLE "Session" ADD COLUMN     "exposure" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "exposure" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "steerers" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- AlterTable
ALTER TABLE "Turn" ADD COLUMN     "exposure" TEXT[] DEFAULT ARRAY[]::TEXT[];


-- What earlier work had read was not recorded, so it counts as exposed.
UPDATE "Session" SET exposure = '{unknown}', steerers = coalesce(steerers, '{}');
UPDATE "Artifact" SET exposure = '{unknown}';
UPDATE "Doubt" SET exposure = '{unknown}' WHERE "ruledBy" IS NULL OR "ruledBy" LIKE 'ses\_%';
UPDATE "Effect" SET exposure = '{unknown}'
WHERE content ->> 'kind' <> 'reaction' AND ("journalId" LIKE 'ses\_%' OR ("journalId" IS NULL AND unasked));

-- A Schedule or a task came of what had been said in its Thread.
CREATE FUNCTION pg_temp.writers(thread text, until timestamptz) RETURNS text[] LANGUAGE sql AS $$
  SELECT ARRAY(SELECT DISTINCT CASE "actorKind" WHEN 'bot' THEN 'bot' ELSE actor END FROM "Event"
    WHERE "threadId" = thread AND "sentAt" <= until AND "actorKind" <> 'self'
      AND kind IN ('message', 'edit', 'opened', 'review', 'sensor') LIMIT 51)
$$;
UPDATE "Schedule" SET exposure = pg_temp.writers((SELECT "threadId" FROM "Event" WHERE id = "eventId"), "createdAt");
UPDATE "Task" SET exposure = pg_temp.writers("threadId", "createdAt"),
  steerers = ARRAY(SELECT DISTINCT unnest(steerers) FROM "Session" WHERE "eventId" = "Task"."eventId")
WHERE "threadId" IS NOT NULL;
DROP FUNCTION pg_temp.writers;

UPDATE "Event" SET details = details || '{"exposure": ["forward"]}'
WHERE channel <> 'github' AND ((details ? 'quote' AND (channel <> 'telegram' OR NOT details ? 'replyTo'))
  OR (channel = 'telegram' AND text LIKE 'Forwarded from %'));
