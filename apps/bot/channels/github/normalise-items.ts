import { z } from "zod";
import { type Actor, effectOfKey, type IncomingEvent } from "../../../../core/events/event.ts";
import { type IncomingThread } from "../../../../core/threads/threads.ts";
import { REQUEST_LABEL } from "../../../../policies/admission.ts";
import { digest } from "./digest.ts";
import { askIn } from "./mention.ts";
import { commentEvent, openingEvent, reviewCommentEvent, reviewEvent, saysSomething } from "./messages.ts";
import type { Origin } from "./normalise.ts";
import {
  type Comment,
  comment,
  type ItemData,
  item,
  type PullData,
  pull,
  type Review,
  type ReviewComment,
  review,
  reviewComment,
  text,
} from "./payloads.ts";
import { actorOf, itemThread, labelsOf } from "./threads.ts";

const REVISIONS = new Map([
  ["opened", "Opened the pull request at"],
  ["synchronize", "Pushed"],
  ["reopened", "Reopened the pull request at"],
  ["ready_for_review", "Marked the pull request ready for review at"],
  ["retargeted", "Changed the base branch at"],
]);

const changes = z
  .object({
    body: z.object({ from: text }).optional(),
    title: z.unknown().optional(),
    base: z.unknown().optional(),
    old_issue: z.unknown().optional(),
  })
  .nullish();
const itemChange = z.object({ changes, label: z.object({ name: z.string() }).nullish() });

const issuesPayload = itemChange.extend({ issue: item });
const pullPayload = itemChange.extend({ pull_request: pull, before: text });
const commentPayload = z.object({ changes, issue: item, comment });
const discussionPayload = itemChange.extend({ discussion: item });
const discussionCommentPayload = z.object({ changes, discussion: item, comment });
const reviewPayload = z.object({ changes, pull_request: item, review });
const reviewCommentPayload = z.object({ changes, pull_request: item, comment: reviewComment });

export function issues(payload: unknown, origin: Origin): IncomingEvent[] {
  const { issue, ...change } = issuesPayload.parse(payload);
  return itemEvents(issue, change, origin);
}

export function pullRequest(payload: unknown, origin: Origin): IncomingEvent[] {
  const { pull_request, before, ...change } = pullPayload.parse(payload);
  const action = change.changes?.base ? "retargeted" : origin.action;
  return [...itemEvents(pull_request, change, origin), ...revision(pull_request, before, { ...origin, action })];
}

export function issueComment(payload: unknown, origin: Origin): IncomingEvent[] {
  const { issue, comment, changes } = commentPayload.parse(payload);
  return commentEvents(issue, comment, changes, origin);
}

export function discussion(payload: unknown, origin: Origin): IncomingEvent[] {
  const { discussion, ...change } = discussionPayload.parse(payload);
  return itemEvents(discussion, change, origin);
}

export function discussionComment(payload: unknown, origin: Origin): IncomingEvent[] {
  const { discussion, comment, changes } = discussionCommentPayload.parse(payload);
  return commentEvents(discussion, comment, changes, origin);
}

export function pullReview(payload: unknown, origin: Origin): IncomingEvent[] {
  const { pull_request, review, changes } = reviewPayload.parse(payload);
  return reviewEvents(pull_request, review, changes, origin);
}

export function pullReviewComment(payload: unknown, origin: Origin): IncomingEvent[] {
  const { pull_request, comment, changes } = reviewCommentPayload.parse(payload);
  return reviewCommentEvents(pull_request, comment, changes, origin);
}

// Polling shares all that follows, so a key may hold only what it too can know.

export type Changes = z.infer<typeof changes>;

export function commentEvents(item: ItemData, comment: Comment, changes: Changes, origin: Origin): IncomingEvent[] {
  const message = commentEvent(origin.slug, itemThread(origin.place, item), comment);
  return messageEvents(message, { item, changes, changedAt: comment.updated_at }, origin);
}

export function reviewEvents(item: ItemData, review: Review, changes: Changes, origin: Origin): IncomingEvent[] {
  if (origin.action === "submitted" && !saysSomething(review)) return [];
  const message = reviewEvent(origin.slug, itemThread(origin.place, item), review);
  return messageEvents(message, { item, changes, changedAt: item.updated_at }, origin);
}

export function reviewCommentEvents(item: ItemData, comment: ReviewComment, changes: Changes, origin: Origin) {
  const message = reviewCommentEvent(origin.slug, itemThread(origin.place, item), comment);
  return messageEvents(message, { item, changes, changedAt: comment.updated_at }, origin);
}

/** GitHub says how a text's author stands to the repository, and nothing of a sender who is someone else. */
const sentBy = (author: Actor, base: Origin["base"]) =>
  base.actor.id === author.id ? { ...base, actor: { ...base.actor, isOutsider: author.isOutsider } } : base;

const baseOn = (item: ItemData, { slug, base }: Origin) =>
  sentBy(actorOf(item.user, slug, item.author_association), base);

