-- AlterTable
ALTER TABLE "Finding" ADD COLUMN     "isFolded" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "wasThere" BOOLEAN NOT NULL DEFAULT false;
