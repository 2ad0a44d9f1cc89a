import { isAtLeast, type ReviewSettings, type Severity } from "../../policies/reviews.ts";
import type { Finding, HeldBack, Posted } from "./finding.ts";

const NEVER = Number.POSITIVE_INFINITY;

/** How sure a finding must be to be verified, to get a line in the summary, and to get a comment of its own. */
const BARS = {
  high: { harm: 3, verified: 0.3, folded: 0.55, inline: 0.7 },
  medium: { harm: 2, verified: 0.4, folded: 0.65, inline: 0.75 },
  low: { harm: 1, verified: 0.6, folded: 0.8, inline: NEVER },
  existing: { harm: 1, verified: 0.6, folded: 0.8, inline: NEVER },
};
const MAX_INLINE = 4;
/** For each finding that may be posted, this many are verified. */
const VERIFIED_PER_FINDING = 3;

const barsOf = ({ kind, severity }: Finding) => BARS[kind === "existing" ? kind : severity];

/** A fault that was there before is not this change's to answer for. */
export const blocks = ({ kind, severity }: Finding, floor?: Severity): boolean =>
  floor !== undefined && kind !== "existing" && isAtLeast(severity, floor);

/** By the harm to expect. What would fail a check comes first, so that no limit hides it. */
export function ranked(findings: Finding[], { failsAt }: ReviewSettings): Finding[] {
  const weight = (finding: Finding) => barsOf(finding).harm * finding.sureness;
  return findings.toSorted(
    (one, other) => Number(blocks(other, failsAt)) - Number(blocks(one, failsAt)) || weight(other) - weight(one),
  );
}

function whyNot(finding: Finding, bar: "verified" | "folded", settings: ReviewSettings): HeldBack["why"] | undefined {
  if (finding.verdict === "refuted") return "refuted";
  if (finding.verdict === "duplicate") return "said";
  if (!isAtLeast(finding.severity, settings.min_severity)) return "mild";
  if (finding.kind === "existing" && finding.severity !== "high") return "old";
  if (finding.sureness < barsOf(finding)[bar]) return "unsure";
}

function select(findings: Finding[], bar: "verified" | "folded", most: number, settings: ReviewSettings) {
  const kept: Finding[] = [];
  const heldBack: HeldBack[] = [];
  for (const finding of ranked(findings, settings)) {
    const why = whyNot(finding, bar, settings) ?? (kept.length >= most && "surplus");
    if (why) heldBack.push({ ...finding, why });
    else kept.push(finding);
  }
  return { kept, heldBack };
}

export const worthVerifying = (findings: Finding[], settings: ReviewSettings) =>
  select(findings, "verified", settings.max_findings * VERIFIED_PER_FINDING, settings);

/** Gives each finding its place, best first. A line in the summary would have no room for a reproduction. */
export function place(findings: Finding[], settings: ReviewSettings): { posted: Posted[]; heldBack: HeldBack[] } {
  const { kept, heldBack } = select(findings, "folded", settings.max_findings, settings);
  const inline = kept.filter((each) => each.sureness >= barsOf(each).inline).slice(0, MAX_INLINE);
  return {
    posted: kept.map((each) => ({
      ...each,
      placement: inline.includes(each) || each.reproduction ? "inline" : "folded",
    })),
    heldBack,
  };
}
