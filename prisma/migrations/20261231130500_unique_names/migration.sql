ALTER TABLE "Place" ADD COLUMN "hasUniqueName" BOOLEAN NOT NULL DEFAULT false;

UPDATE "Place" SET "hasUniqueName" = true WHERE channel IN ('github', 'slack');
