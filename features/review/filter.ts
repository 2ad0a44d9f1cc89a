import { clip, codeBlock, oneLine, paragraphs } from "../../core/text.ts";
import { spansOf } from "../code/index.ts";
import type { Said, Sources } from "./change.ts";
import { asChance, type Finding, type HeldBack, type Known, merged, type Spot, type Submission } from "./finding.ts";
import { isDuplicate, repeats, similarity, siteOf } from "./identity.ts";
import type { Plan } from "./plan.ts";
import { ranked, worthVerifying } from "./rank.ts";
import { fitSuggestion, unfenced } from "./suggestion.ts";

type Submitted = Submission["findings"][number];

type Filtered = {
  /** Best first. */
  candidates: Finding[];
  heldBack: HeldBack[];
  /** Earlier findings that the reviewer has made again, at their lines as they are now. */
  repeated: Known[];
};

const MAX_BODY_LENGTH = 4000;
const MAX_OTHER_PLACES = 20;
const MAX_PROOFS = 3;
/** Of a reviewer that does not say. */
const USUAL_SURENESS = 0.8;

/** All that can be decided about findings without a model. */
export async function filterFindings(plan: Plan, submitted: Submitted[], sources: Sources): Promise<Filtered> {
  const { settings, known, said } = plan;
  const anchored: Finding[] = [];
  for (const each of submitted) anchored.push(await anchor(each, plan.files, sources));

  const fresh: Finding[] = [];
  const echoed: HeldBack[] = [];
  const repeated: Known[] = [];
  for (const finding of ranked(anchored, settings)) {
    const { startLine, line, site } = finding;
    const earlier = known.find((one) => repeats(finding, one));
    const twin = fresh.find((one) => isDuplicate(one, finding) || isSameSlip(one, finding));
    if (earlier) repeated.push({ ...earlier, startLine, line, site, isGone: false });
    else if (twin) fresh[fresh.indexOf(twin)] = merged(twin, finding);
    else if (said.some((one) => echoes(finding, one))) echoed.push({ ...finding, why: "said" });
    else fresh.push(finding);
  }
  const { kept, heldBack } = worthVerifying(fresh, settings);
  return { candidates: kept, heldBack: [...heldBack, ...echoed], repeated };
}

const isSameSlip = (one: Finding, other: Finding) =>
  similarity(one.title, other.title) >= 0.9 && similarity(one.body, other.body) >= 0.7;

function echoes({ path, startLine, line, title, body }: Finding, said: Said): boolean {
  const isThere = said.path === path && said.line !== undefined && startLine <= said.line && said.line <= line;
  return isThere && Math.max(similarity(title, said.text), similarity(`${title} ${body}`, said.text)) >= 0.4;
}

export const fileNamed = (given: string, files: Plan["files"]) =>
  [given, given.replace(/^(?:\.?|[ab])\//, "")].map((name) => files.find(({ path }) => path === name)).find(Boolean);

/** Those that exist. */
async function realSpots(given: Spot[], files: Plan["files"], sources: Sources): Promise<Spot[]> {
  const spots = given.map(({ path, line }) => ({ path: fileNamed(path, files)?.path ?? path, line }));
  const lengths = await Promise.all(spots.map(async ({ path }) => (await sources(path)).length));
  return spots.filter(({ line }, index) => line >= 1 && line <= (lengths[index] ?? 0));
}

/** Ties what a model wrote to the code. One anchor that a Forge refuses would sink a whole review. */
export async function anchor(given: Submitted, files: Plan["files"], sources: Sources): Promise<Finding> {
  const file = fileNamed(given.path, files);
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
  const { severity, kind = "defect", sureness = USUAL_SURENESS, also = [], see = [] } = given;
  const others = await realSpots(also.slice(0, MAX_OTHER_PLACES), files, sources);
  const lines = { path, startLine, line, site, isInline };
  const words = { title, body, prose, suggestion };
  return {
    ...lines,
    ...words,
    severity,
    kind,
    sureness: asChance(sureness),
    also: others.filter((spot) => spot.path !== path || spot.line !== line),
    see: await realSpots(see.slice(0, MAX_PROOFS), files, sources),
    verdict: "unchecked",
    reproduction: given.reproduction,
  };
}
