import type { Tx } from "../../core/database/store.ts";
import type { Origin } from "../../core/effects/effects.ts";
import type { Services } from "../../core/services.ts";
import { homeOf, type Session } from "../../core/sessions/sessions.ts";
import { lockFindings, showChecks } from "./check.ts";
import { type Revision, reviewOf } from "./findings/findings.ts";
import { blockingSeverity } from "./settings.ts";
import { liveReviews } from "./start.ts";

// Where `reviews.block` applies, each head is on record from when it is first seen, so that its check can say why it
// holds the merge. Elsewhere these do nothing.

/** `unread` says why no review of it is under way. An override does not outlive the base that it was given for. */
export async function noteHead(tx: Tx, services: Services, origin: Origin, revision: Revision, unread?: string) {
  const { id: threadId, placeId, place } = origin.thread;
  if (!blockingSeverity(services.live.policy, place)) return;
  await lockFindings(tx, origin);
  const { sha, base } = revision;
  const where = { threadId_sha: { threadId, sha } };
  const known = await tx.db.head.findUnique({ where });
  const isRetargeted = base && known?.base && base !== known.base;
  const state = { base, unread: unread ?? null, isCurrent: true, ...(isRetargeted && { overriddenBy: null }) };
  await tx.db.head.upsert({ where, create: { threadId, sha, placeId, ...state }, update: state });
  await leaveHeads(tx, services, origin, sha);
  await showChecks(tx, services, origin, sha);
}

/** The pull request is closed, or has moved on to the commit `kept`. */
export async function leaveHeads(tx: Tx, services: Services, origin: Origin, kept?: string): Promise<void> {
  const where = { threadId: origin.thread.id, isCurrent: true, sha: { not: kept } };
  const left = await tx.db.head.findMany({ where });
  if (left.length === 0) return;
  await lockFindings(tx, origin);
  await tx.db.head.updateMany({ where, data: { isCurrent: false } });
  for (const head of left) {
    if (!head.unread && !(await reviewOf(tx.db, head.threadId, head))) {
      const unread = kept ? "a later push took its place" : "the pull request was closed";
      await tx.db.head.updateMany({ where: { threadId: head.threadId, sha: head.sha }, data: { unread } });
    }
    await showChecks(tx, services, origin, head.sha);
  }
}

/** Says why the current head is not being read. */
export async function noteUnread(tx: Tx, services: Services, origin: Origin, unread: string): Promise<void> {
  const head = await tx.db.head.findFirst({ where: { threadId: origin.thread.id, isCurrent: true } });
  if (head) await noteHead(tx, services, origin, head, unread);
}

/** However a review has ended, it leaves no check under way, unless another review has taken its place. */
export async function noteEnded(tx: Tx, services: Services, origin: Origin, why: string): Promise<void> {
  if (!blockingSeverity(services.live.policy, origin.thread.place)) return;
  const live = await liveReviews(tx, origin.thread.id);
  if (live.every(({ id }) => id === origin.journalId)) await noteUnread(tx, services, origin, why);
}

/** A stop fences its Session, whose worker comes here afterwards. */
export async function noteStopped(tx: Tx, session: Session, services: Services): Promise<void> {
  if (session.kind !== "review" || session.state !== "stopped" || session.parentId) return;
  await noteEnded(tx, services, await homeOf(tx.db, session), "the review was stopped");
}
