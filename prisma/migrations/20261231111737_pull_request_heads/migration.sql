-- AlterTable
ALTER TABLE "Review" ADD COLUMN     "base" TEXT;

-- CreateTable
CREATE TABLE "Head" (
    "threadId" TEXT NOT NULL,
    "sha" TEXT NOT NULL,
    "placeId" TEXT NOT NULL,
    "base" TEXT,
    "unread" TEXT,
    "overriddenBy" TEXT,
    "isCurrent" BOOLEAN NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Head_pkey" PRIMARY KEY ("threadId","sha")
);

-- CreateIndex
CREATE INDEX "Head_placeId_sha_idx" ON "Head"("placeId", "sha");
