import type { Head } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import type { CheckState } from "../../core/effects/effect.ts";
import { createEffect, type Origin } from "../../core/effects/effects.ts";
import { hashOf } from "../../core/hash.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { codeSpan, paragraphs } from "../../core/text.ts";
import { getThread, type Thread } from "../../core/threads/threads.ts";
import { isAtLeast } from "../../policies/reviews.ts";
import { findingsOf, type Revision, reviewOf, type StoredFinding } from "./findings/findings.ts";
import { restsOnNames, type Summary, showSummary, verdict } from "./render.ts";
import { blockingSeverity } from "./settings.ts";

type Subject = Revision & Partial<Pick<Head, "unread" | "overriddenBy">>;

/** An author can make a commit whose first seven digits are another's. */
export const SURE_DIGITS = 12;

/** A review and a dismissal may commit at once, and so may two pull requests that share a commit and so its check. */
export const lockFindings = ({ db }: Tx, { thread }: Origin) =>
  db.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${`review:${thread.placeId}`}, 0))`;

/** What a commit's check would be, were this the only pull request that it heads. */
export async function checkOf({ db }: Tx, services: Services, thread: Thread, subject: Subject) {
  const { sha, unread, overriddenBy } = subject;
  const review = await reviewOf(db, thread.id, subject);
  const findings = await findingsOf(db, thread.id);
  // A force-push can bring back a commit from before a fix.
  const isOpen = ({ fate, settledBy, settledAt }: StoredFinding) =>
    fate === "fixed"
      ? review && settledBy !== sha && Number(settledAt) > Number(review.createdAt)
      : fate !== "dismissed";
  const open = findings.filter(isOpen);
  const blocking = blockingSeverity(services.live.policy, thread.place);
  const isBlocked =
    blocking !== undefined && open.some(({ severity, wasThere }) => !wasThere && isAtLeast(severity, blocking));

  const summary = review?.account as Summary | undefined;
  const isUnread = blocking !== undefined && (!summary || summary.coverage === "partial");
  const isHeld = isUnread && !overriddenBy;
  const isClean = open.length === 0 && summary?.coverage === "whole" && !restsOnNames(summary);
  const ended = isBlocked || isHeld ? "failure" : isClean ? "success" : "neutral";
  const mention = channelOf(services, thread.place).mention();
  const told = summary
    ? { title: verdict(summary, open.length, "open finding"), text: showSummary(sha, summary, findings, mention) }
    : unread
      ? { title: "Not reviewed", text: `This commit was not reviewed: ${unread}.` }
      : { title: "Reviewing", text: "A review of this commit is under way." };
  const overridden = isUnread && overriddenBy && `Overridden by ${overriddenBy}`;
  const check: CheckState = {
    conclusion: isHeld && !summary && !unread ? undefined : ended,
    title: overridden ? `${overridden}: ${isBlocked ? "findings are still open" : "not all was read"}` : told.title,
    text: paragraphs(
      isHeld && waysOut(mention, sha),
      overridden && `**${overridden}**, who let this commit pass though not all of it was read.`,
      told.text,
      isBlocked && !summary && "Earlier findings are still open.",
    ),
    offers: blocking && (isHeld ? ["review", "override"] : isUnread ? ["review"] : []),
  };
  return { check, isUnread, isBlocked, holds: isBlocked || isHeld };
}

const waysOut = (mention: string, sha: string) =>
  [
    "**The merge is held until all of this commit is read.** Someone with write access can comment:\n",
    `- ${codeSpan(`${mention} review`)} to read what is left`,
    `- ${codeSpan(`${mention} override ${sha.slice(0, SURE_DIGITS)}`)} to let this commit pass unread, in their name`,
  ].join("\n");

/**
 * A check belongs to a commit, and not to a pull request. So it passes only when it would for each open pull request
 * of that commit, or a small change into another branch could vouch for a large one into this.
 */
export async function showChecks(tx: Tx, services: Services, origin: Origin, sha: string): Promise<void> {
  const { id, placeId } = origin.thread;
  const heads = await tx.db.head.findMany({ where: { placeId, sha, OR: [{ isCurrent: true }, { threadId: id }] } });
  const all = [];
  for (const head of heads) {
    const thread = await getThread(tx.db, head.threadId);
    all.push({ head, thread, ...(await checkOf(tx, services, thread, head)) });
  }
  const current = all.filter(({ head }) => head.isCurrent);
  const holder = current.find(({ holds }) => holds)?.thread.number;
  for (const { thread, check, holds } of current.length > 0 ? current : all) {
    const waits = `This commit also heads #${holder}, whose review holds it. Settle that one, or close it.`;
    const held = { conclusion: "failure", title: `Held by #${holder}`, text: paragraphs(waits, check.text) } as const;
    await setCheck(tx, { ...origin, thread }, sha, holder && !holds ? { ...check, ...held } : check);
  }
}

/** One that can hold a merge does not wait out quiet hours, in which an earlier pass would stand. */
export async function setCheck(tx: Tx, origin: Origin, sha: string, check: CheckState): Promise<void> {
  const slot = `check:${sha}`;
  const content = { kind: "check", sha, ...check } as const;
  const last = await tx.db.effect.findFirst({ where: { threadId: origin.thread.id, slot }, orderBy: { seq: "desc" } });
  const isShown = last && (last.state === "sent" || last.dueAt) && hashOf(last.content) === hashOf(content);
  if (isShown && (last.eventId === origin.eventId || !(await isPress(tx, origin)))) return;
  await createEffect(tx, origin, content, { slot, ...(check.offers && { unasked: false }) });
}

/** After a press of Re-run GitHub waits for a result, even the same one. */
const isPress = async ({ db }: Tx, { eventId }: Origin) =>
  (await db.event.count({ where: { id: eventId ?? "", details: { path: ["pressed"], equals: true } } })) > 0;
