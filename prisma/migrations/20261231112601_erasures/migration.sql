-- CreateEnum
CREATE TYPE "ErasureKind" AS ENUM ('memory', 'deletion', 'edit', 'upgrade');

-- AlterTable
ALTER TABLE "Event" ADD COLUMN     "erasedAt" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "Thread" ADD COLUMN     "erasedTitle" TEXT;

-- AlterTable
ALTER TABLE "Workspace" ADD COLUMN     "mustDiscard" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "Erasure" (
    "id" TEXT NOT NULL,
    "kind" "ErasureKind" NOT NULL,
    "texts" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "echoes" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "markers" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "eventIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "askedIn" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "turnId" TEXT,
    "since" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "isBegun" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "Erasure_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Workspace_runner_idx" ON "Workspace"("runner") WHERE ("mustDiscard");

-- Until now, what was forgotten or deleted was only hidden, and a pasted credential was kept. The workers see to both.
INSERT INTO "Erasure" (id, kind) SELECT 'ers_upgrade', 'upgrade' WHERE EXISTS (SELECT FROM "Event");
INSERT INTO "Lease" (queue, id, "dueAt") SELECT 'erasure', id, now() FROM "Erasure";
