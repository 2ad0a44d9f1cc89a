import { type InboxItem, markRead, unreadItems } from "../../core/events/inbox.ts";
import { audienceReads } from "../../core/places/audience.ts";
import { channelOf } from "../../core/services.ts";
import { template } from "../../core/templates.ts";
import { paragraphs } from "../../core/text.ts";
import { loadHistory } from "../../core/threads/history.ts";
import { getThread, threadName } from "../../core/threads/threads.ts";
import { showTime } from "../../core/time.ts";
import type { Move } from "../agent/moves.ts";
import { notes } from "../agent/notes.ts";
import { describeThread, quoteConversation, quoteEvent } from "../agent/quote.ts";
import { openReview } from "../review/open.ts";
import { isReviewer } from "../review/start.ts";
import type { SessionContext } from "../tools/context.ts";

const systemPrompt = template<"role" | "manner">("workers/session/prompt.md");

const MAX_CONTEXT_ITEMS = 20;

const roomFor = ({ services, role }: SessionContext) =>
  Math.min(services.models.limits(role.tier).contextTokens / 2, 40_000);

/** A Session's first Steps: its Role, its Thread so far, and what it is to do. */
export async function openSession(context: SessionContext): Promise<void> {
  const { services, session, thread, role, journal } = context;
  await loadHistory(services, thread);
  const items = await unreadItems(services.store.db, session.id);
  const toHandle = items.filter(({ kind }) => kind !== "context");
  const except = toHandle.map(({ event }) => event);
  const earlier = await quoteConversation(services.store.db, thread, roomFor(context), except);
  const review = isReviewer(role) ? await openReview(context) : undefined;
  const input = paragraphs(
    describeThread(thread),
    earlier,
    review?.text,
    `## Brief\n${session.brief}`,
    await quoteItems(context, toHandle),
  );

  journal.add({
    kind: "system",
    text: systemPrompt({ role: role.prompt, manner: channelOf(services, thread.place).manner }),
  });
  if (review) journal.add(review.pin);
  journal.add({ kind: "input", text: input });
  await journal.commit(({ db }) => markRead(db, items, session.id));
}

/** Context alone is read before the model's next call, and never holds back a report or ends a wait. */
export async function readInbox(context: SessionContext, move: Move): Promise<boolean> {
  if (move.do !== "think" && move.do !== "answer" && move.do !== "wait") return false;
  const { services, session, journal } = context;
  const items = await unreadItems(services.store.db, session.id);
  const hasNews = items.some(({ kind }) => kind !== "context" || move.do === "think");
  const hasWaited = move.do === "wait" && Date.parse(move.until) <= Date.now();
  if (!hasNews && !hasWaited) return false;

  const preface = move.do === "answer" ? notes.overtaken : !hasNews && notes.waited;
  const text = paragraphs(preface, await quoteItems(context, items));
  if (text) journal.add({ kind: "input", text });
  await journal.commit(async ({ db }) => {
    await markRead(db, items, session.id);
    await db.session.update({ where: { id: session.id }, data: { state: "running", waitingFor: null } });
  });
  return true;
}

async function quoteItems(context: SessionContext, items: InboxItem[]): Promise<string> {
  const { services, session, thread } = context;
  const { db } = services.store;

  async function section(heading: string, chosen: InboxItem[]): Promise<string> {
    const quotes = [];
    for (const { event } of chosen) {
      const elsewhere =
        event.threadId && event.threadId !== thread.id ? await getThread(db, event.threadId) : undefined;
      // A Place can turn private after the Subscription was made.
      if (elsewhere && !(await audienceReads(db, session, elsewhere.placeId))) continue;
      quotes.push(quoteEvent(event, Math.floor(roomFor(context) / chosen.length), elsewhere && threadName(elsewhere)));
    }
    return quotes.length > 0 ? paragraphs(heading, ...quotes) : "";
  }

  const toHandle = items.filter(({ kind }) => session.requester && (kind === "request" || kind === "follow_up"));
  const handled = new Set(toHandle.map(({ eventId }) => eventId));
  const heard = items.filter(({ eventId }) => !handled.has(eventId)).slice(-MAX_CONTEXT_ITEMS);
  return paragraphs(
    await section("## What has happened (information only)", heard),
    await section(`## To handle\nIt is now ${showTime(new Date())}.`, toHandle),
  );
}
