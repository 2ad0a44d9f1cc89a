import type { IncomingEvent } from "../../../../core/events/event.ts";
import type { Thread } from "../../../../core/threads/threads.ts";
import type { Client } from "./api.ts";
import { readDiscussion } from "./discussions.ts";
import { commentEvent, openingEvent, reviewCommentEvent, reviewEvent, saysSomething } from "./messages.ts";
import { comment, item, review, reviewComment } from "./payloads.ts";
import { asIncoming, itemThread, rootOf } from "./threads.ts";

const MAX_MESSAGES = 300;
/** GitHub lists review comments only by pull request, not by thread. */
const MAX_REVIEW_COMMENTS = 3000;

export async function history(client: Client, slug: string, thread: Thread): Promise<IncomingEvent[]> {
  if (thread.number === null) return [];
  const read =
    thread.kind === "review_thread"
      ? reviewThreadHistory
      : thread.kind === "discussion"
        ? discussionHistory
        : itemHistory;
  const events = await read(client, slug, thread);
  return [...events.slice(0, 1), ...events.slice(1).slice(-MAX_MESSAGES)];
}

async function itemHistory(client: Client, slug: string, { kind, number, place }: Thread) {
  const [opening, comments, reviews] = await Promise.all([
    client.get(`/issues/${number}`, item),
    client.list(`/issues/${number}/comments`, comment.array(), { last: MAX_MESSAGES }),
    kind === "pull" ? client.list(`/pulls/${number}/reviews`, review.array(), { last: MAX_MESSAGES }) : [],
  ]);
  const thread = itemThread(asIncoming(place), opening);
  const later = [
    ...comments.map((row) => commentEvent(slug, thread, row)),
    ...reviews.filter(saysSomething).map((row) => reviewEvent(slug, thread, row)),
  ];
  return [openingEvent(slug, thread, opening), ...later.sort((a, b) => a.sentAt.getTime() - b.sentAt.getTime())];
}

async function discussionHistory(client: Client, slug: string, { number, place }: Thread) {
  const { item, comments } = await readDiscussion(client, number ?? 0, MAX_MESSAGES);
  const thread = itemThread(asIncoming(place), item);
  const later = comments.map((row) => commentEvent(slug, thread, row));
  return [openingEvent(slug, thread, item), ...later.sort((a, b) => a.sentAt.getTime() - b.sentAt.getTime())];
}

async function reviewThreadHistory(client: Client, slug: string, thread: Thread) {
  const [pull, comments] = await Promise.all([
    client.get(`/issues/${thread.number}`, item),
    client.list(`/pulls/${thread.number}/comments`, reviewComment.array(), { last: MAX_REVIEW_COMMENTS }),
  ]);
  const parent = itemThread(asIncoming(thread.place), pull);
  const root = rootOf(thread);
  const own = comments.filter((row) => (row.in_reply_to_id ?? row.id) === root);
  return own.map((row) => reviewCommentEvent(slug, parent, row));
}
