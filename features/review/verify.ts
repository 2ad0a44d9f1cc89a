import type { Repository } from "../../core/forge/repository.ts";
import { clip, codeBlock, oneLine, paragraphs } from "../../core/text.ts";
import { quoted } from "../../workers/agent/quote.ts";
import type { Span } from "../code/index.ts";
import { type Sources, sourcesAt } from "./change.ts";
import { showExcerpts } from "./excerpts.ts";
import { fileNamed } from "./filter.ts";
import { asChance, type Finding, type Known, merged, type Verdicts, whereIs } from "./finding.ts";
import { alreadySaid, type Plan, quotedDiff, restOfChange, type Task } from "./plan.ts";
import { bodyOf } from "./render.ts";
import type { Outcome } from "./submit.ts";
import { unfenced } from "./suggestion.ts";

type Claim = Finding | Known;

type Ruling = Verdicts["verdicts"][number];

const VERIFIER = "verifier";
const MAX_CLAIMS_PER_TASK = 10;
const CLAIM_TOKENS = 250;
const MAX_SUGGESTION_LENGTH = 4000;
const LINES_AROUND = { claim: 30, proof: 12 };
/** Less than this, such as `}` or `return`, is found in any file. */
const MIN_QUOTE_LENGTH = 8;
const LEAST_UNREFUTED = 0.3;

const perTask = ({ roomTokens }: Plan) => Math.min(Math.ceil(roomTokens / CLAIM_TOKENS), MAX_CLAIMS_PER_TASK);

/** A claim's number is its place in `claims`, from 1. */
export async function verifierTasks(plan: Plan, claims: Claim[], sources: Sources): Promise<Task[]> {
  const tasks: Task[] = [];
  for (let from = 0; from < claims.length; from += perTask(plan)) {
    const batch = claims.slice(from, from + perTask(plan));
    const before = claims
      .slice(0, from)
      .flatMap((claim, index) => ("id" in claim ? [] : `${index + 1}. ${claim.title}`));
    const text = paragraphs(
      restOfChange("excerpt", plan.files, plan.roomTokens),
      quotedDiff(await codeOf(plan, batch, sources)),
      alreadySaid(plan.known, plan.said, plan.roomTokens / 2),
      before.length > 0 && quoted(before.join("\n"), { of: "findings that others check" }),
      "## The findings to check",
      ...batch.map((claim, index) => showClaim(claim, from + index + 1)),
    );
    tasks.push({ role: VERIFIER, text });
  }
  return tasks;
}

/** With the lines that the claims rest on, so that most need no look-up. */
function codeOf({ files, roomTokens }: Plan, claims: Claim[], sources: Sources): Promise<string[]> {
  const spans = new Map<string, Span[]>();
  const add = (path: string, first: number, last: number, around: number) =>
    spans.set(path, [...(spans.get(path) ?? []), [first - around, last + around]]);
  for (const claim of claims) {
    add(claim.path, claim.startLine, claim.line, LINES_AROUND.claim);
    for (const { path, line } of "id" in claim ? [] : claim.see) add(path, line, line, LINES_AROUND.proof);
  }
  const count = [...spans.values()].flat().length;
  return Promise.all(
    [...spans].map(async ([path, wanted]) => {
      const file = files.find((each) => each.path === path);
      const share = Math.floor((roomTokens * 3 * wanted.length) / count);
      return clip(showExcerpts(path, file, await sources(path), wanted), share);
    }),
  );
}

/** How sure the reviewer was is left out, so that the second opinion is its own. */
function showClaim(claim: Claim, number: number): string {
  const isNew = !("id" in claim);
  const age = isNew ? `new, ${claim.kind}` : `earlier${claim.isGone ? ", and its lines have since been changed" : ""}`;
  const code = isNew && claim.suggestion;
  const suggestion = code && `Suggested in place of those lines:\n${codeBlock(clip(code, MAX_SUGGESTION_LENGTH))}`;
  const text = paragraphs(`${whereIs(claim)}: ${claim.title}`, isNew ? bodyOf(claim) : claim.body, suggestion);
  return `### Finding ${number} (${age}), severity ${claim.severity}\n${quoted(text)}`;
}

