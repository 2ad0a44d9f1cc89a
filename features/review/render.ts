import { findingMark } from "../../core/forge/review-marks.ts";
import { codeBlock, codeSpan, counted, paragraphs } from "../../core/text.ts";
import type { LeftOut } from "../code/index.ts";
import { type Finding, gravestFirst, type Known, whereIs } from "./finding.ts";
import { isOpen, type StoredFinding } from "./findings/findings.ts";
import type { Account, Review } from "./review.ts";

/** An Account as the summary shows it: `summary` is of the whole change, and `update` of the latest push. */
export type Summary = Account & { update?: string };

const MAX_NAMED_FILES = 50;

export const short = (sha: string): string => sha.slice(0, 7);

/** Code spans stay as they are. Elsewhere, a title can open no tag, link or emphasis. */
const asText = (title: string) =>
  title.replace(/(`+).*?\1|[\\<[*_`]/g, (match, ticks) => (ticks ? match : `\\${match}`));

const heading = ({ severity, title }: Pick<Finding, "severity" | "title">) => `**${asText(title)}** (${severity})`;

const located = (finding: Finding | Known | StoredFinding) => `${heading(finding)} at ${codeSpan(whereIs(finding))}`;

export const showInline = (id: string, finding: Finding): string =>
  paragraphs(
    findingMark(id),
    heading(finding),
    finding.body,
    finding.suggestion && codeBlock(finding.suggestion, "suggestion"),
  );

export const showInFull = (finding: Finding): string =>
  paragraphs(located(finding), finding.body, finding.suggestion && codeBlock(finding.suggestion));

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
    ...review.words,
    ...findings.map(showInFull),
    stillOpen.length > 0 && `Still open:\n\n${stillOpen.map((each) => `- ${located(each)}`).join("\n")}`,
    showLeftOut(review),
  );
}

/** How the pull request stands, after every review so far. */
export function showSummary(sha: string, summary: Summary, findings: StoredFinding[]): string {
  const open = gravestFirst(findings.filter(isOpen));
  const settled = findings.filter((each) => !isOpen(each));
  const fateOf = ({ fate, settledBy }: StoredFinding) =>
    fate === "fixed" ? `fixed in ${short(settledBy ?? "")}` : "dismissed";
  return paragraphs(
    `### Review of ${short(sha)}: ${verdict(summary, open.length, "open finding").toLowerCase()}`,
    summary.summary,
    summary.update && `**Latest changes**\n\n${summary.update}`,
    [
      ...open.map((each) => `- ${located(each)}`),
      ...settled.map((each) => `- ~~${asText(each.title)}~~ (${fateOf(each)})`),
    ].join("\n"),
    showLeftOut(summary),
    restsOnNames(summary) && ONLY_BY_NAME,
  );
}
