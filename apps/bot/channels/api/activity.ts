import { z } from "zod";
import type { Db } from "../../../../core/database/client.ts";

export const activitySchema = z.object({
  state: z
    .enum(["working", "waiting", "idle", "paused"])
    .describe("`waiting`: for a person or for news. `paused`: there is work, and Heddle is paused."),
  eventId: z.string().nullable().describe("The latest Event that addressed Heddle."),
  ignoredBy: z.string().nullable().describe("The rule under which that Event was ignored, if it was."),
});

export type Activity = z.infer<typeof activitySchema>;

type Row = Omit<Activity, "state"> & { isWorking: boolean; isLive: boolean; isPaused: boolean };

/** One statement, since each stage hands work to the next in one transaction and so none is missed between them. */
export async function activityOf(db: Db, threadId: string): Promise<Activity> {
  const [{ isWorking, isLive, isPaused, ...latest }] = await db.$queryRaw<[Row]>`
    WITH live AS (
      SELECT id, state, "waitingFor" FROM "Session" WHERE state IN ('running', 'waiting') AND id IN (
        SELECT "sessionId" FROM "Subscription" WHERE "threadId" = ${threadId}
        UNION ALL SELECT "sessionId" FROM "ReportRequest" WHERE "threadId" = ${threadId})),
    asked AS (
      SELECT id, outcome, rule FROM "Event" WHERE "threadId" = ${threadId} AND addressed
      ORDER BY "sentAt" DESC, seq DESC LIMIT 1),
    held AS (
      SELECT "sessionId" FROM "Approval" WHERE state = 'pending'
      UNION ALL SELECT "sessionId" FROM "Doubt" WHERE holder NOT LIKE 'ses\\_%' AND "heldUntil" > now())
    SELECT
      EXISTS (
        SELECT FROM "Event" WHERE "threadId" = ${threadId} AND outcome IS NULL
        UNION ALL SELECT FROM "InboxItem" WHERE "readBy" IS NULL AND "inboxId" = ${threadId}
        UNION ALL SELECT FROM "Turn" WHERE "threadId" = ${threadId} AND "endedAt" IS NULL
        UNION ALL SELECT FROM "Effect" WHERE "threadId" = ${threadId} AND "dueAt" IS NOT NULL
          AND (state = 'sending' OR "dueAt" < now() + interval '1 s')
        UNION ALL SELECT FROM live WHERE state = 'running'
          OR EXISTS (SELECT FROM "InboxItem" WHERE "readBy" IS NULL AND "inboxId" = live.id AND kind <> 'context')
          OR ("waitingFor" = 'outcome' AND NOT EXISTS (
            SELECT FROM held JOIN "Session" ON "Session".id = "sessionId" WHERE "rootId" = live.id))
      ) AS "isWorking",
      EXISTS (SELECT FROM live) AS "isLive",
      EXISTS (SELECT FROM "Pause") AS "isPaused",
      (SELECT id FROM asked) AS "eventId",
      (SELECT rule FROM asked WHERE outcome = 'ignore') AS "ignoredBy"`;
  if (isWorking) return { state: isPaused ? "paused" : "working", ...latest };
  return { state: isLive ? "waiting" : "idle", ...latest };
}
