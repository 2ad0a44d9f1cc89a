import type { Db } from "../../core/database/client.ts";
import type { Event } from "../../core/events/event.ts";
import type { Session, Subscriber } from "../../core/sessions/sessions.ts";
import type { Thread } from "../../core/threads/thread.ts";
import type { Facts } from "../../policies/admission.ts";

/** The Session that an unaddressed message is for: one that asked its author a question, or else the Thread's owner. */
export function followedSession(event: Event, subscribers: Subscriber[]): Session | undefined {
  const theirs = subscribers.filter(({ session }) => session.requester === event.actor);
  const asking = theirs.find(({ session }) => session.waitingFor === "person" && session.threadId === event.threadId);
  return (asking ?? theirs.find(({ owns }) => owns))?.session;
}

type Past = Pick<Facts, "recentReplies" | "reviewRounds" | "strangerSessionsToday"> & {
  previous: { isOwn: boolean; to: string | null } | null;
  beganWithOwn: boolean | null;
  pullAuthor: string | null;
};

export async function gatherFacts(db: Db, thread: Thread, event: Event, subscribers: Subscriber[]): Promise<Facts> {
  const [{ previous, beganWithOwn, pullAuthor, ...counts }] = await db.$queryRaw<[Past]>`
    SELECT
      (SELECT jsonb_build_object('isOwn', "actorKind" = 'self', 'to', details->>'to') FROM "Event"
        WHERE "threadId" = ${thread.id} AND kind = 'message' AND "actorKind" <> 'bot' AND text <> ''
          AND id <> ${event.id} AND (seq < ${event.seq} OR (rule = 'history' AND "sentAt" <= ${event.sentAt}))
        ORDER BY "sentAt" DESC, seq DESC LIMIT 1) AS previous,
      (SELECT "actorKind" = 'self' FROM "Event" WHERE "threadId" = ${thread.id} AND kind = 'message'
        ORDER BY "sentAt", seq LIMIT 1) AS "beganWithOwn",
      (SELECT requester FROM "Thread" WHERE id = ${thread.parentId}) AS "pullAuthor",
      (SELECT count(*)::int FROM "Event" WHERE "threadId" = ${thread.id} AND rule = 'own-message' AND kind = 'message'
        AND "sentAt" > now() - interval '10 minutes') AS "recentReplies",
      (SELECT count(*)::int FROM "Session" WHERE "threadId" = ${thread.id} AND requester IS NULL
        AND state IN ('done', 'failed')) AS "reviewRounds",
      (SELECT count(*)::int FROM "Session" WHERE "placeId" = ${thread.placeId} AND trust = 'stranger'
        AND "updatedAt" > now() - interval '1 day') AS "strangerSessionsToday"`;
  return {
    event: event.kind,
    isBot: event.actorKind !== "person",
    addressed: event.addressed,
    command: event.command ?? undefined,
    draft: event.details.draft ?? false,
    openedByBot: event.details.byBot ?? false,
    muted: thread.muted,
    hasSession: followedSession(event, subscribers) !== undefined,
    followsAnswer: previous?.to === event.actor,
    followsFinding: thread.kind === "review_thread" && beganWithOwn === true && previous?.isOwn === true,
    isPullAuthor: pullAuthor === event.actor,
    ...counts,
  };
}
