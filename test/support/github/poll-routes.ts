import { at, type Call, NOT_FOUND, page, type Route } from "./read-routes.ts";

const byUpdate = (rows) => rows.toReversed().sort((a, b) => b.updated_at.localeCompare(a.updated_at));

function pulls(call: Call) {
  const state = call.url.searchParams.get("state") ?? "open";
  const listed = call.repo.items.filter((item) => item.head && (state === "all" || item.state === state));
  return page(call, byUpdate(listed.map((item) => item.pullJson)));
}

function compare({ repo }: Call, from: string, to: string) {
  const [base, head] = [repo.git.resolve(from), repo.git.resolve(to)];
  if (!base || !head) return NOT_FOUND;
  const commit = (sha: string) => ({ commit: { message: repo.git.run("log", "-1", "--format=%B", sha).trim() } });
  const commits = repo.git.run("rev-list", "--reverse", `${base}..${head}`).split("\n").filter(Boolean).map(commit);
  const files = repo.git.changedFiles(base, head);
  return { body: { html_url: `${repo.url}/commit/${head}`, merge_base_commit: commit(base), commits, files } };
}

/** The lists that polling reads, newest first. */
export const pollRoutes: Route[] = [
  [
    /^GET \/installation\/repositories$/,
    (call) => {
      const installed = call.github.repos.filter((repo) => repo.installation === call.installation);
      return page(
        call,
        installed.map((repo) => repo.json),
        "repositories",
      );
    },
  ],
  [/^GET \/pulls$/, pulls],
  [/^GET \/issues\/comments$/, (call) => page(call, byUpdate(call.repo.items.flatMap((item) => item.comments)))],
  [/^GET \/pulls\/comments$/, (call) => page(call, byUpdate(call.repo.items.flatMap((item) => item.reviewComments)))],
  [
    /^GET \/issues\/events$/,
    (call) => page(call, call.repo.issueEvents.map(({ item, ...row }) => ({ ...row, issue: item.json })).reverse()),
  ],
  [/^GET \/activity$/, (call) => page(call, call.repo.activity.toReversed())],
  [/^GET \/compare\/(.+)\.\.\.(.+)$/, compare],
  [
    /^GET \/actions\/runs$/,
    (call) => {
      const [suite, sha] = ["check_suite_id", "head_sha"].map((name) => call.url.searchParams.get(name));
      const runs = call.repo.runs.filter(
        ({ id, head_sha }) => (!suite || `${id}` === suite) && (!sha || head_sha === sha),
      );
      return page(call, runs.toReversed(), "workflow_runs");
    },
  ],
  [
    /^GET \/commits\/(.+)\/check-suites$/,
    (call, sha) =>
      page(
        call,
        call.repo.suites.filter(({ head_sha }) => head_sha === sha),
        "check_suites",
      ),
  ],
  [/^GET \/commits\/(.+)\/statuses$/, (call, ref) => page(call, at(call.repo, ref, call.repo.statuses).reverse())],
];
