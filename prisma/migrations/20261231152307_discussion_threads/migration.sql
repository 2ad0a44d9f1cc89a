-- AlterEnum
ALTER TYPE "ThreadKind" ADD VALUE 'discussion';
