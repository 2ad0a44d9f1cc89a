import { createHash } from "node:crypto";
import { z } from "zod";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import { askIn } from "./mention.ts";
import { commentEvent, openingEvent, reviewCommentEvent, reviewEvent, saysSomething } from "./messages.ts";
import type { Origin } from "./normalise.ts";
import { comment, type ItemData, item, type PullData, pull, review, reviewComment, text } from "./payloads.ts";
import { itemThread, labelsOf } from "./threads.ts";

const REVISIONS = new Map([
  ["opened", "Opened the pull request at"],
  ["synchronize", "Pushed"],
  ["reopened", "Reopened the pull request at"],
  ["ready_for_review", "Marked the pull request ready for review at"],
]);

const changes = z
  .object({
    body: z.object({ from: text }).optional(),
    title: z.unknown().optional(),
    old_issue: z.unknown().optional(),
  })
  .nullish();
const itemChange = z.object({ changes, label: z.object({ name: z.string() }).nullish() });

const issuesPayload = itemChange.extend({ issue: item });
const pullPayload = itemChange.extend({ pull_request: pull });
const commentPayload = z.object({ changes, issue: item, comment });
const reviewPayload = z.object({ changes, pull_request: item, review });
const reviewCommentPayload = z.object({ changes, pull_request: item, comment: reviewComment });

export function issues(payload: unknown, origin: Origin): IncomingEvent[] {
  const { issue, ...change } = issuesPayload.parse(payload);
  return itemEvents(issue, change, origin);
}

export function pullRequest(payload: unknown, origin: Origin): IncomingEvent[] {
  const { pull_request, ...change } = pullPayload.parse(payload);
  return [...itemEvents(pull_request, change, origin), ...revision(pull_request, origin)];
}

export function issueComment(payload: unknown, origin: Origin): IncomingEvent[] {
  const { issue, comment, changes } = commentPayload.parse(payload);
  const message = commentEvent(origin.slug, itemThread(origin.place, issue), comment);
  return messageEvents(message, { item: issue, changes, changedAt: comment.updated_at }, origin);
}

export function pullReview(payload: unknown, origin: Origin): IncomingEvent[] {
  const { pull_request, review, changes } = reviewPayload.parse(payload);
  if (origin.action === "submitted" && !saysSomething(review)) return [];
  const message = reviewEvent(origin.slug, itemThread(origin.place, pull_request), review);
  return messageEvents(message, { item: pull_request, changes, changedAt: pull_request.updated_at }, origin);
}

export function pullReviewComment(payload: unknown, origin: Origin): IncomingEvent[] {
  const { pull_request, comment, changes } = reviewCommentPayload.parse(payload);
  const message = reviewCommentEvent(origin.slug, itemThread(origin.place, pull_request), comment);
  return messageEvents(message, { item: pull_request, changes, changedAt: comment.updated_at }, origin);
}

type Change = { item: ItemData; changes: z.infer<typeof changes>; changedAt?: Date | null };

/** A message being written, edited or deleted. */
function messageEvents(written: IncomingEvent, change: Change, { action, slug, base }: Origin): IncomingEvent[] {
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
    return [{ ...base, key: `${subject}:deleted`, kind: "deletion", thread: message.thread, subject, text: "" }];
  }
  if (action !== "edited" || !changes?.body) return [];

  const before = changes.body.from;
  const ask = base.actor.id === message.actor.id ? askIn(message.text, slug) : undefined;
  const isNewAsk = ask !== undefined && askIn(before, slug) === undefined;
  const key = `${subject}:edit:${digest(changedAt, before, message.text)}`;
  const sentAt = changedAt ?? base.sentAt;
  return [{ ...message, ...base, key, kind: "edit", subject, ask: isNewAsk ? ask : undefined, sentAt }];
}

function itemEvents(item: ItemData, { changes, label }: z.infer<typeof itemChange>, origin: Origin): IncomingEvent[] {
  const { action, slug, place, base } = origin;
  const thread = itemThread(place, item);
  const noun = thread.kind === "pull" ? "pull request" : "issue";
  const happened = (kind: IncomingEvent["kind"], text: string): IncomingEvent[] => {
    const key = `${thread.key}:${kind}:${digest(item.updated_at, text)}`;
    const details = { labels: labelsOf(item) };
    return [{ ...base, key, kind, thread, text, url: item.html_url, details, sentAt: item.updated_at }];
  };

  if (action === "closed") return happened("closed", `${item.merged_at ? "Merged" : "Closed"} the ${noun}.`);
  if (action === "reopened") return happened("reopened", `Reopened the ${noun}.`);
  if (action === "labeled" && label) return happened("labeled", `Added the label "${label.name}".`);
  if (action === "edited" && changes?.title && !changes.body) {
    return happened("other", `Changed the title to "${item.title}".`);
  }
  return messageEvents(openingEvent(slug, thread, item), { item, changes, changedAt: item.updated_at }, origin);
}

function revision(pull: PullData, { action, place, base }: Origin): IncomingEvent[] {
  const verb = REVISIONS.get(action);
  if (!verb) return [];
  const thread = itemThread(place, pull);
  const { sha } = pull.head;
  return [
    {
      ...base,
      // The time tells a return to an earlier commit from a redelivery.
      key: `${thread.key}:revision:${action}:${sha}:${pull.updated_at.getTime()}`,
      kind: "revision",
      thread,
      text: `${verb} ${sha.slice(0, 7)}.`,
      url: pull.html_url,
      details: { sha, draft: pull.draft, byBot: pull.user.type === "Bot", labels: labelsOf(pull) },
      sentAt: pull.updated_at,
    },
  ];
}

/** GitHub gives a change no id, and its times are whole seconds. */
const digest = (...facts: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(facts)).digest("hex").slice(0, 16);
