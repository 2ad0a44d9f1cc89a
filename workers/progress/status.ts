import type { Db } from "../../core/database/client.ts";
import type { Tx } from "../../core/database/store.ts";
import { draftsOf } from "../../core/effects/drafts.ts";
import type { Effect } from "../../core/effects/effect.ts";
import { createEffect, dropUnsent, statusSlot, takeDown } from "../../core/effects/effects.ts";
import type { Event } from "../../core/events/event.ts";
import { messageToAnswer } from "../../core/events/replies.ts";
import type { Lease } from "../../core/queues/worker.ts";
import type { Services } from "../../core/services.ts";
import { isPaused } from "../../core/sessions/pause.ts";
import { lockSession } from "../../core/sessions/reports.ts";
import { LIVE, originOf, type Session } from "../../core/sessions/sessions.ts";
import { getThread, isChat, type Thread } from "../../core/threads/threads.ts";
import { fromNow, SECOND_MS } from "../../core/time.ts";
import { isReadableIn, type Standing, showStanding } from "./standing.ts";

type Request = Pick<Event, "id" | "threadId" | "receivedAt"> & { rule: string | null };

/** Makes a Session's status true, beside the latest request. Returns when to look again. */
export async function keepStatus(services: Services, lease: Lease, session: Session, standing: Standing) {
  const { db } = services.store;
  const request = await latestRequest(db, session);
  if (!request || services.live.policy.shadow) {
    await removeStatus(db, lease);
    return;
  }
  const thread = await threadToShowIn(db, session, request);
  if (services.channels.get(thread.place.channel)?.cannotEdit) {
    await removeStatus(db, lease);
    return;
  }
  const isHome = thread.id === session.threadId;
  const stays = (each: Effect) =>
    each.threadId === thread.id && each.eventId === request.id && !(standing.isLong && isHome);
  const shown = await removeStatus(db, lease, stays);

  const text = showStanding(standing, await isReadableIn(services, session, thread));
  const restMs = restBetweenEdits(thread, request);
  const again = standing.isStill ? undefined : fromNow(restMs);
  const before = shown?.content.kind === "message" ? shown.content.text : undefined;
  if (text === before || (!shown && standing.isTold && isHome)) return again;

  // A change of state shows at once. Only news of the work itself waits for its turn.
  // Nobody in the Thread has seen what was done in the console.
  const isUnseen = isPaused(session) || request.rule === "console";
  const dueAt = shown
    ? Number(shown.createdAt) + (before?.startsWith(standing.headline) ? restMs : 0)
    : Number(await silentSince(db, session, request)) + (isUnseen ? 0 : services.statusAfterMs);
  if (dueAt > Date.now()) return new Date(dueAt);
  // Its report is appearing as it is written, which is sign enough.
  if (!shown && (await draftsOf(db, [session.id])).length > 0) return fromNow(restMs);

  const slot = statusSlot(session.id);
  const buttons = [{ label: "Stop", command: `stop ${session.id}`, words: "stop" }];
  await lease.transaction(async (tx) => {
    if (!(await isStillLive(tx, session))) return;
    const replyTo = await messageToAnswer(tx.db, thread, request.id);
    const origin = { ...originOf(session, thread), eventId: request.id };
    await dropUnsent(tx.db, thread.id, slot);
    await createEffect(tx, origin, { kind: "message", text, buttons, replyTo }, { slot });
  });
  return again;
}

/** Takes down the status of the lease's Session wherever it is not to stay. Returns the one that stays. */
export async function removeStatus(
  db: Db,
  lease: Lease,
  stays?: (status: Effect) => boolean,
): Promise<Effect | undefined> {
  const slot = statusSlot(lease.id);
  const latest = await db.read<Effect>`
    SELECT DISTINCT ON ("threadId") * FROM "Effect" WHERE "journalId" = ${lease.id} AND slot = ${slot}
    ORDER BY "threadId", seq DESC`;
  const shown = latest.filter(({ content }) => content.kind !== "removal");
  for (const { threadId, eventId, madeBy } of shown.filter((each) => !stays?.(each))) {
    const thread = await getThread(db, threadId);
    const origin = { thread, eventId, journalId: lease.id, requester: madeBy.actor ?? null, role: madeBy.role };
    await lease.transaction((tx) => takeDown(tx, origin, slot));
  }
  return stays && shown.find(stays);
}

/** What a person last said to it, since it was last begun. Nobody sits waiting for what CI or a Schedule began. */
async function latestRequest(db: Db, { id, eventId }: Session): Promise<Request | undefined> {
  const [request] = await db.read<Request>`
    SELECT id, "threadId", "receivedAt", rule FROM "Event"
    WHERE id IN (SELECT ${eventId} UNION ALL
        SELECT "eventId" FROM "InboxItem" WHERE "readBy" = ${id} AND kind IN ('request', 'follow_up') UNION ALL
        SELECT "eventId" FROM "InboxItem" WHERE "inboxId" = ${id} AND "readBy" IS NULL AND kind IN ('request', 'follow_up'))
      AND seq >= (SELECT seq FROM "Event" WHERE id = ${eventId}) AND "actorKind" = 'person' AND kind NOT IN ('schedule', 'ci')
    ORDER BY seq DESC LIMIT 1`;
  return request;
}

/** Its own, or the chat that it was begun from and reports to, unless the latest request was made in its own. */
async function threadToShowIn(db: Db, { id: sessionId, eventId, threadId }: Session, request: Request) {
  const begunFrom =
    request.threadId !== threadId && (await db.reportRequest.findFirst({ where: { sessionId, eventId } }));
  return getThread(db, begunFrom ? begunFrom.threadId : threadId);
}

/** Since when the asker has had no sign of the work. */
async function silentSince(db: Db, session: Session, { receivedAt }: Request): Promise<Date> {
  const [spoke] = await db.read<{ at: Date | null }>`
    SELECT max("createdAt") AS at FROM "Effect"
    WHERE "journalId" = ${session.id} AND content->>'kind' = 'message' AND slot IS DISTINCT FROM ${statusSlot(session.id)}`;
  return new Date(Math.max(Number(session.createdAt), Number(receivedAt), Number(spoke?.at ?? 0)));
}

/** The longer the work has taken, the less often anyone looks. A forge allows far fewer writes than a chat. */
function restBetweenEdits(thread: Thread, { receivedAt }: Request): number {
  const [leastMs, mostMs] = isChat(thread) ? [3 * SECOND_MS, 20 * SECOND_MS] : [6 * SECOND_MS, 60 * SECOND_MS];
  return Math.min(Math.max(leastMs, (Date.now() - Number(receivedAt)) / 10), mostMs);
}

/** Held to the commit, so that no status follows the report. */
async function isStillLive({ db }: Tx, { id }: Session): Promise<boolean> {
  await lockSession(db, id);
  return (await db.session.count({ where: { id, state: { in: LIVE } } })) > 0;
}
