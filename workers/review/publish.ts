import type { EffectContent, InlineComment } from "../../core/effects/effect.ts";
import { codeBlock, codeSpan, counted, oneLine, paragraphs } from "../../core/text.ts";
import type { Ending } from "../agent/loop.ts";
import type { SessionContext } from "../tools/context.ts";
import { type Finding, SEVERITIES } from "./finding.ts";
import { type Scope, scopeOf } from "./scope.ts";

type ReviewContent = EffectContent & { kind: "review" };

export type Report = Ending & { content?: ReviewContent };

const MAX_NAMED_FILES = 50;

/** Findings go on their lines where GitHub will take them, and in the body otherwise: one bad anchor sinks a review. */
export function toReview(scope: Scope, summary: string, findings: Finding[]): ReviewContent {
  const sorted = findings.toSorted(
    (one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity),
  );
  const elsewhere = sorted.filter((finding) => !isAnchored(scope, finding));
  const text = paragraphs(
    summary,
    `Reviewed ${scope.sha.slice(0, 7)}: ${findings.length > 0 ? counted(findings.length, "finding") : "no findings"}.`,
    elsewhere.length > 0 && "### Outside the changed lines",
    ...elsewhere.map(inBody),
    notReviewed(scope),
  );
  const comments = sorted.filter((finding) => isAnchored(scope, finding)).map(inline);
  return { kind: "review", sha: scope.sha, text, comments };
}

/** Plain text from a reviewer is the review's body, with no claim that the change is clean. */
export function reviewInWords({ journal }: SessionContext, words: string): Report {
  const scope = scopeOf(journal);
  const calls = journal.run.flatMap((step) => (step.kind === "answer" ? step.answer.calls : []));
  // Had a call gone through, the Session would have ended with it.
  if (!scope || calls.some(({ name }) => name === "submit_review")) {
    return { do: "fail", reason: "the model's findings could not be read" };
  }
  const text = paragraphs(words, notReviewed(scope));
  return { do: "answer", text: words, content: { kind: "review", sha: scope.sha, text, comments: [] } };
}

function isAnchored({ files }: Scope, { path, line, start_line: start = line }: Finding): boolean {
  const spans = files.find((file) => file.path === path)?.spans ?? [];
  return start <= line && spans.some(([first, last]) => first <= start && line <= last);
}

const heading = ({ severity, title }: Finding) => `**${oneLine(title, 200)}** (${severity})`;

function inline(finding: Finding): InlineComment {
  const { path, line, start_line: start, body, suggestion } = finding;
  const text = paragraphs(heading(finding), body, suggestion && codeBlock(suggestion.replace(/\n$/, ""), "suggestion"));
  return { path, line, startLine: start === line ? undefined : start, text };
}

function inBody(finding: Finding): string {
  const { path, line, start_line: start = line, body, suggestion } = finding;
  const where = codeSpan(`${path}:${start === line ? line : `${start}-${line}`}`);
  return paragraphs(`${heading(finding)} at ${where}`, body, suggestion && codeBlock(suggestion));
}

function notReviewed({ leftOut, unlisted }: Scope): string {
  const lines = leftOut.map(({ why, paths }) => {
    const more = paths.length - MAX_NAMED_FILES;
    return `- ${paths.slice(0, MAX_NAMED_FILES).map(codeSpan).join(", ")}${more > 0 ? ` and ${more} more` : ""}: ${why}`;
  });
  if (unlisted > 0) lines.push(`- ${counted(unlisted, "more file")}: beyond what GitHub lists`);
  return lines.length > 0 ? `### Not reviewed\n\n${lines.join("\n")}` : "";
}
