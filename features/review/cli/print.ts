import { harmless, indented, styled } from "../../../core/terminal/output.ts";
import { counted, paragraphs } from "../../../core/text.ts";
import { type Finding, whereIs } from "../finding.ts";
import type { LocalExecutor } from "../local.ts";
import { bodyOf, gistOf, namePaths, sayIssue, verdict, wasThere } from "../render.ts";
import type { Review } from "../review.ts";

type Done = Review & Pick<LocalExecutor, "usage">;

export type Printed = Done | { error: string };

const COLOURS = { high: "red", medium: "yellow", low: "cyan" } as const;
const LEVELS = { high: "error", medium: "warning", low: "note" };

/** In GitHub Actions, a line that starts with two colons is a command to the runner. */
export const printable = (text: string): string => harmless(text).replace(/^([^\S\n]*):(?=:)/gm, "$1: ");

const inset = (text: string) => indented(printable(text), "  ");

function headingOf(finding: Finding): string {
  const { severity, title } = finding;
  const age = wasThere(finding) ? " (was there before)" : "";
  return `${styled(COLOURS[severity], severity)}  ${printable(whereIs(finding))}  ${styled("bold", printable(title))}${age}`;
}

function showFinding(finding: Finding): string {
  const { suggestion } = finding;
  const replacement = suggestion && inset(`Replace with:\n${inset(suggestion)}`);
  return paragraphs(`${headingOf(finding)}\n${inset(bodyOf(finding))}`, replacement);
}

const showFolded = (finding: Finding) => `  ${headingOf(finding)}: ${printable(gistOf(bodyOf(finding)))}`;

function asText(result: Printed): string {
  if ("error" in result) return "";
  const { summary, issues = [], words, findings, heldBack, leftOut, notes, usage } = result;
  const folded = findings.filter(({ placement }) => placement === "folded");
  const rows = leftOut.map((each) => `${namePaths(each, String)}: ${each.why}`);
  const cost = `${counted(usage.inputTokens + usage.outputTokens, "token")} in ${counted(usage.calls, "model call")}.`;
  return paragraphs(
    printable(paragraphs(summary, ...issues.map(sayIssue), ...words)),
    ...findings.filter(({ placement }) => placement === "inline").map(showFinding),
    folded.length > 0 && `Also noted:\n${folded.map(showFolded).join("\n")}`,
    rows.length > 0 && `Not reviewed:\n${inset(rows.join("\n"))}`,
    ...notes,
    heldBack.length > 0 && "--format json lists what is held back.",
    `${styled("bold", `${verdict(result, findings.length)}.`)}${usage.calls > 0 ? ` ${cost}` : ""}`,
  );
}

const statusOf = ({ coverage }: Done) => ({ whole: "complete", partial: "incomplete", nothing: "empty" })[coverage];

function findingAsJson(finding: Finding): object {
  const { path, startLine, line, severity, title, suggestion, also, kind, sureness, opinions, verdict, reason } =
    finding;
  const body = bodyOf(finding);
  return {
    path,
    startLine,
    line,
    severity,
    title,
    body,
    suggestion,
    also,
    kind,
    sureness,
    opinions,
    verdict,
    reason,
    reproduction: finding.reproduction,
  };
}

function asJson(result: Printed): object {
  if ("error" in result) return { status: "failed", error: result.error };
  const { sha, summary, issues, words, findings, heldBack, leftOut, notes, usage } = result;
  return {
    status: statusOf(result),
    sha,
    summary: paragraphs(summary, ...words),
    issues,
    findings: findings.map((each) => ({ ...findingAsJson(each), placement: each.placement })),
    heldBack: heldBack.map((each) => ({ ...findingAsJson(each), placement: "held back", why: each.why })),
    notReviewed: leftOut.map(({ why, paths }) => ({ why, paths })),
    notes,
    usage,
  };
}

function sarifResult(finding: Finding): object {
  const { path, startLine, line, severity, title, suggestion } = finding;
  const artifactLocation = { uri: path.toWellFormed().split("/").map(encodeURIComponent).join("/") };
  const region = { startLine, endLine: line };
  const replacements = [{ deletedRegion: region, insertedContent: { text: suggestion } }];
  return {
    ruleId: "finding",
    level: wasThere(finding) ? "note" : LEVELS[severity],
    message: { text: paragraphs(title, wasThere(finding) && "This was there before the change.", bodyOf(finding)) },
    locations: [{ physicalLocation: { artifactLocation, region } }],
    fixes: suggestion && [{ artifactChanges: [{ artifactLocation, replacements }] }],
  };
}

/** In SARIF an empty list of results means that there are none, so a run that failed has no list. */
function asSarif(result: Printed): object {
  const failed = "error" in result;
  const remarks = failed
    ? [result.error]
    : [...result.leftOut.map((each) => `Not reviewed (${each.why}): ${namePaths(each, String)}`), ...result.notes];
  const rules = [{ id: "finding", shortDescription: { text: "A defect found in review" } }];
  const invocation = {
    executionSuccessful: !failed && result.coverage !== "partial",
    toolExecutionNotifications: remarks.map((text) => ({ level: failed ? "error" : "note", message: { text } })),
  };
  const results = failed ? undefined : result.findings.map(sarifResult);
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "Heddle", rules } }, invocations: [invocation], results }],
  };
}

export const FORMATS = {
  text: asText,
  json: (result: Printed) => harmless(JSON.stringify(asJson(result), null, 2)),
  sarif: (result: Printed) => harmless(JSON.stringify(asSarif(result), null, 2)),
};
