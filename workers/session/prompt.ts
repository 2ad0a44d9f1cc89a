import { rulingsOf } from "../../core/approvals/doubts.ts";
import { readAttachments } from "../../core/events/attachments.ts";
import { type InboxItem, markRead, unreadItems } from "../../core/events/inbox.ts";
import type { Image } from "../../core/models/model.ts";
import { personOf } from "../../core/people/accounts.ts";
import { audienceOf, mayRead } from "../../core/places/audience.ts";
import { template } from "../../core/templates.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { loadHistory } from "../../core/threads/history.ts";
import { isChat, type Thread } from "../../core/threads/thread.ts";
import { getThread, threadName } from "../../core/threads/threads.ts";
import { showTime } from "../../core/time.ts";
import { type Move, overLimit } from "../agent/moves.ts";
import { notes } from "../agent/notes.ts";
import { describeRepositories, describeThread, describeVoice, quoteConversation, quoteEvent } from "../agent/quote.ts";
import { memoryCards } from "../memory/cards.ts";
import { openReview } from "../review/open.ts";
import { isReviewer } from "../review/start.ts";
import type { SessionContext } from "../tools/context.ts";

export const systemPrompt = template<"role" | "voice">("workers/session/prompt.md");

const inChat = template("workers/session/chat.md")({});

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
  const images = await readFiles(context, toHandle);
  const input = paragraphs(
    describeThread(thread),
    describeRepositories(services, thread),
    earlier,
    review?.text,
    await memoryCards(services, session, { thread, events: except, brief: session.brief }, "session"),
    await quoteRulings(context),
    session.parentId && notes.child,
    `## Brief\n${session.brief}`,
    await quoteItems(context, toHandle),
  );

  journal.add({
    kind: "system",
    text: paragraphs(
      systemPrompt({ role: role.prompt, voice: describeVoice(services, thread) }),
      speaksInChat(context) && inChat,
    ),
  });
  if (review) journal.add(review.pin);
  journal.add({ kind: "input", text: input, images });
  await journal.commit(({ db }) => markRead(db, items, session.id));
}

/** Context alone is read before the model's next call, and never holds back a report or ends a wait. */
export async function readInbox(context: SessionContext, move: Move): Promise<boolean> {
  const { services, session, journal, role } = context;
  // With no Step left to write another, the report goes out and what came late goes back to the Router.
  if (move.do === "answer" && overLimit(journal.run, role.limits)) return false;
  const items = await unreadItems(services.store.db, session.id);
  const wakesOnSignal = move.do === "wait" && move.for === "event";
  const hasNews = items.some(
    ({ kind }) => move.do === "think" || (kind === "signal" ? wakesOnSignal : kind !== "context"),
  );
  const hasWaited = move.do === "wait" && move.for !== "outcome" && Date.parse(move.until) <= Date.now();
  if (!hasNews && !hasWaited) return false;

  const preface = move.do === "answer" ? notes.overtaken : !hasNews && notes.waited;
  const images = await readFiles(context, items);
  const text = paragraphs(preface, await quoteItems(context, items));
  const keep = items.some(({ kind }) => kind === "follow_up");
  if (text) journal.add({ kind: "input", keep, text, images });
  await journal.commit(async ({ db }) => {
    await markRead(db, items, session.id);
    await db.session.update({ where: { id: session.id }, data: { state: "running", waitingFor: null } });
  });
  return true;
}

const speaksInChat = ({ thread, session, role }: SessionContext) =>
  isChat(thread) &&
  role.tools.includes("send_file") &&
  session.requester !== null &&
  session.trust !== "stranger" &&
  !session.parentId;

const isToHandle = ({ session }: SessionContext, { kind }: InboxItem) =>
  kind === "follow_up" || (kind === "request" && session.requester !== null);

/** A Place can turn private after the Subscription was made. */
async function mayHear({ services, session }: SessionContext, from?: Thread): Promise<boolean> {
  return !from || from.placeId === session.placeId || mayRead(services, session, audienceOf(from.place));
}

async function readFiles(context: SessionContext, items: InboxItem[]): Promise<Image[] | undefined> {
  const { services, session, signal } = context;
  const { db } = services.store;
  const images: Image[] = [];
  for (const { event } of items.filter((item) => isToHandle(context, item))) {
    if (!event.details.files || !event.threadId || !(await mayHear(context, await getThread(db, event.threadId))))
      continue;
    const { id: personId } = await personOf(db, event.actor);
    const payer = { placeId: session.placeId, personId, trust: session.trust, sessionId: session.rootId };
    const cause = { journalId: session.id, eventId: event.id, payer };
    images.push(...(await readAttachments({ services, signal, cause }, [event])));
  }
  return images.length > 0 ? images : undefined;
}

/** What people have ruled here before, so that no wording of the same question is put to them again. */
async function quoteRulings({ services, session, role }: SessionContext): Promise<string> {
  const rulings = role.tools.includes("escalate") ? await rulingsOf(services.store.db, session.placeId) : [];
  const lines = rulings
    .filter(({ ruledBy }) => !ruledBy?.startsWith("ses_"))
    .map(
      ({ question, ruling, ruledBy }) =>
        `- Asked ${JSON.stringify(oneLine(question, 200))}, ${ruledBy} ruled: ${oneLine(ruling ?? "", 300)}`,
    );
  return lines.length > 0 ? `## Earlier rulings here\n${lines.join("\n")}` : "";
}

async function quoteItems(context: SessionContext, items: InboxItem[]): Promise<string> {
  const { services, thread } = context;
  const { db } = services.store;

  async function section(heading: string, chosen: InboxItem[]): Promise<string> {
    const quotes = [];
    for (const { event } of chosen) {
      const elsewhere =
        event.threadId && event.threadId !== thread.id ? await getThread(db, event.threadId) : undefined;
      if (!(await mayHear(context, elsewhere))) continue;
      quotes.push(quoteEvent(event, Math.floor(roomFor(context) / chosen.length), elsewhere && threadName(elsewhere)));
    }
    return quotes.length > 0 ? paragraphs(heading, ...quotes) : "";
  }

  const toHandle = items.filter((item) => isToHandle(context, item));
  const handled = new Set(toHandle.map(({ eventId }) => eventId));
  const heard = items.filter(({ eventId }) => !handled.has(eventId)).slice(-MAX_CONTEXT_ITEMS);
  return paragraphs(
    await section("## What has happened (information only)", heard),
    await section(`## To handle\nIt is now ${showTime(new Date())}.`, toHandle),
  );
}
