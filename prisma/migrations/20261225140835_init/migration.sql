-- CreateEnum
CREATE TYPE "ApprovalState" AS ENUM ('pending', 'approved', 'denied', 'expired', 'withdrawn', 'used');

-- CreateEnum
CREATE TYPE "Visibility" AS ENUM ('public', 'team', 'restricted');

-- CreateEnum
CREATE TYPE "ThreadKind" AS ENUM ('issue', 'pull', 'review_thread', 'branch', 'repository', 'thread', 'chat');

-- CreateEnum
CREATE TYPE "EventKind" AS ENUM ('message', 'edit', 'deletion', 'opened', 'closed', 'reopened', 'labeled', 'revision', 'review', 'push', 'ci', 'installation', 'other');

-- CreateEnum
CREATE TYPE "ActorKind" AS ENUM ('person', 'bot', 'self');

-- CreateEnum
CREATE TYPE "Outcome" AS ENUM ('ignore', 'command', 'follow_up', 'request', 'candidate', 'start');

-- CreateEnum
CREATE TYPE "InboxKind" AS ENUM ('request', 'candidate', 'handed_back', 'follow_up', 'signal', 'context');

-- CreateEnum
CREATE TYPE "Trust" AS ENUM ('admin', 'trusted', 'stranger');

-- CreateEnum
CREATE TYPE "SessionState" AS ENUM ('running', 'waiting', 'done', 'stopped', 'failed');

-- CreateEnum
CREATE TYPE "EffectState" AS ENUM ('pending', 'sending', 'sent', 'failed', 'unknown', 'shadow');

-- CreateTable
CREATE TABLE "UnsealedAudit" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "entry" JSONB NOT NULL,

    CONSTRAINT "UnsealedAudit_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "PolicyVersion" (
    "version" INTEGER NOT NULL,
    "source" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "note" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "PolicyVersion_pkey" PRIMARY KEY ("version")
);

-- CreateTable
CREATE TABLE "RoleVersion" (
    "name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "source" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "removed" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "RoleVersion_pkey" PRIMARY KEY ("name","version")
);

-- CreateTable
CREATE TABLE "Pause" (
    "id" BOOLEAN NOT NULL DEFAULT true,
    "author" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Pause_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Account" (
    "actor" TEXT NOT NULL,
    "personId" TEXT NOT NULL,
    "trust" "Trust",

    CONSTRAINT "Account_pkey" PRIMARY KEY ("actor")
);

