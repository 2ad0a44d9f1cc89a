import { z } from "zod";
import type { IncomingEvent } from "../../../../../core/events/event.ts";
import { ignoring } from "../errors.ts";
import { commentEvents, itemEvents, reviewCommentEvents, reviewEvents, revision } from "../normalise-items.ts";
import {
  comment,
  type ItemData,
  id,
  item,
  type PullData,
  pull,
  review,
  reviewComment,
  time,
  user,
} from "../payloads.ts";
import { follow, LATEST_FIRST, lookUp, MAX_CATCH_UP_MS, originOf, type Poll } from "./feed.ts";
import { watch } from "./poll-commits.ts";
import { replay } from "./versions.ts";

/** The webhooks' names for the issue events that matter. */
const ACTIONS = new Map([
  ["closed", "closed"],
  ["reopened", "reopened"],
  ["labeled", "labeled"],
  ["renamed", "edited"],
  ["ready_for_review", "ready_for_review"],
  ["base_ref_changed", "retargeted"],
  ["automatic_base_change_succeeded", "retargeted"],
]);

const numberIn = z.string().transform((url) => Number(url.split("/").at(-1)));
const listedComment = comment.extend({ updated_at: time, issue_url: numberIn });
const listedReviewComment = reviewComment.extend({ updated_at: time, pull_request_url: numberIn });
const issueEvent = z.object({
  id,
  event: z.string(),
  actor: user,
  created_at: time,
  issue: item.nullish(),
  label: z.object({ name: z.string() }).nullish(),
  rename: z.object({ to: z.string() }).nullish(),
});

const byUpdate = <Row extends { updated_at: Date }>(path: string, row: z.ZodType<Row>, parameters = {}) => ({
  path,
  schema: row.array(),
  parameters: { ...LATEST_FIRST, ...parameters },
  changedAt: ({ updated_at }: Row) => updated_at,
});

function bodies(poll: Poll, rows: ItemData[], since: number): Promise<IncomingEvent[]> {
  return replay(poll, rows, {
    since,
    action: "opened",
    tell: (row, changes, origin) => itemEvents(row, { changes }, origin),
  });
}

export function issues(poll: Poll): Promise<IncomingEvent[]> {
  return follow(poll, byUpdate("/issues", item, { state: "all" }), (rows, since) => {
    for (const row of rows) poll.items.set(row.number, row);
    const plain = rows.filter((row) => !row.pull_request);
    return bodies(poll, plain, since);
  });
}

export async function pulls(poll: Poll): Promise<IncomingEvent[]> {
  const { client, cursor } = poll;
  if (!cursor.heads) {
    const open = await client.list("/pulls", pull.array(), { state: "open" });
    const old = open.filter(({ created_at }) => created_at.getTime() < cursor.from);
    cursor.heads = Object.fromEntries(old.map(({ number, head }) => [number, head.sha]));
  }
  const { heads } = cursor;
  return follow(poll, byUpdate("/pulls", pull, { state: "all" }), async (rows, since) => {
    const events = await bodies(poll, rows, since);
    const reviewed: IncomingEvent[] = [];
    for (const row of rows) reviewed.push(...(await reviews(poll, row, since)));
    for (const row of rows) {
      events.push(...newHead(poll, row, heads[row.number], since));
      if (row.state === "closed") delete heads[row.number];
      else heads[row.number] = row.head.sha;
    }
    return [...events, ...reviewed];
  });
}

function newHead(poll: Poll, row: PullData, before: string | undefined, since: number): IncomingEvent[] {
  const { sha } = row.head;
  if (before ? before === sha : row.created_at.getTime() < since) return [];
  const updated_at = before ? row.updated_at : row.created_at;
  watch(poll.cursor, { sha, at: since });
  const sender = (before && poll.pushers.get(sha)) || row.user;
  return revision(
    { ...row, updated_at },
    before,
    originOf(poll, before ? "synchronize" : "opened", sender, updated_at),
  );
}

async function reviews(poll: Poll, pull: PullData, since: number): Promise<IncomingEvent[]> {
  poll.signal.throwIfAborted();
  const all = await poll.client.list(`/pulls/${pull.number}/reviews`, review.array()).catch(ignoring("not_found"));
  const recent = (all ?? []).flatMap((row) =>
    row.submitted_at && row.submitted_at.getTime() >= since ? { ...row, created_at: row.submitted_at } : [],
  );
  return replay(poll, recent, {
    since,
    action: "submitted",
    tell: (row, changes, origin) => reviewEvents({ ...pull, updated_at: origin.base.sentAt }, row, changes, origin),
  });
}

/** Each row with its issue or pull request, unless that has been deleted. */
async function withItems<Row>(poll: Poll, rows: Row[], numberOf: (row: Row) => number) {
  const { items } = poll;
  const found: (Row & { item: ItemData })[] = [];
  for (const row of rows) {
    const number = numberOf(row);
    const its = items.get(number) ?? (await lookUp(poll, `/issues/${number}`, item));
    if (!its) continue;
    items.set(number, its);
    found.push({ ...row, item: its });
  }
  return found;
}

export function comments(poll: Poll): Promise<IncomingEvent[]> {
  return follow(poll, byUpdate("/issues/comments", listedComment), async (rows, since) =>
    replay(poll, await withItems(poll, rows, (row) => row.issue_url), {
      since,
      action: "created",
      tell: (row, changes, origin) => commentEvents(row.item, row, changes, origin),
    }),
  );
}

export function reviewComments(poll: Poll): Promise<IncomingEvent[]> {
  return follow(poll, byUpdate("/pulls/comments", listedReviewComment), async (rows, since) =>
    replay(poll, await withItems(poll, rows, (row) => row.pull_request_url), {
      since,
      // One that waited in a pending review shows only now, with the time when it was drafted.
      writtenSince: Math.max(poll.cursor.from, since - MAX_CATCH_UP_MS),
      action: "created",
      tell: (row, changes, origin) => reviewCommentEvents(row.item, row, changes, origin),
    }),
  );
}

export function issueEvents(poll: Poll): Promise<IncomingEvent[]> {
  const feed = { path: "/issues/events", schema: issueEvent.array(), changedAt: (row: IssueEvent) => row.created_at };
  return follow(poll, feed, async (rows) => {
    const events: IncomingEvent[] = [];
    for (const row of rows) events.push(...(await issueChange(poll, row)));
    return events;
  });
}

type IssueEvent = z.infer<typeof issueEvent>;

async function issueChange(poll: Poll, { event, actor, created_at, issue, label, rename }: IssueEvent) {
  const action = ACTIONS.get(event);
  if (!action || !issue) return [];
  const origin = originOf(poll, action, actor, created_at);
  // The row holds the issue as it is now. A merge is stamped at or just before the closing that it causes.
  const mergedAt = issue.pull_request?.merged_at;
  const merged_at = mergedAt && Date.parse(mergedAt) <= created_at.getTime() + 1000 ? mergedAt : null;
  const then = { ...issue, title: rename?.to ?? issue.title, updated_at: created_at, merged_at };
  const events = itemEvents(then, { label, changes: rename && { title: rename } }, origin);

  if (!issue.pull_request || !["reopened", "ready_for_review", "retargeted"].includes(action)) return events;
  const now = await lookUp(poll, `/pulls/${issue.number}`, pull);
  return now ? [...events, ...revision({ ...now, updated_at: created_at }, undefined, origin)] : events;
}
