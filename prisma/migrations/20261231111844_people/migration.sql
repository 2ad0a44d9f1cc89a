-- AlterTable
ALTER TABLE "Lease" ADD COLUMN     "isBehind" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Runner" ADD COLUMN     "author" TEXT;

-- CreateTable
CREATE TABLE "Identity" (
    "actor" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "login" TEXT,

    CONSTRAINT "Identity_pkey" PRIMARY KEY ("actor")
);

-- CreateTable
CREATE TABLE "Binding" (
    "login" TEXT NOT NULL,
    "actor" TEXT,
    "isOpen" BOOLEAN NOT NULL,
    "isNamed" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "Binding_pkey" PRIMARY KEY ("login")
);

-- CreateTable
CREATE TABLE "Allowance" (
    "actor" TEXT NOT NULL,
    "used" INTEGER NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Allowance_pkey" PRIMARY KEY ("actor")
);

-- CreateIndex
CREATE UNIQUE INDEX "Identity_userId_key" ON "Identity"("userId");

-- CreateIndex
CREATE UNIQUE INDEX "Identity_login_key" ON "Identity"("login");

-- CreateIndex
CREATE INDEX "Binding_actor_idx" ON "Binding"("actor");

-- CreateIndex
CREATE INDEX "Event_ahead" ON "Event"("threadId", "actor") WHERE ((outcome IS NULL) AND ((details ->> 'isBehind'::text) IS NULL));

-- CreateIndex
CREATE INDEX "Event_judged" ON "Event"("actor", "seq") WHERE ((facts ->> 'given'::text) IS NOT NULL);

-- Who made each Runner's token has been on the audit record all along.
UPDATE "Runner" SET author = added.actor
FROM (
  SELECT DISTINCT ON (entry ->> 'subject') entry ->> 'subject' AS name, entry ->> 'actor' AS actor
  FROM (SELECT at, record AS entry FROM "AuditEntry" UNION ALL SELECT at, entry FROM "UnsealedAudit") entries
  WHERE entry ->> 'action' = 'runner' AND entry ->> 'outcome' = 'added'
  ORDER BY entry ->> 'subject', at DESC) added
WHERE added.name = "Runner".name;

-- Logins that hold something already are looked up at the next start, and not only when they are next heard from.
INSERT INTO "Binding" (login, actor, "isOpen")
SELECT actor, actor, true
FROM (SELECT actor FROM "LevelGrant" UNION SELECT actor FROM "Account"
  UNION SELECT person FROM "ApiToken" WHERE "revokedAt" IS NULL UNION SELECT owner FROM "Runner"
  UNION SELECT creator FROM "Schedule" WHERE "nextAt" IS NOT NULL) holders
WHERE actor LIKE 'github:%';

-- Whether admission found an Event to be a stranger's. It does not look up the authors of chatter, who go by their looks.
CREATE FUNCTION is_strangers(event text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN EXISTS (SELECT FROM "Event" WHERE id = event AND "actorKind" = 'person'
    AND facts ->> 'trust' = 'stranger' AND coalesce(facts ->> 'given', details ->> 'isBehind') IS NOT NULL);
END $$;

-- Whether all that waits under a lease is for strangers.
CREATE FUNCTION is_behind(queue text, work text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF queue = 'admission' THEN
    RETURN NOT EXISTS (SELECT FROM "Event" WHERE "threadId" = work AND outcome IS NULL AND details ->> 'isBehind' IS NULL);
  ELSIF queue = 'router' THEN
    RETURN NOT EXISTS (
      SELECT FROM "Turn" WHERE "threadId" = work AND "endedAt" IS NULL AND trust <> 'stranger'
      UNION ALL SELECT FROM "InboxItem" JOIN "Event" ON "Event".id = "eventId"
      WHERE "inboxId" = work AND "readBy" IS NULL AND facts ->> 'trust' <> 'stranger');
  ELSIF queue = 'session' THEN
    RETURN EXISTS (SELECT FROM "Session" WHERE id = work AND trust = 'stranger' AND coalesce(cardinality(steerers), 0) = 0);
  ELSIF queue = 'delivery' THEN
    RETURN NOT EXISTS (SELECT FROM "Effect" WHERE "threadId" = work AND "dueAt" IS NOT NULL AND NOT is_strangers("eventId"));
  ELSIF queue = 'erasure' THEN
    RETURN EXISTS (SELECT FROM "Erasure" JOIN "Event" ON "Event".id = ANY("eventIds")
      WHERE "Erasure".id = work AND "Erasure".kind <> 'memory' AND details ->> 'isBehind' IS NOT NULL);
  END IF;
  RETURN false;
END $$;