type Change = { item: ItemData; changes: Changes; changedAt?: Date | null };

/** A message being written, edited or deleted. */
function messageEvents(written: IncomingEvent, change: Change, origin: Origin): IncomingEvent[] {
  const { action, slug } = origin;
  const base = sentBy(written.actor, origin.base);
  const message = { ...written, details: { ...written.details, labels: labelsOf(change.item) } };
  const subject = message.key;
  const { changes, changedAt } = change;

  if (action === "created" || action === "submitted" || action === "opened") {
    // An issue moved here from another repository has been read there.
    const mayAsk = message.actor.kind !== "self" && !changes?.old_issue;
    return [{ ...message, ask: mayAsk ? askIn(message.text, slug) : undefined }];
  }
  if (base.actor.kind === "self") return [];
  if (action === "deleted") {
    // What comes under the key of one of Heddle's own messages is dropped as an echo.
    const key = effectOfKey(subject) ? `deleted:${subject}` : `${subject}:deleted`;
    return [{ ...base, key, kind: "deletion", thread: message.thread, subject, text: "" }];
  }
  if (action !== "edited" || !changes?.body) return [];

  const before = changes.body.from;
  const ask = base.actor.id === message.actor.id ? askIn(message.text, slug) : undefined;
  const isNewAsk = ask !== undefined && askIn(before, slug) === undefined;
  const key = `${subject}:edit:${digest(changedAt, before, message.text)}`;
  const sentAt = changedAt ?? base.sentAt;
  return [{ ...message, ...base, key, kind: "edit", subject, ask: isNewAsk ? ask : undefined, sentAt }];
}

const TAKE_IT = "which asks Heddle to take this issue: to make the change that it calls for, or else to answer it.";

/** Polling sees the labels as they are now, so one that was taken off again asks nothing. */
const isHandedOver = (item: ItemData, { kind }: IncomingThread, label: string) =>
  label.toLowerCase() === REQUEST_LABEL &&
  kind === "issue" &&
  item.state !== "closed" &&
  labelsOf(item).includes(label);

export function itemEvents(
  item: ItemData,
  { changes, label }: z.infer<typeof itemChange>,
  origin: Origin,
): IncomingEvent[] {
  const { action, slug, place } = origin;
  const base = baseOn(item, origin);
  const thread = itemThread(place, item);
  const noun = thread.kind === "pull" ? "pull request" : thread.kind;
  const happened = (kind: IncomingEvent["kind"], text: string): IncomingEvent[] => {
    const key = `${thread.key}:${kind}:${digest(item.updated_at, text)}`;
    const details = { labels: labelsOf(item) };
    return [{ ...base, key, kind, thread, text, url: item.html_url, details, sentAt: item.updated_at }];
  };

  if (action === "closed") return happened("closed", `${item.merged_at ? "Merged" : "Closed"} the ${noun}.`);
  if (action === "reopened") return happened("reopened", `Reopened the ${noun}.`);
  if (action === "labeled" && label) {
    const added = `Added the label "${label.name}"`;
    if (!isHandedOver(item, thread, label.name)) return happened("labeled", `${added}.`);
    return happened("labeled", `${added}, ${TAKE_IT}`).map((event) => ({
      ...event,
      ask: event.text,
      details: { ...event.details, message: { path: `issues/${item.number}` } },
    }));
  }
  if (action === "edited" && changes?.title && !changes.body) {
    return happened("other", `Changed the title to "${item.title}".`);
  }
  return messageEvents(openingEvent(slug, thread, item), { item, changes, changedAt: item.updated_at }, origin);
}

/** `before` is the head that a push replaced. */
export function revision(pull: PullData, before: string | undefined, origin: Origin): IncomingEvent[] {
  const { action, place } = origin;
  const verb = REVISIONS.get(action);
  if (!verb) return [];
  const thread = itemThread(place, pull);
  const { sha } = pull.head;
  const at = pull.updated_at.getTime();
  const occasion = { synchronize: `${before}:${sha}`, retargeted: `${at}:${pull.base.ref}` }[action] ?? at;
  // Heddle's own Events are never admitted, yet these call for a review as if the author had made them.
  const isForAuthor = origin.base.actor.kind === "self" && (action === "ready_for_review" || action === "retargeted");
  return [
    {
      ...baseOn(pull, origin),
      ...(isForAuthor && { actor: actorOf(pull.user, origin.slug, pull.author_association) }),
      key: `${thread.key}:revision:${action}${action === "opened" ? "" : `:${occasion}`}`,
      kind: "revision",
      thread,
      text: `${verb} ${sha.slice(0, 7)}${isForAuthor ? " (done by Heddle, on request)" : ""}.`,
      url: pull.html_url,
      details: { sha, base: pull.base.ref, draft: pull.draft, byBot: pull.user.type === "Bot", labels: labelsOf(pull) },
      sentAt: pull.updated_at,
    },
  ];
}
