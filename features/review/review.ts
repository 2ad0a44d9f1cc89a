import type { Repository } from "../../core/forge/repository.ts";
import { pathsAmong } from "../../core/policy/matching.ts";
import { codeSpan, counted, paragraphs } from "../../core/text.ts";
import type { Failure } from "../../workers/agent/moves.ts";
import { digestsOf, type LeftOut } from "../code/index.ts";
import { sourcesAt } from "./change.ts";
import { filterFindings } from "./filter.ts";
import type { HeldBack, IssueAnswer, Known, Posted } from "./finding.ts";
import { type Plan, planReview, type ReviewRequest, type Task } from "./plan.ts";
import { place } from "./rank.ts";
import { countHeldBack, namePaths } from "./render.ts";
import type { Outcome } from "./submit.ts";
import { runChecks } from "./trials/checks.ts";
import type { Ground, Sandbox } from "./trials/sandbox.ts";
import { isFixed, secondOpinion, verifierTasks } from "./verify.ts";

/** Where a review is carried out: among Sessions that outlive a crash, or in one process's memory. */
export interface Executor {
  readonly repository: Repository;
  readonly sandbox?: Sandbox;
  /** Makes a value, or gives the one that was made under this name before. It must survive JSON. */
  once<Value>(name: string, make: () => Promise<Value>): Promise<Value>;
  /** Has each task done on the code of `scope`, side by side and each in a fresh context. */
  run(name: string, scope: Ground, tasks: Task[]): Promise<Outcome[]>;
}

/** What a review has to say beside its findings. */
export type Account = {
  summary: string;
  /** Whether the change does what its linked issues ask. */
  issues?: IssueAnswer[];
  leftOut: LeftOut[];
  notes: string[];
  /** `whole` only when all that should be read was, and the reviewer handed in its findings. */
  coverage: "whole" | "partial" | "nothing";
};

export type Review = Account & {
  sha: string;
  /** New ones, best first. */
  findings: Posted[];
  heldBack: HeldBack[];
  /** From reviewers that handed in nothing. */
  words: string[];
  /** Earlier findings, where they are now. */
  known: Known[];
  fixed: Known[];
  covered: string[];
  isUpdate: boolean;
};

/** Run again on the same Executor, it goes on from where it was. */
export async function review(executor: Executor, request: () => Promise<ReviewRequest>): Promise<Review | Failure> {
  const plan = await executor.once("plan", async () => planReview(executor.repository, await request()));
  const { head: sha, base, settings } = plan;
  const { mayRun, report, notes: ran } = await runChecks(executor, plan);
  const briefs = plan.tasks.map((task) => ({ ...task, text: paragraphs(task.text, report) }));
  const readings = await executor.run("reading", { sha, base, mayRun }, briefs);
  const [first] = readings;
  if (first?.failure && readings.every(({ failure }) => failure)) return first.failure;

  const { candidates, unverified, known, doubted, tasks } = await executor.once("filtered", async () => {
    const sources = sourcesAt(executor.repository, sha);
    const submitted = readings.flatMap(({ submission }) => submission?.findings ?? []);
    const { repeated, candidates, heldBack: unverified } = await filterFindings(plan, submitted, sources);
    const again = new Map(repeated.map((each) => [each.id, each]));
    const doubted = plan.known.filter(
      ({ id, isOpen, isGone }) => isOpen && (plan.hasMoved || isGone) && !again.has(id),
    );
    const tasks = await verifierTasks(plan, [...candidates, ...doubted], sources);
    return { candidates, unverified, doubted, tasks, known: plan.known.map((each) => again.get(each.id) ?? each) };
  });
  const checks = await executor.run("verifying", { sha, base, mayRun }, tasks);

  const placed = place(await secondOpinion(plan, candidates, checks, executor.repository), settings);
  const heldBack = [...placed.heldBack, ...unverified];
  const fixed = doubted.filter((each, index) => isFixed(plan, each, candidates.length + index, checks));
  const failure = checks.find((each) => each.failure)?.failure;
  const { notes, ...account } = await accountOf(plan, readings);
  notes.push(...ran);
  if (heldBack.length > 0) notes.push(countHeldBack(heldBack, settings));
  if (failure) notes.push(`Not every finding was checked a second time: ${failure.reason}.`);
  // What found no room must be able to come up in the next review.
  const covered = heldBack.some(({ why }) => why === "surplus") ? digestsAt(plan, plan.unchanged) : account.covered;
  return { ...account, notes, covered, sha, findings: placed.posted, heldBack, known, fixed, isUpdate: plan.isUpdate };
}

function digestsAt({ files }: Plan, paths: string[]): string[] {
  const wanted = new Set(paths);
  return files.filter(({ path }) => wanted.has(path)).flatMap(digestsOf);
}

async function accountOf(plan: Plan, readings: Outcome[]) {
  const parts = plan.tasks.map((task, index) => ({ ...task, ...readings[index] }));
  const failed = parts.flatMap(({ role, paths, failure }) =>
    failure ? { why: `the ${role} failed, as ${failure.reason}`, paths, isGap: true } : [],
  );
  const leftOut = [...plan.leftOut, ...failed].filter(({ paths }) => paths.length > 0);
  const gaps = leftOut.filter(({ isGap }) => isGap);
  const unread = new Set([...gaps, ...parts.filter(({ submission }) => !submission)].flatMap(({ paths }) => paths));
  const read = [...plan.unchanged, ...parts.flatMap(({ paths }) => paths)].filter((path) => !unread.has(path));

  const summaries = [
    ...new Set(parts.flatMap(({ role, submission }) => (role === plan.role && submission?.summary) || [])),
  ];
  const words = parts.flatMap((part) => part.words ?? []);
  const excused = await pathsAmong(plan.settings.optional, [...unread]);
  const isPartial = parts.some(({ submission }) => !submission) || unread.size > excused.size || plan.unlisted > 0;
  const coverage: Account["coverage"] = isPartial ? "partial" : read.length > 0 ? "whole" : "nothing";
  const notes = [
    plan.unlisted > 0 && `Not reviewed: ${counted(plan.unlisted, "more file")}, beyond what GitHub lists.`,
    plan.unreadGuides.length > 0 &&
      `The reviewer had no room for the guidance in ${namePaths({ paths: plan.unreadGuides }, codeSpan)}.`,
    words.length > 0 &&
      "The reviewer answered in prose and handed in no findings, which does not mean that there are none.",
  ].filter((each) => each !== false);
  const summary =
    summaries.length > 1 ? summaries.map((each) => `- ${each.replace(/\s+/g, " ")}`).join("\n") : summaries.join("");
  const answers = readings[0]?.submission?.issues ?? [];
  const issues = (plan.issues ?? []).flatMap((linked) => answers.find(({ number }) => number === linked) ?? []);
  return { summary, issues, words, leftOut, notes, coverage, covered: digestsAt(plan, read) };
}
