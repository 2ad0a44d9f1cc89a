import { audienceOf, mayRead } from "../../core/audience/audience.ts";
import { payerOf } from "../../core/budgets/budgets.ts";
import { type InboxItem, markRead, unreadItems } from "../../core/events/inbox.ts";
import { exposureOfEvents } from "../../core/events/writers.ts";
import { readAttachments } from "../../core/messages/attachments.ts";
import type { Image } from "../../core/models/model.ts";
import { personOf } from "../../core/people/accounts.ts";
import { markRunning } from "../../core/sessions/sessions.ts";
import { paragraphs } from "../../core/text.ts";
import { getThread, type Thread, threadName } from "../../core/threads/threads.ts";
import { showTime } from "../../core/time.ts";
import { type Move, overLimit } from "../agent/moves.ts";
import { notes } from "../agent/notes.ts";
import { quoteEvent, shareOf } from "../agent/quote.ts";
import type { SessionContext } from "../feature/session-tool.ts";

const MAX_CONTEXT_ITEMS = 20;

/** How many characters of what people said go into one prompt. */
export const roomFor = ({ services, role }: SessionContext) =>
  Math.min(services.models.limits(role.tier).contextTokens / 2, 40_000);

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
  const hasWaited = move.do === "wait" && move.for === "event" && Date.parse(move.until) <= Date.now();
  if (!hasNews && !hasWaited) return false;

  const preface = move.do === "answer" ? notes.overtaken : !hasNews && notes.waited;
  const images = await readFiles(context, items);
  const text = paragraphs(preface, await quoteItems(context, items));
  const keep = items.some(({ kind }) => kind === "follow_up");
  if (text) journal.add({ kind: "input", keep, text, images });
  await journal.commit(async (tx) => {
    await markRead(tx.db, items, session.id);
    await markRunning(tx, session.id);
  });
  return true;
}

const isToHandle = ({ session }: SessionContext, { kind }: InboxItem) =>
  kind === "follow_up" || (kind === "request" && session.requester !== null);

/** A Place can turn private after the Subscription was made. */
async function mayHear({ services, session }: SessionContext, from?: Thread): Promise<boolean> {
  return !from || from.placeId === session.placeId || mayRead(services, session, audienceOf(from.place));
}

export async function readFiles(context: SessionContext, items: InboxItem[]): Promise<Image[] | undefined> {
  const { services, session, signal } = context;
  const { db } = services.store;
  const images: Image[] = [];
  for (const { event } of items.filter((item) => isToHandle(context, item))) {
    if (!event.details.files || !event.threadId || !(await mayHear(context, await getThread(db, event.threadId))))
      continue;
    const { id: personId } = await personOf(db, event.actor);
    const cause = { journalId: session.id, eventId: event.id, payer: payerOf(session, personId) };
    images.push(...(await readAttachments({ services, signal, cause }, [event])));
  }
  return images.length > 0 ? images : undefined;
}

export async function quoteItems(context: SessionContext, items: InboxItem[]): Promise<string> {
  const { services, thread, journal } = context;
  const { db } = services.store;

  async function section(heading: string, chosen: InboxItem[]): Promise<string> {
    const quotes = [];
    const share = shareOf(
      chosen.map(({ event }) => event),
      roomFor(context),
    );
    for (const { event } of chosen) {
      const elsewhere =
        event.threadId && event.threadId !== thread.id ? await getThread(db, event.threadId) : undefined;
      if (!(await mayHear(context, elsewhere))) continue;
      journal.expose(await exposureOfEvents(db, [event]));
      quotes.push(quoteEvent(event, share, elsewhere && threadName(elsewhere)));
    }
    return quotes.length > 0 ? paragraphs(heading, ...quotes) : "";
  }

  const toHandle = items.filter((item) => isToHandle(context, item));
  const handled = new Set(toHandle.map(({ eventId }) => eventId));
  const heard = items.filter(({ eventId }) => !handled.has(eventId)).slice(-MAX_CONTEXT_ITEMS);
  const isCorrected = toHandle.some(({ kind, event }) => kind === "follow_up" && event.kind === "edit");
  return paragraphs(
    isCorrected && notes.corrected,
    await section("## What has happened (information only)", heard),
    await section(`## To handle\nIt is now ${showTime(new Date())}.`, toHandle),
  );
}
