import type { Db } from "../../core/database/client.ts";
import { only } from "../../core/database/statements.ts";
import type { Event } from "../../core/events/event.ts";
import type { Person } from "../../core/people/accounts.ts";
import { namesOf } from "../../core/places/places.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { countStrangerSessions } from "../../core/sessions/start.ts";
import type { Thread } from "../../core/threads/threads.ts";
import { type Facts, OPEN_COMMANDS } from "../../policies/admission.ts";

export async function lastHourOf(db: Db, actor: string): Promise<Facts["lastHour"]> {
  const [counts] = await db.$queryRaw<Facts["lastHour"][]>`
    SELECT count(*)::int AS "allCodes", count(*) FILTER (WHERE actor = ${actor})::int AS "ownCodes",
      (SELECT count(*)::int FROM "Event" WHERE actor = ${actor} AND addressed AND "receivedAt" > now() - interval '1 hour'
        AND (rule = 'stranger-press' OR (outcome = 'command' AND command = ANY(${OPEN_COMMANDS})))) AS "ownReplies"
    FROM "Code" WHERE kind = 'pairing' AND "createdAt" > now() - interval '1 hour'`;
  return counts;
}

type Past = Pick<Facts, "recentReplies" | "repliesToStrangers" | "reviewRounds"> & {
  previous: { isOwn: boolean; to: string | null } | null;
  beganWithOwn: boolean | null;
  isBeingAnswered: boolean;
  pull: { author: string | null; muted: boolean } | null;
};

/** `kind` is compared as text, or a database that has no statistics yet would read all messages by that index. */
async function pastOf(db: Db, thread: Thread, event: Event): Promise<Past> {
  const past = await db.read<Past>`
    SELECT
      (SELECT jsonb_build_object('isOwn', "actorKind" = 'self', 'to', details->>'to') FROM "Event"
        WHERE "threadId" = ${thread.id} AND kind::text = 'message' AND "actorKind" <> 'bot' AND text <> ''
          AND id <> ${event.id} AND (seq < ${event.seq} OR (rule = 'history' AND "sentAt" <= ${event.sentAt}))
        ORDER BY "sentAt" DESC, seq DESC LIMIT 1) AS previous,
      (SELECT "actorKind" = 'self' FROM "Event" WHERE "threadId" = ${thread.id} AND kind::text = 'message'
        ORDER BY "sentAt", rule IS DISTINCT FROM 'history', seq LIMIT 1) AS "beganWithOwn",
      EXISTS (SELECT FROM "Turn" WHERE "threadId" = ${thread.id} AND "endedAt" IS NULL AND requester = ${event.actor}
        UNION ALL SELECT FROM "InboxItem" item JOIN "Event" asked ON asked.id = item."eventId"
        WHERE "inboxId" = ${thread.id} AND "readBy" IS NULL AND item.kind = 'request' AND actor = ${event.actor})
        AS "isBeingAnswered",
      (SELECT jsonb_build_object('author', requester, 'muted', muted) FROM "Thread" WHERE id = ${thread.parentId}) AS pull,
      (SELECT count(*)::int FROM "Event" WHERE "threadId" = ${thread.id} AND rule = 'own-message'
        AND kind::text = 'message' AND "sentAt" > now() - interval '10 minutes') AS "recentReplies",
      (SELECT count(*)::int FROM "Event" said WHERE "threadId" = ${thread.id} AND rule = 'own-message'
        AND kind::text = 'message' AND "sentAt" > now() - interval '10 minutes'
        AND is_strangers((SELECT "eventId" FROM "Effect" WHERE id = split_part(said.key, ':', 2)))) AS "repliesToStrangers",
      (SELECT count(DISTINCT "eventId")::int FROM "Session" JOIN "Event" cause ON cause.id = "eventId"
        WHERE "Session"."threadId" = ${thread.id} AND cause.kind::text = 'revision' AND "parentId" IS NULL
          AND state IN ('done', 'failed')) AS "reviewRounds"`;
  return only(past, event.id);
}

/** What the database knows. What takes a call to the Channel is added only where it matters. */
export async function gatherFacts(
  db: Db,
  thread: Thread,
  event: Event,
  person: Person,
  followed?: Session,
): Promise<Facts> {
  // Asked together, so they take one round trip.
  const [past, strangerSessionsToday] = await Promise.all([
    pastOf(db, thread, event),
    countStrangerSessions(db, thread.placeId),
  ]);
  const { previous, beganWithOwn, isBeingAnswered, pull, ...counts } = past;
  const { labels, paths, conclusion, draft, byBot, pressed, opensPost } = event.details;
  return {
    channel: event.channel,
    place: namesOf(thread.place),
    actor: person.names,
    thread: thread.kind,
    event: event.kind,
    text: event.text,
    labels,
    paths,
    conclusion,
    draft,
    openedByBot: byBot,
    isBot: event.actorKind !== "person",
    addressed: event.addressed,
    pressed,
    opensPost,
    isDirect: thread.place.owner !== null || undefined,
    command: event.command ?? undefined,
    muted: thread.muted || pull?.muted === true,
    reviewsPaused: thread.reviewsPaused,
    hasSession: followed !== undefined,
    // An afterthought is as much for Heddle when it comes just before the answer as just after.
    followsAnswer: previous?.to === event.actor || isBeingAnswered,
    followsFinding: thread.kind === "review_thread" && beganWithOwn === true && previous?.isOwn === true,
    isPullAuthor: pull?.author === event.actor,
    ...counts,
    strangerSessionsToday,
  };
}
