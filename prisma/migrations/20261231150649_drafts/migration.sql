-- CreateTable
CREATE TABLE "Draft" (
    "id" TEXT NOT NULL,
    "threadId" TEXT NOT NULL,
    "eventId" TEXT NOT NULL,
    "journalId" TEXT,
    "effectId" TEXT,
    "text" TEXT NOT NULL,
    "sent" JSONB,
    "busyUntil" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Draft_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "Draft_journalId_key" ON "Draft"("journalId");

-- CreateIndex
CREATE UNIQUE INDEX "Draft_effectId_key" ON "Draft"("effectId");

-- CreateIndex
CREATE INDEX "Draft_threadId_idx" ON "Draft"("threadId");
