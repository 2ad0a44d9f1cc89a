import { type Call, NOT_FOUND, page, type Route, refuse } from "./read-routes.ts";
import type { Reply } from "./server.ts";

const withId = (rows, wanted) => rows.find(({ id }) => `${id}` === `${wanted}`);

/** The run's next attempt is queued, with a new check for each job that is chosen. */
function rerun({ github, repo, line }: Call, runId: unknown, isChosen): Reply {
  const run = withId(repo.runs, runId);
  if (!run) return NOT_FOUND;
  if (run.status !== "completed") return refuse(403, "This workflow is already running");
  Object.assign(run, { run_attempt: run.run_attempt + 1, status: "queued", conclusion: null });
  for (const check of repo.checks.filter((it) => it.suite === run.id && !it.isReplaced && isChosen(it))) {
    repo.checks.push({ ...check, id: github.id(), conclusion: null, log: null });
    check.isReplaced = true;
  }
  repo.reruns.push(line.split(repo.name)[1]);
  return { status: 201, body: {} };
}

/** Reruns, and what else is asked of a check. Another App's suite is refused unless it has `rerequestable`. */
export const ciRoutes: Route[] = [
  [
    /^GET \/actions\/runs\/(\d+)$/,
    ({ repo }, id) => (withId(repo.runs, id) ? { body: withId(repo.runs, id) } : NOT_FOUND),
  ],
  [
    /^POST \/actions\/runs\/(\d+)\/rerun-failed-jobs$/,
    (call, id) => rerun(call, id, ({ conclusion }) => conclusion !== "success"),
  ],
  [
    /^POST \/actions\/jobs\/(\d+)\/rerun$/,
    (call, id) => rerun(call, withId(call.repo.checks, id)?.suite, (check) => `${check.id}` === id),
  ],
  [
    /^POST \/check-suites\/(\d+)\/rerequest$/,
    ({ repo }, id) => {
      if (!withId(repo.suites, id)?.rerequestable) return refuse(403, "This check suite is not rerequestable");
      repo.reruns.push(`/check-suites/${id}/rerequest`);
      return { status: 201, body: {} };
    },
  ],
  [
    /^POST \/actions\/workflows\/([^/]+)\/dispatches$/,
    ({ repo, body }, file) => {
      const path = `.github/workflows/${file}`;
      if (!repo.git.run("ls-tree", body.ref, path)) return refuse(404, "Not Found");
      const workflow = repo.git.run("show", `${body.ref}:${path}`);
      if (!workflow.includes("workflow_dispatch"))
        return refuse(422, "Workflow does not have 'workflow_dispatch' trigger");
      repo.dispatches.push({ file, ...body });
      return { status: 204 };
    },
  ],
  [/^GET \/check-runs\/(\d+)\/annotations$/, (call, id) => page(call, withId(call.repo.checks, id)?.annotations ?? [])],
];
