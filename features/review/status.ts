import type { Tx } from "../../core/database/store.ts";
import { createEffect, type Origin } from "../../core/effects/effects.ts";
import { exposureOfReviews } from "../../core/events/writers.ts";
import { channelOf, type Services } from "../../core/services.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { scopeOf } from "../../workers/tools/reading.ts";
import { checkOf, setCheck, showChecks } from "./check.ts";
import { findingsOf, latestReview, type Revision, reviewOf } from "./findings/findings.ts";
import { type Summary, showSummary } from "./render.ts";
import { blockingSeverity } from "./settings.ts";

/** Brings the summary and the check up to date with the stored review and findings. */
export async function showStatus(tx: Tx, services: Services, origin: Origin): Promise<void> {
  const { thread } = origin;
  const latest = await latestReview(tx.db, thread.id);
  if (!latest) return;
  const mention = channelOf(services, thread.place).mention();
  const text = showSummary(latest.sha, latest.account as Summary, await findingsOf(tx.db, thread.id), mention);
  // Whatever has it written again, its words are still those of the reviews.
  const exposure = await exposureOfReviews(tx.db, thread.key);
  await createEffect(tx, { ...origin, exposure }, { kind: "summary", text }, { slot: "summary" });

  const head = await tx.db.head.findFirst({ where: { threadId: thread.id, isCurrent: true } });
  if (head && blockingSeverity(services.live.policy, thread.place)) await showChecks(tx, services, origin, head.sha);
  else await showCheck(tx, services, origin, latest);
}

/** Where no check can hold a merge. A failure clears nothing: a commit that was reviewed keeps its check. */
export async function publishFailure(tx: Tx, { services, journal, origin }: SessionContext, reason: string) {
  const scope = scopeOf(journal);
  if (!scope || blockingSeverity(services.live.policy, origin.thread.place)) return;
  if (!(await reviewOf(tx.db, origin.thread.id, scope))) await showCheck(tx, services, origin, scope, reason);
}

async function showCheck(tx: Tx, services: Services, origin: Origin, { sha, base }: Revision, unread?: string) {
  const { check } = await checkOf(tx, services, origin.thread, { sha, base, unread });
  await setCheck(tx, origin, sha, unread ? { ...check, title: "The review failed" } : check);
}
