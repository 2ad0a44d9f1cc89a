import { type IncomingEvent, ownMessageKey } from "../../../../core/events/event.ts";
import type { Writer } from "../../../../core/events/writers.ts";
import { type Remark } from "../../../../core/forge/forge.ts";
import { findingIn } from "../../../../core/forge/review-marks.ts";
import { type Address } from "../../../../core/places/places.ts";
import { redactShapes } from "../../../../core/secrets/redact.ts";
import type { IncomingThread } from "../../../../core/threads/threads.ts";
import { uploadsIn } from "./files.ts";
import { unmark } from "./marker.ts";
import type { Comment, ItemData, Review, ReviewComment } from "./payloads.ts";
import { actorOf, CHANNEL, labelsOf, reviewThread } from "./threads.ts";

const HUNK_LINES = 12;
const HUNK_LINE_LENGTH = 200;

// Each kind of writing as an Event, the same from a webhook as from a Thread's history, and with no `ask`.

type Said = Pick<IncomingEvent, "actor" | "text">;
type Writing = Pick<Comment, "user" | "author_association" | "body" | "html_url" | "created_at">;

export function writingOf(
  slug: string,
  { user, body, author_association }: Pick<Writing, "user" | "body" | "author_association">,
): Writer & Said {
  const actor = actorOf(user, slug, author_association);
  return { actor, ...(actor.kind === "self" ? unmark(body) : { text: body }) };
}

type Fields = Pick<IncomingEvent, "key" | "kind" | "thread" | "details">;

/** `path` is where the API has it. */
const pathOf = (message?: Address) => (message?.path ?? message?.node)?.toString();

function written(slug: string, writing: Writing, fields: Fields, path = pathOf(fields.details?.message)) {
  const { actor, effectId, text } = writingOf(slug, writing);
  const key = effectId ? ownMessageKey(effectId) : fields.key;
  const files = actor.kind === "self" ? undefined : uploadsIn(text, writing.html_url, fields.thread?.place, path);
  const details = { ...fields.details, ...(files && { files }) };
  return { ...fields, key, details, channel: CHANNEL, actor, text, url: writing.html_url, sentAt: writing.created_at };
}

/** What is in a discussion has no path in the REST API. */
const addressOf = ({ kind }: IncomingThread, { node_id }: Pick<Comment, "node_id">, path: string): Address =>
  kind === "discussion" ? { node: node_id } : { path };

export function openingEvent(slug: string, thread: IncomingThread, item: ItemData): IncomingEvent {
  const { effectId } = writingOf(slug, item);
  const details = { message: addressOf(thread, item, `issues/${item.number}`), labels: labelsOf(item), effectId };
  const key = `${thread.key}:opened`;
  // An issue that Heddle opened was asked for in another Thread, so its body is news in this one.
  return { ...written(slug, item, { key, kind: "opened", thread, details }), key };
}

export function commentEvent(slug: string, thread: IncomingThread, comment: Comment): IncomingEvent {
  const details = { message: addressOf(thread, comment, `issues/comments/${comment.id}`) };
  return written(slug, comment, { key: `${thread.key}:comment:${comment.id}`, kind: "message", thread, details });
}

export function reviewCommentEvent(slug: string, pull: IncomingThread, comment: ReviewComment): IncomingEvent {
  // A hunk ends at the line commented on.
  const lines = redactShapes(comment.diff_hunk).split("\n").slice(-HUNK_LINES);
  const quote = lines.map((line) => line.slice(0, HUNK_LINE_LENGTH)).join("\n");
  return written(slug, comment, {
    key: `${pull.key}:review-comment:${comment.id}`,
    kind: "message",
    thread: reviewThread(pull, comment),
    details: { message: { path: `pulls/comments/${comment.id}` }, paths: [comment.path], quote: quote || undefined },
  });
}

/** GitHub wraps each lone review comment or reply in a review that says nothing. */
export const saysSomething = ({ state, body }: Review): boolean =>
  state !== "pending" && (state !== "commented" || body !== "");

export function reviewEvent(slug: string, thread: IncomingThread, review: Review): IncomingEvent {
  const writing = { ...review, created_at: review.submitted_at ?? new Date() };
  const details = { conclusion: review.state, sha: review.commit_id ?? undefined };
  return written(
    slug,
    writing,
    { key: `${thread.key}:review:${review.id}`, kind: "review", thread, details },
    `pulls/${thread.number}/reviews/${review.id}`,
  );
}

export function toRemark(slug: string, { user, body, html_url, created_at }: Writing): Remark {
  const { text, ...writer } = writingOf(slug, { user, body });
  return { author: user.login, writer, text, url: html_url, sentAt: created_at };
}

export function toLineRemark(slug: string, row: ReviewComment): Remark {
  const remark = { ...toRemark(slug, row), path: row.path, line: row.line ?? undefined };
  const findingId = remark.writer.actor.kind === "self" && !row.in_reply_to_id ? findingIn(row.body) : undefined;
  return findingId
    ? { ...remark, findingId, thumbs: { up: row.reactions?.["+1"] ?? 0, down: row.reactions?.["-1"] ?? 0 } }
    : remark;
}
