import type { Tx } from "../../core/database/store.ts";
import { say } from "../../core/effects/effects.ts";
import { ownEvent } from "../../core/events/event.ts";
import { giveToSession } from "../../core/events/inbox.ts";
import { insertEvent } from "../../core/events/intake.ts";
import { exposureOfReviews } from "../../core/events/writers.ts";
import type { Lease } from "../../core/queues/worker.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { lockSession } from "../../core/sessions/reports.ts";
import { isLive, originOf, type Session, steerSession, subscribersOf } from "../../core/sessions/sessions.ts";
import { counted, paragraphs } from "../../core/text.ts";
import { getThread, type Thread } from "../../core/threads/threads.ts";
import { fromNow, MINUTE_MS, SECOND_MS } from "../../core/time.ts";
import { noteHead, startReview } from "../review/index.ts";
import type { Workspace } from "../runners/index.ts";
import { type News, relevantNews, unheard } from "./news.ts";

type Following = { services: Services; workspace: Workspace; thread: Thread };

const soon = () => fromNow(2 * SECOND_MS);

/** Has each push reviewed, and brings the coder back for what comes of it. Returns when to look again. */
export async function follow(services: Services, lease: Lease, workspace: Workspace): Promise<Date | undefined> {
  const { db } = services.store;
  const { pushed, pullThreadId, savedAt } = workspace;
  if (!pushed || !pullThreadId) return;
  const thread = await getThread(db, pullThreadId);
  const following = { services, workspace, thread };
  const key = `${thread.key}:pushed:${pushed}`;
  const isNewPush = (await db.event.count({ where: { key } })) === 0;
  const { events, findings } = await unheard(services, workspace, thread);

  let news: News = { weighed: [], events: [], findings: [] };
  if (isNewPush || events.length + findings.length > 0) {
    const pull = await channelOf(services, thread.place).forge?.pull(thread.place, thread.number ?? 0);
    if (!pull) return;
    // GitHub takes a moment to show a push on its pull request.
    if (isNewPush && pull.head.sha !== pushed && savedAt > fromNow(-5 * MINUTE_MS)) return soon();
    news = await relevantNews(services, workspace, thread, pull);
  }
  return lease.transaction(async (tx) => {
    const again = await bringNews(tx, following, news);
    if (isNewPush) await haveReviewed(tx, following, key, pushed);
    return again;
  });
}

/** Heddle's own Events are never admitted, so no rule would start this. */
async function haveReviewed(tx: Tx, { services, workspace, thread }: Following, key: string, sha: string) {
  const text = `Pushed ${sha.slice(0, 7)}.`;
  const notice = ownEvent(thread.place.channel, { key, kind: "revision", text, details: { sha } });
  const eventId = await insertEvent(tx.db, notice, thread.id, "own-message");
  const role = services.live.roles.get("reviewer");
  const isSpent =
    (await tx.db.review.count({ where: { threadId: thread.id } })) >= services.live.policy.limits.review_rounds;
  if (!eventId) return;
  const origin = { thread, eventId, requester: null };
  if (!role || isSpent || thread.muted || thread.reviewsPaused || workspace.takenBy)
    return noteHead(tx, services, origin, { sha }, "automatic review has paused on this pull request");
  const review = { eventId, eventIds: [eventId], requester: null, trust: "trusted" as const, role, thread };
  await startReview(tx, review);
}

async function bringNews(tx: Tx, following: Following, { weighed, events, findings }: News): Promise<Date | undefined> {
  const { workspace, thread } = following;
  const { id } = workspace;
  const { db } = tx;
  await lockSession(db, id);
  const session = await db.session.findUniqueOrThrow({ where: { id } });
  await db.workspace.update({ where: { id }, data: { heard: { push: weighed } } });

  const listed = findings.map(
    ({ severity, path, line, title, body }) => `${path}:${line} (${severity}): ${title}\n${body}`,
  );
  const text = paragraphs("The reviewer has posted these findings on your pull request.", ...listed);
  const details = { exposure: await exposureOfReviews(db, thread.key) };
  const key = `${id}:findings:${findings[0]?.id}`;
  const notice = ownEvent(thread.place.channel, { key, kind: "review", text, details });
  const noted = findings.length > 0 ? await insertEvent(db, notice, undefined, "own-message") : undefined;
  const fresh = [...events.map((event) => event.id), ...(noted ? [noted] : [])];
  // A Session can end just as it is given something, so this looks again until all has been read.
  const unread = { inboxId: id, kind: "request", readBy: null } as const;
  const eventId = fresh.at(-1) ?? (await db.inboxItem.findFirst({ where: unread }))?.eventId;
  if (!eventId) return;
  if (!isLive(session) && !(await reopen(tx, following, session, eventId))) {
    await db.inboxItem.updateMany({ where: unread, data: { readBy: id } });
    return;
  }
  for (const { actor: requester, trust } of events)
    if (trust) await steerSession(tx, id, { eventId, requester, trust });
  for (const each of fresh) await giveToSession(tx, id, { eventId: each, kind: "request" });
  return soon();
}

/** A round is a fresh run of the same Session, which now reports on its pull request. One that was stopped stays so. */
async function reopen(tx: Tx, { services, workspace, thread }: Following, session: Session, eventId: string) {
  const { db } = tx;
  const { id, rounds } = workspace;
  if (session.state !== "done" || (await subscribersOf(db, thread)).some(({ owns }) => owns)) return false;
  const most = services.live.policy.limits.coder_rounds;
  if (rounds > most) return false;
  await db.workspace.update({ where: { id }, data: { rounds: rounds + 1 } });
  if (rounds === most) {
    const mention = channelOf(services, thread.place).mention();
    const words = `I have reached my limit of ${counted(most, "round")} here, so CI and reviews no longer bring me back. Mention \`${mention}\` for more.`;
    if (most > 0) await say(tx, originOf({ ...session, eventId }, thread), words);
    return false;
  }
  await db.session.update({ where: { id }, data: { state: "running", result: null, threadId: thread.id, eventId } });
  await db.subscription.updateMany({ where: { sessionId: id }, data: { since: new Date() } });
  tx.wake("session", id);
  return true;
}
