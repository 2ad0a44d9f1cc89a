import { findingMark } from "../../core/forge/review-marks.ts";
import { codeBlock, codeSpan, counted, oneLine, paragraphs } from "../../core/text.ts";
import type { ReviewSettings } from "../../policies/reviews.ts";
import type { LeftOut } from "../code/index.ts";
import { type Finding, gravestFirst, type HeldBack, type IssueAnswer, type Known, whereIs } from "./finding.ts";
import { isOpen, type StoredFinding } from "./findings/findings.ts";
import type { Account, Review } from "./review.ts";
import { showReproduction } from "./trials/reproduction.ts";

/** An Account as the summary shows it: `summary` is of the whole change, and `update` of the latest push. */
export type Summary = Account & { update?: string };

const MAX_NAMED_FILES = 50;
const MAX_GIST_LENGTH = 400;
const ALSO = "Also at ";

export const short = (sha: string): string => sha.slice(0, 7);

/** Code spans stay as they are. Elsewhere, a title can open no tag, link or emphasis. */
const asText = (title: string) =>
  title.replace(/(`+).*?\1|[\\<[*_`]/g, (match, ticks) => (ticks ? match : `\\${match}`));

type Shown = Finding | Known | StoredFinding;

export const wasThere = (finding: Shown): boolean =>
  "kind" in finding ? finding.kind === "existing" : "wasThere" in finding && finding.wasThere;

const heading = (finding: Shown) =>
  `**${asText(finding.title)}** (${finding.severity}${wasThere(finding) ? ", was there before" : ""})`;

export const located = (finding: Shown) => `${heading(finding)} at ${codeSpan(whereIs(finding))}`;

export const bodyOf = ({ body, also, reproduction }: Finding): string =>
  paragraphs(
    body,
    also.length > 0 && `${ALSO}${also.map((spot) => codeSpan(whereIs(spot))).join(", ")}.`,
    reproduction && showReproduction(reproduction),
  );

/** A body in one line: how it begins, and its other places. */
export function gistOf(body: string): string {
  const [first = "", ...rest] = body.split(/\n\s*\n|\n(?=```|~~~)/);
  const also = rest.filter((each) => each.startsWith(ALSO));
  return [oneLine(first, MAX_GIST_LENGTH), ...also].join(" ").replace(/\s+/g, " ");
}

const showFolded = (finding: Shown, body: string) => `- ${located(finding)}: ${asText(gistOf(body))}`;

const alsoNoted = (rows: string[]) => rows.length > 0 && `**Also noted**\n\n${rows.join("\n")}`;

/** Under findings that have no thread to reply in. The first is the example. */
export function showDismissal(mention: string, [first]: Shown[]): string {
  const command = first && `${mention} dismiss finding: ${oneLine(first.title.replaceAll("`", ""), 80)}`;
  return command ? `<sub>To set one aside, name it: ${codeSpan(command)}</sub>` : "";
}

export const showInline = (id: string, finding: Finding): string =>
  paragraphs(
    findingMark(id),
    heading(finding),
    bodyOf(finding),
    finding.suggestion && codeBlock(finding.suggestion, "suggestion"),
  );

export const showInFull = (finding: Finding): string =>
  paragraphs(located(finding), bodyOf(finding), finding.suggestion && codeBlock(finding.suggestion));

export function countHeldBack(heldBack: HeldBack[], { min_severity, max_findings }: ReviewSettings): string {
  const reasons: Record<HeldBack["why"], string> = {
    surplus: `over the limit of ${max_findings}`,
    unsure: "too uncertain",
    mild: `milder than ${min_severity}`,
    old: "minor and there before",
    refuted: "refuted on a second look",
    said: "already said",
  };
  const counts = Object.entries(reasons).flatMap(([reason, words]) => {
    const { length } = heldBack.filter(({ why }) => why === reason);
    return length > 0 ? `${length} ${words}` : [];
  });
  return `Held back ${counted(heldBack.length, "possible finding")}: ${counts.join(", ")}.`;
}

const DOES = { all: "It does what", part: "It does part of what", none: "It does not do what" };

export const sayIssue = ({ number, does, note = "" }: IssueAnswer): string =>
  `${DOES[does]} #${number} asks. ${oneLine(note, MAX_GIST_LENGTH)}`.trim();

const showIssues = ({ issues = [] }: Account) => paragraphs(...issues.map((each) => asText(sayIssue(each))));

export function namePaths({ paths }: Pick<LeftOut, "paths">, quote: (path: string) => string): string {
  const more = paths.length - MAX_NAMED_FILES;
  return `${paths.slice(0, MAX_NAMED_FILES).map(quote).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

function showLeftOut({ leftOut, notes }: Account): string {
  const rows = leftOut.map((each) => `- ${namePaths(each, codeSpan)}: ${each.why}`);
  return paragraphs(rows.length > 0 && `**Not reviewed**\n\n${rows.join("\n")}`, ...notes);
}

export const restsOnNames = ({ leftOut }: Account): boolean => leftOut.some(({ isGuess }) => isGuess);

const ONLY_BY_NAME =
  "Only their names say that some of these are generated or vendored, so the check cannot be green. " +
  "Mark them `linguist-generated` in the base branch's `.gitattributes` to vouch for them.";

/** Only a review that was whole may say that there is nothing. */
export function verdict({ coverage }: Account, count: number, noun = "finding"): string {
  if (count > 0) return `${counted(count, noun)}${coverage === "partial" ? ", from an incomplete review" : ""}`;
  return { whole: `No ${noun}s`, partial: "Incomplete review", nothing: "Nothing to review" }[coverage];
}

/** The whole of one review, for a chat or another Session. */
export function showReport(review: Review, stillOpen: Known[]): string {
  const { findings, known } = review;
  return paragraphs(
    `**${verdict(review, findings.length, known.length > 0 ? "new finding" : "finding")}** at ${short(review.sha)}.`,
    review.summary,
    showIssues(review),
    ...review.words,
    ...findings.filter(({ placement }) => placement === "inline").map(showInFull),
    alsoNoted(findings.filter(({ placement }) => placement === "folded").map((each) => showFolded(each, bodyOf(each)))),
    stillOpen.length > 0 && `Still open:\n\n${stillOpen.map((each) => `- ${located(each)}`).join("\n")}`,
    showLeftOut(review),
  );
}

/** How the pull request stands, after every review so far. */
export function showSummary(sha: string, summary: Summary, findings: StoredFinding[], mention: string): string {
  const open = gravestFirst(findings.filter(isOpen));
  const folded = open.filter(({ isFolded }) => isFolded);
  const settled = findings.filter((each) => !isOpen(each));
  const fateOf = ({ fate, settledBy }: StoredFinding) =>
    fate === "fixed" ? `fixed in ${short(settledBy ?? "")}` : "dismissed";
  return paragraphs(
    `### Review of ${short(sha)}: ${verdict(summary, open.length, "open finding").toLowerCase()}`,
    summary.summary,
    summary.update && `**Latest changes**\n\n${summary.update}`,
    showIssues(summary),
    [
      ...open.filter(({ isFolded }) => !isFolded).map((each) => `- ${located(each)}`),
      ...settled.map((each) => `- ~~${asText(each.title)}~~ (${fateOf(each)})`),
    ].join("\n"),
    alsoNoted(folded.map((each) => showFolded(each, each.body))),
    showDismissal(mention, folded),
    showLeftOut(summary),
    restsOnNames(summary) && ONLY_BY_NAME,
  );
}