/** Only the Session that was given a claim has a say on it. Plain text, or no word on a claim, rejects nothing. */
const rulingOn = (plan: Plan, index: number, outcomes: Outcome[]): Ruling | undefined =>
  outcomes[Math.floor(index / perTask(plan))]?.verdicts?.find(({ finding }) => finding === index + 1);

export function isFixed(plan: Plan, { isGone }: Known, index: number, outcomes: Outcome[]): boolean {
  if (outcomes[Math.floor(index / perTask(plan))]?.failure) return false;
  const verdict = rulingOn(plan, index, outcomes)?.verdict;
  return verdict === "fixed" || (isGone === true && (verdict === undefined || verdict === "refuted"));
}

const squeezed = (lines: string[]) => lines.join("").replace(/\s+/g, "");

/** Whether a quotation is code of this file. It may bear the numbers and signs with which it was shown. */
function isQuoted(quote: string, source: string[]): boolean {
  const given = unfenced(quote).split("\n");
  const bare = given.map((line) => line.replace(/^\d*\t[-+]|^\d+\t|^[-+]/, ""));
  return [given, bare].some((lines) => {
    const code = lines.filter((line) => !/^\s*(?:\/\/|\/\*|\*\s|#\s|--\s|<!--)/.test(line));
    return squeezed(code).length >= MIN_QUOTE_LENGTH && squeezed(source).includes(squeezed(lines));
  });
}

/** The findings as the verifier leaves them. Those with one cause become one. */
export async function secondOpinion(plan: Plan, candidates: Finding[], outcomes: Outcome[], repository: Repository) {
  const [head, base] = [sourcesAt(repository, plan.head), sourcesAt(repository, plan.base)];

  async function isProven({ evidence }: Ruling, sources: Sources): Promise<boolean> {
    if (!evidence) return false;
    const file = fileNamed(evidence.path, plan.files);
    const path = (sources === base && file?.previousPath) || (file?.path ?? evidence.path);
    return isQuoted(evidence.quote, await sources(path));
  }

  async function judged(finding: Finding, ruling?: Ruling): Promise<Finding> {
    if (!ruling || ruling.verdict === "fixed") return finding;
    const reason = ruling.reason && oneLine(ruling.reason, 1000);
    if (ruling.verdict === "refuted")
      return { ...finding, reason, verdict: (await isProven(ruling, head)) ? "refuted" : "unproven" };
    const wasSaid = ruling.verdict === "duplicate" && !ruling.same_as && plan.known.length + plan.said.length > 0;
    const mayRelabel = ruling.kind !== "existing" || (await isProven(ruling, base));
    return {
      ...finding,
      ...(ruling.wrong_suggestion && { body: finding.prose ?? finding.body, suggestion: undefined }),
      ...(ruling.sureness !== undefined && weighed(finding.sureness, asChance(ruling.sureness))),
      severity: ruling.severity ?? finding.severity,
      kind: (mayRelabel && ruling.kind) || finding.kind,
      reproduction: ruling.reproduction ?? finding.reproduction,
      verdict: wasSaid ? "duplicate" : "stands",
      reason,
    };
  }

  const byNumber = new Map<number, Finding>();
  for (const [index, candidate] of candidates.entries())
    byNumber.set(index + 1, await judged(candidate, rulingOn(plan, index, outcomes)));
  for (const [number, finding] of [...byNumber].reverse()) {
    const { verdict, same_as: other = number } = rulingOn(plan, number - 1, outcomes) ?? {};
    const twin = verdict === "duplicate" && other !== number && byNumber.get(other);
    if (!twin || twin.verdict === "refuted" || twin.verdict === "duplicate") continue;
    byNumber.set(other, merged(twin, finding));
    byNumber.delete(number);
  }
  return [...byNumber.values()];
}

/** Doubt with no evidence is one voice of two, and cannot silence a grave finding of which the reviewer is sure. */
const weighed = (reviewer: number, verifier: number) => ({
  sureness: Math.round((reviewer + Math.max(verifier, LEAST_UNREFUTED)) * 50) / 100,
  opinions: { reviewer, verifier },
});
