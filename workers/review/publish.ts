import type { Tx } from "../../core/database/store.ts";
import type { EffectContent } from "../../core/effects/effect.ts";
import { createEffect, type Origin, say } from "../../core/effects/effects.ts";
import { findingsOf, latestReview, settleFinding, wasReviewed } from "../../core/findings/findings.ts";
import type { Pull } from "../../core/forge/forge.ts";
import { createId } from "../../core/ids.ts";
import { namesOf } from "../../core/places/place.ts";
import { channelOf, type Services } from "../../core/services.ts";
import { codeSpan, paragraphs } from "../../core/text.ts";
import { matchesName } from "../../policies/patterns.ts";
import { isAtLeast, type Severity } from "../../policies/reviews.ts";
import type { SessionContext } from "../tools/context.ts";
import { type Summary, short, showInFull, showInline, showSummary, verdict } from "./render.ts";
import type { Review } from "./review.ts";
import { scopeOf } from "./scope.ts";

type Check = Omit<EffectContent & { kind: "check" }, "kind">;

/** Stores a review with its Effects, in the transaction that ends its Session. */
export async function publish(tx: Tx, context: SessionContext, review: Review, pull: Pull): Promise<void> {
  const { services, session, thread, origin } = context;
  const { sha, words } = review;
  await takeTurn(tx, origin);
  const findings = await store(tx, context, review);
  for (const { id } of review.fixed) {
    if (!(await settleFinding(tx.db, id, "fixed", sha))) continue;
    await createEffect(tx, origin, { kind: "fate", findingId: id, text: `Fixed in ${short(sha)}.` });
  }

  const isClean = review.coverage === "whole" && (await openFindings(tx, origin)).length === 0;
  const approve = isClean && review.leftOut.length === 0 && mayApprove(context, pull);
  // A quiet review only edits the summary, which notifies nobody. Whoever asked must hear.
  if (findings.length > 0 || words.length > 0 || approve || session.requester) {
    const mention = channelOf(services, thread.place).mention();
    const elsewhere = findings.filter(({ isInline }) => !isInline);
    const isNothingNew = review.isUpdate && review.coverage === "whole" && !review.summary && findings.length === 0;
    const result = isNothingNew
      ? `Nothing is new to review at ${short(sha)}. \`${mention} review full\` reads it all again.`
      : `${verdict(review, findings.length, review.known.length > 0 ? "new finding" : "finding")} at ${short(sha)}.`;
    const text = paragraphs(
      (findings.length > 0 || words.length === 0) && result,
      ...words,
      elsewhere.length > 0 && "### Outside the changed lines",
      ...elsewhere.map((each) => `${showInFull(each)}\n\n<sub>${codeSpan(`${mention} dismiss ${each.id}`)}</sub>`),
    );
    const comments = findings
      .filter(({ isInline }) => isInline)
      .map((each) => ({
        path: each.path,
        line: each.line,
        startLine: each.startLine,
        text: showInline(each.id, each),
      }));
    await say(tx, origin, { kind: "review", sha, text, comments, approve });
  }
  await showStanding(tx, services, origin);
}

async function store({ db }: Tx, { session, thread }: SessionContext, review: Review) {
  const { sha, covered, summary, leftOut, notes, coverage } = review;
  const before = (await latestReview(db, thread.id))?.account as Summary | undefined;
  const told =
    review.isUpdate && before?.summary ? { summary: before.summary, update: summary || before.update } : { summary };
  const account: Summary = { ...told, leftOut, notes, coverage };
  await db.review.createMany({
    data: { id: session.id, threadId: thread.id, sha, covered, account, createdAt: new Date() },
  });

  for (const { id, path, line, site } of review.known)
    await db.finding.updateMany({ where: { id }, data: { path, line, site } });
  const findings = review.findings.map((finding) => ({ ...finding, id: createId("finding") }));
  const owners = { reviewId: session.id, threadId: thread.id, placeId: thread.placeId };
  await db.finding.createMany({
    data: findings.map(({ id, severity, title, body, path, line, site }) => ({
      id,
      severity,
      title,
      body,
      path,
      line,
      site,
      ...owners,
    })),
  });
  return findings;
}

/** Text in a change can sway a model, so a stranger's code is never approved. */
function mayApprove({ services, session, thread }: SessionContext, { head, draft }: Pull): boolean {
  const isAllowed = matchesName(services.live.policy.reviews.approve ?? [], namesOf(thread.place));
  return isAllowed && session.trust !== "stranger" && !head.isFork && !draft;
}

/** A review and a dismissal may commit at once, and the later summary must know of both. */
export const takeTurn = ({ db }: Tx, { thread }: Origin) =>
  db.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${`review:${thread.id}`}, 0))`;

const openFindings = async ({ db }: Tx, { thread }: Origin) =>
  (await findingsOf(db, thread.id)).filter(({ fate }) => fate === "open" || fate === "ignored");

function blocks({ live }: Services, { thread }: Origin, open: { severity: Severity }[]): boolean {
  const { block } = live.policy.reviews;
  if (!block || (block.place && !matchesName(block.place, namesOf(thread.place)))) return false;
  return open.some(({ severity }) => isAtLeast(severity, block.severity));
}

const setCheck = (tx: Tx, origin: Origin, check: Check) =>
  createEffect(tx, origin, { kind: "check", ...check }, { slot: `check:${check.sha}` });

/** Brings the summary and the check up to date with the stored review and findings. */
export async function showStanding(tx: Tx, services: Services, origin: Origin): Promise<void> {
  const latest = await latestReview(tx.db, origin.thread.id);
  if (!latest) return;
  const summary = latest.account as Summary;
  const text = showSummary(latest.sha, summary, await findingsOf(tx.db, origin.thread.id));
  await createEffect(tx, origin, { kind: "summary", text }, { slot: "summary" });

  const open = await openFindings(tx, origin);
  const isClean = open.length === 0 && summary.coverage === "whole";
  const conclusion = blocks(services, origin, open) ? "failure" : isClean ? "success" : "neutral";
  await setCheck(tx, origin, {
    sha: latest.sha,
    conclusion,
    title: verdict(summary, open.length, "open finding"),
    text,
  });
}

/** A failure clears nothing: a commit that was reviewed keeps its check, and an open finding still blocks. */
export async function publishFailure(tx: Tx, { services, journal, origin }: SessionContext, reason: string) {
  const sha = scopeOf(journal)?.sha;
  if (!sha || (await wasReviewed(tx.db, origin.thread.id, sha))) return;
  const isBlocked = blocks(services, origin, await openFindings(tx, origin));
  const text = paragraphs(`This commit was not reviewed: ${reason}.`, isBlocked && "Earlier findings are still open.");
  await setCheck(tx, origin, { sha, conclusion: isBlocked ? "failure" : "neutral", title: "The review failed", text });
}
