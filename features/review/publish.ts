import type { Tx } from "../../core/database/store.ts";
import { createEffect, say } from "../../core/effects/effects.ts";
import { exposureOf } from "../../core/events/exposure.ts";
import type { Pull } from "../../core/forge/forge.ts";
import { createId } from "../../core/ids.ts";
import { namesOf } from "../../core/places/places.ts";
import { strangerAmong } from "../../core/rights/trust.ts";
import { channelOf } from "../../core/services.ts";
import { counted, paragraphs } from "../../core/text.ts";
import { matchesName } from "../../policies/patterns.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { lockFindings } from "./check.ts";
import { findingsOf, isOpen, latestReview, settleFinding } from "./findings/findings.ts";
import { noteHead } from "./heads.ts";
import { bodyOf, type Summary, short, showDismissal, showInFull, showInline, verdict, wasThere } from "./render.ts";
import type { Review } from "./review.ts";
import { showStatus } from "./status.ts";

/** Stores a review with its Effects, in the transaction that ends its Session. */
export async function publish(tx: Tx, context: SessionContext, review: Review, pull: Pull, isApprovable: boolean) {
  const { services, session, thread, origin } = context;
  const { sha, words } = review;
  await lockFindings(tx, origin);
  const findings = await store(tx, context, review, pull.base.ref);
  for (const { id } of review.fixed) {
    if (!(await settleFinding(tx.db, id, "fixed", sha))) continue;
    await createEffect(tx, origin, { kind: "fate", findingId: id, text: `Fixed in ${short(sha)}.` });
  }

  const isClean = review.coverage === "whole" && !(await findingsOf(tx.db, thread.id)).some(isOpen);
  const approve = isClean && review.leftOut.length === 0 && isApprovable;
  const prominent = findings.filter(({ placement }) => placement === "inline");
  const folded = findings.length - prominent.length;
  // A quiet review only edits the summary, which notifies nobody. Whoever asked must hear.
  if (prominent.length > 0 || words.length > 0 || approve || session.requester) {
    const mention = channelOf(services, thread.place).mention();
    const elsewhere = prominent.filter(({ isInline }) => !isInline);
    const isNothingNew = review.isUpdate && review.coverage === "whole" && !review.summary && findings.length === 0;
    const result = isNothingNew
      ? `Nothing is new to review at ${short(sha)}. \`${mention} review full\` reads it all again.`
      : `${verdict(review, findings.length, review.known.length > 0 ? "new finding" : "finding")} at ${short(sha)}.`;
    const text = paragraphs(
      (findings.length > 0 || words.length === 0) && result,
      folded > 0 && `See the summary for ${counted(folded, "finding")} with no comment here.`,
      ...words,
      elsewhere.length > 0 && "### Outside the changed lines",
      ...elsewhere.map(showInFull),
      showDismissal(mention, elsewhere),
    );
    const comments = prominent
      .filter(({ isInline }) => isInline)
      .map((each) => ({
        path: each.path,
        line: each.line,
        startLine: each.startLine,
        text: showInline(each.id, each),
      }));
    await say(tx, origin, { kind: "review", sha, text, comments, approve });
  }
  await noteHead(tx, services, origin, { sha, base: pull.base.ref });
  await showStatus(tx, services, origin);
}

async function store({ db }: Tx, { session, thread }: SessionContext, review: Review, base: string) {
  const { sha, covered, summary, leftOut, notes, coverage } = review;
  const before = (await latestReview(db, thread.id))?.account as Summary | undefined;
  const told =
    review.isUpdate && before?.summary ? { summary: before.summary, update: summary || before.update } : { summary };
  const issues = review.isUpdate && !review.issues?.length ? before?.issues : review.issues;
  const account: Summary = { ...told, issues, leftOut, notes, coverage };
  await db.review.createMany({
    data: { id: session.id, threadId: thread.id, sha, base, covered, account, createdAt: new Date() },
  });

  for (const { id, path, line, site } of review.known)
    await db.finding.updateMany({ where: { id }, data: { path, line, site } });
  const findings = review.findings.map((finding) => ({ ...finding, id: createId("finding") }));
  const owners = { reviewId: session.id, threadId: thread.id, placeId: thread.placeId };
  const data = findings.map((finding) => {
    const { id, severity, title, path, line, site, placement } = finding;
    const standing = { isFolded: placement === "folded", wasThere: wasThere(finding) };
    return { id, severity, title, body: bodyOf(finding), path, line, site, ...standing, ...owners };
  });
  await db.finding.createMany({ data });
  return findings;
}

/** Text can sway a model, so a review that has read a stranger's words or code approves nothing. */
export async function mayApprove({ services, session, thread, journal }: SessionContext, { head, draft }: Pull) {
  const isAllowed = matchesName(services.live.policy.reviews.approve ?? [], namesOf(thread.place));
  if (!isAllowed || session.trust === "stranger" || head.isFork || draft) return false;
  await journal.commit();
  return (await strangerAmong(services, await exposureOf(services.store.db, session.id), thread.place)).length === 0;
}
