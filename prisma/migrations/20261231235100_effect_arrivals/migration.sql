ALTER TABLE "Effect" ADD COLUMN "arrivedAt" TIMESTAMPTZ(3);

-- The audit record knows when earlier ones arrived. Only the days that the console charts are worth the time.
UPDATE "Effect" SET "arrivedAt" = entry.at FROM "AuditEntry" AS entry
WHERE entry.at > now() - interval '15 days' AND entry.record ->> 'kind' = 'effect'
  AND entry.record ->> 'outcome' = 'sent' AND entry.record ->> 'subject' = "Effect".id;
