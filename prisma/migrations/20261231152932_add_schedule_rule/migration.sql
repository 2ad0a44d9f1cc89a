-- AlterTable
ALTER TABLE "Schedule" ADD COLUMN     "rule" TEXT;
