import { z } from "zod";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import { outside } from "../../../../core/events/exposure.ts";
import { redactShapes } from "../../../../core/secrets/redact.ts";
import type { IncomingThread } from "../../../../core/threads/threads.ts";
import type { Origin } from "./normalise.ts";
import { queuedByPush } from "./normalise-queue.ts";
import { id, text, time } from "./payloads.ts";
import { branchThread, numberedThread, repositoryThread } from "./threads.ts";

const BRANCHES = "refs/heads/";
const MAX_PATHS = 1000;
const MAX_SUBJECT_LENGTH = 200;

const paths = z.array(z.string()).default([]);
const pushPayload = z.object({
  ref: z.string(),
  before: z.string(),
  after: z.string(),
  deleted: z.boolean().optional(),
  forced: z.boolean().optional(),
  compare: z.string().optional(),
  commits: z.array(z.object({ added: paths, modified: paths, removed: paths })).default([]),
  head_commit: z.object({ message: text }).nullish(),
});

const run = z.object({
  id,
  head_sha: z.string(),
  head_branch: z.string().nullish(),
  conclusion: z.string().nullish(),
  updated_at: time,
  pull_requests: z
    .array(z.object({ number: z.int32(), base: z.object({ repo: z.object({ id }) }) }).nullable())
    .nullable(),
});
export const workflowRunData = run.extend({
  name: text,
  html_url: z.string(),
  run_attempt: z.number().default(1),
  head_repository: z.object({ id, full_name: z.string() }).nullish(),
});
export const checkSuiteData = run.extend({
  app: z
    .object({ slug: text, name: text })
    .nullable()
    .transform((app) => app ?? { slug: "", name: "" }),
});
export const statusData = z.object({
  id,
  sha: z.string(),
  state: z.string(),
  context: z.string(),
  target_url: z.string().nullish(),
  updated_at: time,
  branches: z.array(z.object({ name: z.string(), commit: z.object({ sha: z.string().nullable() }) })).default([]),
});

const workflowRunPayload = z.object({ workflow_run: workflowRunData });
const checkSuitePayload = z.object({ check_suite: checkSuiteData });

export function push(payload: unknown, origin: Origin): IncomingEvent[] {
  const { commits, ...rest } = pushPayload.parse(payload);
  const paths = commits.flatMap(({ added, modified, removed }) => [...added, ...modified, ...removed]);
  return pushEvents({ ...rest, paths }, origin);
}

export const workflowRun = (payload: unknown, origin: Origin) =>
  runEvents(workflowRunPayload.parse(payload).workflow_run, origin);

export const checkSuite = (payload: unknown, origin: Origin) =>
  suiteEvents(checkSuitePayload.parse(payload).check_suite, origin);

export const status = (payload: unknown, origin: Origin) => statusEvents(statusData.parse(payload), origin);

// Polling shares all that follows.

type Push = Omit<z.infer<typeof pushPayload>, "commits"> & { paths: string[] };

export const branchOf = (ref: string) => (ref.startsWith(BRANCHES) ? ref.slice(BRANCHES.length) : undefined);

export function pushEvents(push: Push, origin: Origin): IncomingEvent[] {
  const { place, base } = origin;
  const { ref, before, after, deleted, forced, compare, paths, head_commit } = push;
  const branch = branchOf(ref);
  if (!branch) return [];
  const thread = branchThread(place, branch);
  const key = `${thread.key}:push:${before}:${after}`;
  if (deleted) return [{ ...base, key, kind: "other", thread, text: `Deleted the branch ${branch}.` }];

  const subject = redactShapes(head_commit?.message.split("\n", 1)[0] ?? "").slice(0, MAX_SUBJECT_LENGTH);
  const verb = forced ? "Force-pushed" : "Pushed";
  const text = `${verb} ${after.slice(0, 7)} to ${branch}${subject ? `: ${subject}` : "."}`;
  const details = { sha: after, paths: [...new Set(paths)].slice(0, MAX_PATHS) };
  return [{ ...base, key, kind: "push", thread, text, url: compare, details }, ...queuedByPush(ref, after, origin)];
}

export function runEvents(run: z.infer<typeof workflowRunData>, origin: Origin): IncomingEvent[] {
  if (origin.action !== "completed") return [];
  const source = run.head_repository;
  // A fork's `main` is not this repository's.
  const isFork = source && source.id !== origin.place.address.repository;
  const branch = run.head_branch && (isFork ? `${source.full_name}:${run.head_branch}` : run.head_branch);
  const result = { ...run, id: `run:${run.id}:${run.run_attempt}`, name: run.name || "A workflow", url: run.html_url };
  return ciEvents(result, threadsOf(run.pull_requests, branch, origin), origin);
}

export function suiteEvents(suite: z.infer<typeof checkSuiteData>, origin: Origin): IncomingEvent[] {
  if (origin.action !== "completed") return [];
  // Its workflow run tells the same, with a name and a link.
  if (suite.app.slug === "github-actions") return [];
  // A review's own check is no CI result.
  if (suite.app.slug === origin.slug) return [];
  const result = { ...suite, id: `suite:${suite.id}:${suite.updated_at.getTime()}`, name: suite.app.name || "A check" };
  return ciEvents(result, threadsOf(suite.pull_requests, suite.head_branch, origin), origin);
}

export function statusEvents(status: z.infer<typeof statusData>, origin: Origin): IncomingEvent[] {
  const { id, sha, state, context, target_url, updated_at, branches } = status;
  if (state === "pending") return [];
  const branch = branches.find(({ commit }) => commit.sha === sha)?.name;
  const result = { id: `status:${id}`, name: context, head_sha: sha, conclusion: state, url: target_url, updated_at };
  return ciEvents(result, threadsOf([], branch, origin), origin);
}

type Run = z.infer<typeof run>;
type Result = Pick<Run, "id" | "head_sha" | "conclusion" | "updated_at"> & { name: string; url?: string | null };

function threadsOf(pulls: Run["pull_requests"], branch: Run["head_branch"], { place }: Origin) {
  // GitHub also lists pull requests that take this branch into other repositories.
  const own = (pulls ?? []).flatMap((pull) =>
    pull && pull.base.repo.id === place.address.repository ? [pull.number] : [],
  );
  if (own.length > 0) return own.map((number) => numberedThread(place, "pull", number));
  return [branch ? branchThread(place, branch) : repositoryThread(place)];
}

/** GitHub names neither a pull request nor a branch of this repository for a fork's commit. */
const isOwnBranch = ({ kind, title }: IncomingThread) =>
  kind === "pull" || (kind === "branch" && !title?.includes(":"));

function ciEvents(result: Result, threads: IncomingThread[], { place, base }: Origin): IncomingEvent[] {
  const conclusion = result.conclusion ?? "unknown";
  return threads.map((thread) => ({
    ...base,
    // Which branch a commit heads depends on when one asks.
    key: `${thread.kind === "pull" ? thread.key : place.id}:ci:${result.id}`,
    kind: "ci",
    thread,
    text: `${result.name} finished on ${result.head_sha.slice(0, 7)}: ${conclusion}.`,
    url: result.url ?? undefined,
    details: { sha: result.head_sha, conclusion, exposure: isOwnBranch(thread) ? undefined : outside("fork") },
    sentAt: result.updated_at,
  }));
}
