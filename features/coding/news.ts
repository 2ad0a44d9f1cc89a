import type { Tx } from "../../core/database/store.ts";
import type { Event } from "../../core/events/event.ts";
import { toEvent } from "../../core/events/events.ts";
import { isRed } from "../../core/forge/checks.ts";
import type { Pull } from "../../core/forge/forge.ts";
import { trustOf } from "../../core/rights/trust.ts";
import type { Services } from "../../core/services.ts";
import type { Thread } from "../../core/threads/threads.ts";
import { isOnPull } from "../../core/threads/threads.ts";
import type { Trust } from "../../policies/trust.ts";
import { findingsOf, type StoredFinding } from "../review/index.ts";
import type { Workspace } from "../runners/index.ts";
import { BRANCH_PREFIX } from "./branch-names.ts";

/** `weighed` has the ids of all that was looked at. An Event with `trust` is a person's. */
export type News = { weighed: string[]; events: (Event & { trust?: Trust })[]; findings: StoredFinding[] };

/** Under any other rule the Event has been handled already, or the policy ignores it. */
export const UNHANDLED = ["chatter", "bot"];

/** Has the coder of a pull request look for news: after an Event there, a CI result for its commit, or a review. */
export async function wakeCoder(tx: Tx, thread: Thread, sha?: string): Promise<void> {
  const onPull = isOnPull(thread);
  if (!onPull && !sha) return;
  const where = onPull
    ? { pullThreadId: thread.parentId ?? thread.id, pushed: { not: null } }
    : { placeId: thread.placeId, pushed: sha };
  for (const { id } of await tx.db.workspace.findMany({ where, select: { id: true } })) tx.wake("coder", id);
}

/** What has come of a pull request that its coder has not heard of. */
export async function unheard({ store: { db } }: Services, workspace: Workspace, thread: Thread) {
  const { heard, createdAt, pushed } = workspace;
  const events = await db.event.findMany({
    where: {
      id: { notIn: heard },
      receivedAt: { gt: createdAt },
      rule: { in: UNHANDLED },
      OR: [
        { kind: "ci", thread: { placeId: thread.placeId }, details: { path: ["sha"], equals: pushed ?? "" } },
        { kind: "review", actorKind: "person", threadId: thread.id },
        { kind: "message", actorKind: "person", thread: { parentId: thread.id, muted: false } },
      ],
    },
    orderBy: { seq: "asc" },
  });
  const findings = (await findingsOf(db, thread.id)).filter(
    (each) => each.fate === "open" && !each.wasThere && each.createdAt > createdAt && !heard.includes(each.id),
  );
  return { events: events.map(toEvent), findings };
}

/** Keeps red CI on the coder's own commit, Heddle's findings, and trusted people's reviews. */
export async function relevantNews(
  services: Services,
  workspace: Workspace,
  thread: Thread,
  pull: Pull,
): Promise<News> {
  const { events, findings } = await unheard(services, workspace, thread);
  const weighed = [...events, ...findings].map(({ id }) => id);
  const isOwnHead = pull.head.sha === workspace.pushed;
  // Someone else's pull request is theirs again once they push to it.
  const isOurs = isOwnHead || workspace.branch?.startsWith(BRANCH_PREFIX);
  if (pull.state !== "open" || !isOurs || thread.muted || workspace.takenBy)
    return { weighed, events: [], findings: [] };

  const kept: News["events"] = [];
  for (const event of events) {
    const { conclusion = "" } = event.details;
    if (event.kind === "ci") {
      if (isOwnHead && isRed(conclusion)) kept.push(event);
    } else if (conclusion !== "approved") {
      const trust = await trustOf(services, event.actor, thread.place);
      if (trust !== "stranger") kept.push({ ...event, trust });
    }
  }
  return { weighed, events: kept, findings };
}
