import { clip, codeBlock, paragraphs } from "../../core/text.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { showInContext } from "../code/index.ts";
import type { Sources } from "./change.ts";
import { type Finding, type Known, type Verdicts, whereIs } from "./finding.ts";
import { alreadySaid, type Plan, quotedDiff, restOfChange, type Task } from "./plan.ts";
import type { Outcome } from "./submit.ts";

type Claim = Finding | Known;

type Given = Verdicts["verdicts"][number];

type Ruling = { verdict?: Given["verdict"] | "unchecked" } & Pick<Given, "wrong_suggestion">;

const VERIFIER = "verifier";
const CLAIMS_PER_TASK = 6;
const MAX_SUGGESTION_LENGTH = 4000;

/** A claim's number is its place in `claims`, from 1. */
export async function verifierTasks(plan: Plan, claims: Claim[], sources: Sources): Promise<Task[]> {
  const tasks: Task[] = [];
  for (let from = 0; from < claims.length; from += CLAIMS_PER_TASK) {
    const batch = claims.slice(from, from + CLAIMS_PER_TASK);
    const maxLength = Math.floor((plan.roomTokens * 3) / batch.length);
    const code = await Promise.all(batch.map(async (claim) => clip(await codeOf(plan, claim, sources), maxLength)));
    const before = claims
      .slice(0, from)
      .flatMap((claim, index) => ("id" in claim ? [] : `${index + 1}. ${claim.title}`));
    const text = paragraphs(
      restOfChange("excerpt", plan.files, plan.roomTokens),
      quotedDiff([...new Set(code)]),
      alreadySaid(plan.known, plan.said, plan.roomTokens / 2),
      before.length > 0 && quoted(before.join("\n"), { of: "findings that others check" }),
      "## The findings to check",
      ...batch.map((claim, index) => showClaim(claim, from + index + 1)),
    );
    tasks.push({ role: VERIFIER, text });
  }
  return tasks;
}

async function codeOf({ files }: Plan, { path, startLine, line }: Claim, sources: Sources): Promise<string> {
  const source = await sources(path);
  const file = files.find((each) => each.path === path);
  if (file) return showInContext(file, { source, near: [startLine, line] });
  const first = Math.max(1, startLine - 20);
  const rows = source.slice(first - 1, line + 20).map((text, index) => `${first + index}\t ${text}`);
  return `### ${path} (${source.length > 0 ? "not changed" : "no such file"})\n${rows.join("\n")}`;
}

function showClaim(claim: Claim, number: number): string {
  const age = "id" in claim ? `earlier${claim.isGone ? ", and its lines have since been changed" : ""}` : "new";
  const code = "id" in claim ? undefined : claim.suggestion;
  const suggestion = code && `Suggested in place of those lines:\n${codeBlock(clip(code, MAX_SUGGESTION_LENGTH))}`;
  const text = paragraphs(`${whereIs(claim)}: ${claim.title}`, claim.body, suggestion);
  return `### Finding ${number} (${age}), severity ${claim.severity}\n${quoted(text)}`;
}

/** Only the Session that was given a claim has a say on it. Plain text, or no word on a claim, rejects nothing. */
export function verdictOn(index: number, outcomes: Outcome[]): Ruling {
  const outcome = outcomes[Math.floor(index / CLAIMS_PER_TASK)];
  if (outcome?.failure) return { verdict: "unchecked" };
  return outcome?.verdicts?.find(({ finding }) => finding === index + 1) ?? {};
}
