-- AlterEnum
ALTER TYPE "EventKind" ADD VALUE 'release';

-- AlterTable
ALTER TABLE "Schedule" ADD COLUMN     "recipient" JSONB;
