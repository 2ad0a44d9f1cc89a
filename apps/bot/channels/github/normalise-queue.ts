import { z } from "zod";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import type { Origin } from "./normalise.ts";
import { actorOf, numberedThread } from "./threads.ts";

// A merge queue tries each pull request as a commit of its own, on which it awaits every required check.

const QUEUE_BRANCH = /^(?:refs\/heads\/)?gh-readonly-queue\/.+\/pr-(\d{1,9})-[\da-f]+$/;
const QUEUE = { login: "github-merge-queue[bot]", type: "Bot" };

const groupPayload = z.object({ merge_group: z.object({ head_ref: z.string(), head_sha: z.string() }) });

export function mergeGroup(payload: unknown, origin: Origin): IncomingEvent[] {
  if (origin.action !== "checks_requested") return [];
  const { head_ref, head_sha } = groupPayload.parse(payload).merge_group;
  return queued(head_ref, head_sha, origin);
}

/** The queue's push tells the same, also to an App that polls or lacks the event. Anyone else's could vouch for any commit. */
export const queuedByPush = (ref: string, sha: string, origin: Origin): IncomingEvent[] =>
  origin.base.actor.id === actorOf(QUEUE, origin.slug).id ? queued(ref, sha, origin) : [];

/** It is the queue's doing even where Heddle asked for the merge, whose own Events are never admitted. */
function queued(ref: string, sha: string, { place, base, slug }: Origin): IncomingEvent[] {
  const number = Number(QUEUE_BRANCH.exec(ref)?.[1]);
  if (!number) return [];
  const thread = numberedThread(place, "pull", number);
  const [key, text] = [`${thread.key}:queued:${sha}`, `The merge queue is trying this as ${sha.slice(0, 7)}.`];
  return [{ ...base, actor: actorOf(QUEUE, slug), key, kind: "other", thread, text, details: { queuedAs: sha } }];
}