-- CreateTable
CREATE TABLE "Approval" (
    "id" TEXT NOT NULL,
    "sessionId" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "args" JSONB NOT NULL,
    "shown" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "decider" TEXT,
    "adminsDecide" BOOLEAN NOT NULL,
    "grant" JSONB,
    "state" "ApprovalState" NOT NULL DEFAULT 'pending',
    "decidedBy" TEXT,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Approval_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Doubt" (
    "id" TEXT NOT NULL,
    "sessionId" TEXT NOT NULL,
    "placeId" TEXT NOT NULL,
    "question" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "stage" INTEGER NOT NULL,
    "holder" TEXT,
    "heldUntil" TIMESTAMPTZ(3) NOT NULL,
    "ruling" TEXT,
    "ruledBy" TEXT,
    "ruledAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Doubt_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Spend" (
    "budget" TEXT NOT NULL,
    "period" TEXT NOT NULL,
    "tokens" BIGINT NOT NULL,
    "microUsd" BIGINT NOT NULL,
    "reservedTokens" BIGINT NOT NULL,
    "reservedMicroUsd" BIGINT NOT NULL,

    CONSTRAINT "Spend_pkey" PRIMARY KEY ("period","budget")
);

-- CreateTable
CREATE TABLE "Place" (
    "id" TEXT NOT NULL,
    "channel" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "visibility" "Visibility" NOT NULL,
    "address" JSONB NOT NULL,
    "owner" TEXT,
    "hasOutsiders" BOOLEAN NOT NULL DEFAULT false,
    "repoFile" JSONB,
    "repoFileAt" TIMESTAMPTZ(3),
    "joined" BOOLEAN NOT NULL DEFAULT true,
    "asOf" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Place_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Thread" (
    "id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "placeId" TEXT NOT NULL,
    "kind" "ThreadKind" NOT NULL,
    "parentId" TEXT,
    "number" INTEGER,
    "title" TEXT NOT NULL,
    "url" TEXT,
    "requester" TEXT,
    "address" JSONB NOT NULL,
    "muted" BOOLEAN NOT NULL DEFAULT false,
    "reviewsPaused" BOOLEAN NOT NULL DEFAULT false,
    "historyLoaded" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Thread_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Event" (
    "id" TEXT NOT NULL,
    "seq" BIGSERIAL NOT NULL,
    "key" TEXT NOT NULL,
    "channel" TEXT NOT NULL,
    "threadId" TEXT,
    "kind" "EventKind" NOT NULL,
    "actor" TEXT NOT NULL,
    "actorName" TEXT NOT NULL,
    "actorKind" "ActorKind" NOT NULL,
    "subject" TEXT,
    "text" TEXT NOT NULL,
    "addressed" BOOLEAN NOT NULL,
    "command" TEXT,
    "url" TEXT,
    "details" JSONB NOT NULL,
    "sentAt" TIMESTAMPTZ(3) NOT NULL,
    "receivedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "outcome" "Outcome",
    "rule" TEXT,
    "facts" JSONB,

    CONSTRAINT "Event_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "InboxItem" (
    "id" BIGSERIAL NOT NULL,
    "inboxId" TEXT NOT NULL,
    "eventId" TEXT NOT NULL,
    "kind" "InboxKind" NOT NULL,
    "note" TEXT,
    "readBy" TEXT,

    CONSTRAINT "InboxItem_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Turn" (
    "id" TEXT NOT NULL,
    "threadId" TEXT NOT NULL,
    "eventId" TEXT NOT NULL,
    "requester" TEXT,
    "trust" "Trust" NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "endedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Turn_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "id" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "roleVersion" INTEGER NOT NULL,
    "parentId" TEXT,
    "rootId" TEXT NOT NULL,
    "brief" TEXT NOT NULL,
    "threadId" TEXT NOT NULL,
    "eventId" TEXT NOT NULL,
    "requester" TEXT,
    "trust" "Trust" NOT NULL,
    "steerers" TEXT[],
    "placeId" TEXT NOT NULL,
    "visibility" "Visibility" NOT NULL,
    "state" "SessionState" NOT NULL DEFAULT 'running',
    "waitingFor" TEXT,
    "result" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Subscription" (
    "sessionId" TEXT NOT NULL,
    "threadId" TEXT NOT NULL,
    "mayOwn" BOOLEAN NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Subscription_pkey" PRIMARY KEY ("sessionId","threadId")
);

-- CreateTable
CREATE TABLE "Step" (
    "journalId" TEXT NOT NULL,
    "index" INTEGER NOT NULL,
    "data" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Step_pkey" PRIMARY KEY ("journalId","index")
);

-- CreateTable
CREATE TABLE "ModelCall" (
    "id" TEXT NOT NULL,
    "journalId" TEXT NOT NULL,
    "eventId" TEXT NOT NULL,
    "tier" TEXT NOT NULL,
    "model" TEXT NOT NULL,
    "inputTokens" INTEGER NOT NULL,
    "cachedTokens" INTEGER NOT NULL,
    "outputTokens" INTEGER NOT NULL,
    "durationMs" INTEGER NOT NULL,
    "microUsd" INTEGER,
    "error" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "ModelCall_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Effect" (
    "id" TEXT NOT NULL,
    "seq" BIGSERIAL NOT NULL,
    "threadId" TEXT NOT NULL,
    "eventId" TEXT NOT NULL,
    "journalId" TEXT,
    "slot" TEXT,
    "content" JSONB NOT NULL,
    "madeBy" JSONB NOT NULL,
    "unasked" BOOLEAN NOT NULL DEFAULT false,
    "awaited" BOOLEAN NOT NULL DEFAULT false,
    "state" "EffectState" NOT NULL DEFAULT 'pending',
    "dueAt" TIMESTAMPTZ(3),
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "resent" BOOLEAN NOT NULL DEFAULT false,
    "sent" JSONB NOT NULL DEFAULT '[]',
    "error" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Effect_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Lease" (
    "queue" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "fence" BIGSERIAL NOT NULL,
    "dueAt" TIMESTAMPTZ(3),
    "heldUntil" TIMESTAMPTZ(3),
    "sweptAt" TIMESTAMPTZ(3),
    "attempts" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Lease_pkey" PRIMARY KEY ("queue","id")
);

-- CreateTable
CREATE TABLE "Alert" (
    "id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "evidence" TEXT NOT NULL,
    "count" INTEGER NOT NULL DEFAULT 1,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Alert_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ChannelState" (
    "key" TEXT NOT NULL,
    "value" JSONB NOT NULL,

    CONSTRAINT "ChannelState_pkey" PRIMARY KEY ("key")
);

-- CreateIndex
CREATE INDEX "Account_personId_idx" ON "Account"("personId");

-- CreateIndex
CREATE INDEX "Approval_sessionId_idx" ON "Approval"("sessionId");

-- CreateIndex
CREATE INDEX "Approval_state_createdAt_idx" ON "Approval"("state", "createdAt");

-- CreateIndex
CREATE INDEX "Doubt_placeId_key_idx" ON "Doubt"("placeId", "key");

-- CreateIndex
CREATE INDEX "Doubt_sessionId_idx" ON "Doubt"("sessionId");

-- CreateIndex
CREATE INDEX "Place_channel_name_idx" ON "Place"("channel", "name");

-- CreateIndex
CREATE UNIQUE INDEX "Thread_key_key" ON "Thread"("key");

-- CreateIndex
CREATE INDEX "Thread_placeId_number_idx" ON "Thread"("placeId", "number");

-- CreateIndex
CREATE UNIQUE INDEX "Event_key_key" ON "Event"("key");

-- CreateIndex
CREATE INDEX "Event_seq_idx" ON "Event"("seq");

-- CreateIndex
CREATE INDEX "Event_url_idx" ON "Event" USING HASH ("url");

-- CreateIndex
CREATE INDEX "Event_threadId_sentAt_seq_idx" ON "Event"("threadId", "sentAt", "seq");

-- CreateIndex
CREATE INDEX "Event_unadmitted" ON "Event"("threadId", "seq") WHERE (outcome IS NULL);

-- CreateIndex
CREATE INDEX "InboxItem_inboxId_id_idx" ON "InboxItem"("inboxId", "id") WHERE ("readBy" IS NULL);

-- CreateIndex
CREATE INDEX "InboxItem_eventId_idx" ON "InboxItem"("eventId");

-- CreateIndex
CREATE INDEX "InboxItem_readBy_idx" ON "InboxItem"("readBy");

-- CreateIndex
CREATE INDEX "Turn_threadId_idx" ON "Turn"("threadId") WHERE ("endedAt" IS NULL);

-- CreateIndex
CREATE INDEX "Session_threadId_createdAt_idx" ON "Session"("threadId", "createdAt");

-- CreateIndex
CREATE INDEX "Session_placeId_updatedAt_idx" ON "Session"("placeId", "updatedAt");

-- CreateIndex
CREATE INDEX "Session_state_updatedAt_idx" ON "Session"("state", "updatedAt");

-- CreateIndex
CREATE INDEX "Session_parentId_idx" ON "Session"("parentId");

-- CreateIndex
CREATE INDEX "Session_eventId_idx" ON "Session"("eventId");

-- CreateIndex
CREATE INDEX "Subscription_threadId_idx" ON "Subscription"("threadId");

-- CreateIndex
CREATE INDEX "ModelCall_journalId_idx" ON "ModelCall"("journalId");

-- CreateIndex
CREATE INDEX "ModelCall_eventId_idx" ON "ModelCall"("eventId");

-- CreateIndex
CREATE INDEX "Effect_threadId_seq_idx" ON "Effect"("threadId", "seq") WHERE ("dueAt" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Effect_threadId_slot_idx" ON "Effect"("threadId", "slot");

-- CreateIndex
CREATE INDEX "Effect_eventId_idx" ON "Effect"("eventId");

-- CreateIndex
CREATE UNIQUE INDEX "Lease_fence_key" ON "Lease"("fence");

-- CreateIndex
CREATE UNIQUE INDEX "Alert_key_key" ON "Alert"("key");

-- AddForeignKey
ALTER TABLE "Thread" ADD CONSTRAINT "Thread_placeId_fkey" FOREIGN KEY ("placeId") REFERENCES "Place"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Event" ADD CONSTRAINT "Event_threadId_fkey" FOREIGN KEY ("threadId") REFERENCES "Thread"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "InboxItem" ADD CONSTRAINT "InboxItem_eventId_fkey" FOREIGN KEY ("eventId") REFERENCES "Event"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Session" ADD CONSTRAINT "Session_threadId_fkey" FOREIGN KEY ("threadId") REFERENCES "Thread"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Session" ADD CONSTRAINT "Session_placeId_fkey" FOREIGN KEY ("placeId") REFERENCES "Place"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Subscription" ADD CONSTRAINT "Subscription_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "Session"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Subscription" ADD CONSTRAINT "Subscription_threadId_fkey" FOREIGN KEY ("threadId") REFERENCES "Thread"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Effect" ADD CONSTRAINT "Effect_threadId_fkey" FOREIGN KEY ("threadId") REFERENCES "Thread"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
