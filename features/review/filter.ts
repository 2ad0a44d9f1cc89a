import { clip, codeBlock, oneLine, paragraphs } from "../../core/text.ts";
import { isAtLeast } from "../../policies/reviews.ts";
import { spansOf } from "../code/index.ts";
import type { Said, Sources } from "./change.ts";
import { type Finding, gravestFirst, type Known, type Submission } from "./finding.ts";
import { isDuplicate, repeats, similarity, siteOf } from "./identity.ts";
import type { Plan } from "./plan.ts";
import { fitSuggestion, unfenced } from "./suggestion.ts";

type Submitted = Submission["findings"][number];

export type Filtered = {
  /** Gravest first. */
  candidates: Finding[];
  /** How many more there were than are worth verifying. */
  surplus: number;
  /** Earlier findings that the reviewer has made again, at their lines as they are now. */
  repeated: Known[];
};

const MAX_BODY_LENGTH = 4000;
/** For each finding that may be posted, this many are verified. */
const CANDIDATES_PER_FINDING = 3;

/** All that can be decided about findings without a model. */
export async function filterFindings(plan: Plan, submitted: Submitted[], sources: Sources): Promise<Filtered> {
  const { settings, known, said } = plan;
  const candidates: Finding[] = [];
  const repeated: Known[] = [];
  for (const each of gravestFirst(submitted)) {
    if (!isAtLeast(each.severity, settings.min_severity)) continue;
    const finding = await anchor(each, plan.files, sources);
    const { startLine, line, site } = finding;
    const earlier = known.find((one) => repeats(finding, one));
    if (earlier) repeated.push({ ...earlier, startLine, line, site, isGone: false });
    else if (!candidates.some((one) => isDuplicate(one, finding)) && !said.some((one) => echoes(finding, one))) {
      candidates.push(finding);
    }
  }
  const surplus = candidates.splice(settings.max_findings * CANDIDATES_PER_FINDING).length;
  return { candidates, surplus, repeated };
}

function echoes({ path, startLine, line, title, body }: Finding, said: Said): boolean {
  const isThere = said.path === path && said.line !== undefined && startLine <= said.line && said.line <= line;
  return isThere && Math.max(similarity(title, said.text), similarity(`${title} ${body}`, said.text)) >= 0.4;
}

/** Ties what a model wrote to the code. One anchor that a Forge refuses would sink a whole review. */
export async function anchor(given: Submitted, files: Plan["files"], sources: Sources): Promise<Finding> {
  const file = [given.path, given.path.replace(/^(?:\.?|[ab])\//, "")]
    .map((name) => files.find(({ path }) => path === name))
    .find(Boolean);
  const path = file?.path ?? given.path;
  const ends = [given.start_line || given.line, given.line].map((each) => Math.max(1, each));
  const [startLine, line] = [Math.min(...ends), Math.max(...ends)];
  const isInline = file !== undefined && spansOf(file).some(([first, last]) => first <= startLine && line <= last);

  const source = await sources(path);
  const code = given.suggestion?.trim() && unfenced(given.suggestion);
  const suggestion = code && isInline ? fitSuggestion(code, source, [startLine, line]) : undefined;
  // Only code that was seen to fit may get a button that applies it.
  const prose = clip(given.body, MAX_BODY_LENGTH).replace(/(```|~~~)[ \t]*suggestion/gi, "$1");
  const body = paragraphs(prose, code && !suggestion && codeBlock(clip(code, MAX_BODY_LENGTH)));
  const title = oneLine(given.title, 200);
  const site = siteOf(source, startLine, line);
  return { path, startLine, line, severity: given.severity, title, body, prose, site, isInline, suggestion };
}
