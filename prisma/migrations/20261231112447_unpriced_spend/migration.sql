-- AlterTable
ALTER TABLE "Spend" ADD COLUMN     "hasUnpriced" BOOLEAN NOT NULL DEFAULT false;

-- Calls are not on record by budget, so each budget of a day or month in which one had no price is marked.
UPDATE "Spend" SET "hasUnpriced" = true
WHERE tokens > 0 AND ("microUsd" = 0 OR period IN (
  SELECT DISTINCT to_char("createdAt" AT TIME ZONE 'UTC', format)
  FROM "ModelCall", unnest(ARRAY['YYYY-MM-DD', 'YYYY-MM']) AS format
  WHERE "microUsd" IS NULL AND "inputTokens" > 0));
