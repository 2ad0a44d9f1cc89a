import type { Db } from "../../core/database/client.ts";
import type { Event } from "../../core/events/event.ts";
import { conversation, currentText } from "../../core/events/events.ts";
import { exposureOfEvents, exposureOfThread } from "../../core/events/writers.ts";
import type { Journal } from "../../core/journals/journal.ts";
import type { Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import type { Thread } from "../../core/threads/threads.ts";
import { HOUR_MS } from "../../core/time.ts";
import { quoteEvent } from "./quote.ts";

type Reader = { services: Services; thread: Thread; journal: Journal };

/** A silence this long ends one conversation of a chat that has no threads. */
export const SILENCE_MS = 6 * HOUR_MS;

/** The opening post and as many of the latest Events as fit, without those that the caller shows itself. */
export async function quoteConversation({ services, thread, journal }: Reader, maxLength: number, except: Event[]) {
  const { db } = services.store;
  const { events, isWhole, openingKey } = await conversation(db, thread);
  const shownElsewhere = new Set(except.map(({ subject, key }) => subject ?? key));
  const unshown = events.filter(({ key }) => !shownElsewhere.has(key));
  const others = await unforgotten(db, unshown);
  const earlier = thread.kind === "chat" ? await withoutStaleAnswers(db, others, except) : others;
  const quoted = earlier.map((event) => ({ event, text: quoteEvent(event, Math.floor(maxLength / 4)) }));
  const opening = openingKey && earlier[0]?.key === openingKey ? quoted.splice(0, 1) : [];
  let room = maxLength - (opening[0]?.text.length ?? 0);
  const latest = quoted.slice(quoted.findLastIndex(({ text }) => (room -= text.length) < 0) + 1);

  const shown = [...opening, ...latest].map(({ event }) => event);
  journal.expose(
    ...(await Promise.all([exposureOfEvents(db, shown), exposureOfThread(db, thread, [...shown, ...except])])),
  );
  const gap = (!isWhole || latest.length < quoted.length) && `(Earlier Events of ${thread.id} are left out.)`;
  const texts = latest.map(({ text }) => text);
  return earlier.length === 0 ? "" : paragraphs("## Earlier in this Thread", opening[0]?.text, gap, ...texts);
}

/** The opening post stays, since the Thread makes no sense without it. */
async function unforgotten(db: Db, events: Event[]): Promise<Event[]> {
  if (events.length === 0) return [];
  const kept = new Set((await currentText(db, events)).map(({ subject, key }) => subject ?? key));
  return events.filter(({ kind, subject, key }) => kind === "opened" || kept.has(subject ?? key));
}

/**
 * Each answer is read for the next, so one look at a stranger's words would expose such a chat for ever.
 * Answers of earlier conversations that drew on words from elsewhere are therefore only named.
 */
async function withoutStaleAnswers(db: Db, events: Event[], now: Event[]): Promise<Event[]> {
  const times = [...events.map(({ sentAt }) => sentAt.getTime()), Date.now()];
  const current = times.findLastIndex((time, index) => time - (times[index - 1] ?? time) > SILENCE_MS);
  const present = new Set([...events, ...now].map(({ actor }) => actor));
  return Promise.all(
    events.map(async (event, index) => {
      if (index >= current || event.actorKind !== "self") return event;
      if ((await exposureOfEvents(db, [event])).every((source) => present.has(source))) return event;
      const text = `(This answer is left out. A Session can open ${event.id}.)`;
      return { ...event, key: event.id, details: {}, text };
    }),
  );
}
