-- AlterTable
ALTER TABLE "Workspace" ADD COLUMN     "baseBranch" TEXT,
ADD COLUMN     "picks" TEXT[],
ADD COLUMN     "tip" TEXT;
