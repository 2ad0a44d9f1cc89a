-- AlterTable
ALTER TABLE "Code" ADD COLUMN     "openedAt" TIMESTAMPTZ(3),
ADD COLUMN     "openerId" TEXT,
ADD COLUMN     "pressedAt" TIMESTAMPTZ(3),
ADD COLUMN     "refusedId" TEXT;
