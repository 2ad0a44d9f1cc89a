-- A Run's progress is now its Session's status, which is kept true and taken down at its end.
UPDATE "Effect" SET slot = 'status:' || "journalId"
WHERE "journalId" IN (SELECT id FROM "Session" WHERE state IN ('running', 'waiting')) AND slot = 'run:' || "journalId";
