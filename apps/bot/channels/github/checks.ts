import { z } from "zod";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Check, Checks, Rerun } from "../../../../core/forge/checks.ts";
import type { Api, Client } from "./api.ts";
import { checkLog } from "./check-log.ts";
import { ignoring } from "./errors.ts";
import { id, text } from "./payloads.ts";

const MAX_SUMMARY_LENGTH = 300;

const checkRun = z
  .object({
    id,
    name: z.string(),
    status: z.string(),
    conclusion: z.string().nullish(),
    html_url: text,
    check_suite: z.object({ id }).nullish(),
    output: z.object({ title: text, summary: text }).nullish(),
  })
  .transform(
    ({ id, name, status, conclusion, html_url, check_suite, output }): Check => ({
      id,
      group: check_suite?.id,
      name,
      state: conclusion ?? status,
      summary: (output?.title || output?.summary || "").slice(0, MAX_SUMMARY_LENGTH),
      url: html_url || undefined,
    }),
  );
const status = z.object({ context: z.string(), state: z.string(), description: text, target_url: text }).transform(
  ({ context, state, description, target_url }): Check => ({
    name: context,
    state,
    summary: description,
    url: target_url || undefined,
  }),
);
const checkRuns = z.object({ check_runs: checkRun.array() }).transform((page) => page.check_runs);
const statuses = z.object({ statuses: status.array() }).transform((page) => page.statuses);

export const workflowRun = z.object({
  id,
  name: text,
  status: text,
  conclusion: text,
  run_attempt: z.number().default(1),
});
const workflowRuns = z.object({ workflow_runs: workflowRun.array() }).transform((page) => page.workflow_runs);

export const createChecks = (api: Api): Checks => ({
  async checks(place, ref) {
    const [runs, reported = []] = await Promise.all([
      api.of(place).list("/commits/{ref}/check-runs", checkRuns, { ref }),
      api.of(place).list("/commits/{ref}/status", statuses, { ref }).catch(ignoring("not_found")),
    ]);
    return [...runs, ...reported];
  },
  async hasJobsToCome(place, head_sha) {
    const runs = await api
      .of(place)
      .list("/actions/runs", workflowRuns, { head_sha })
      .catch(ignoring("not_found", "permission"));
    return runs?.some(({ status, conclusion }) => status !== "completed" || conclusion === "action_required") ?? false;
  },
  async earlierAttempts(place, ref, latest) {
    const all = await api.of(place).list("/commits/{ref}/check-runs", checkRuns, { ref, filter: "all" });
    const earlier = all
      .filter((run) => !latest.some(({ id }) => id === run.id))
      .sort((a, b) => Number(b.id) - Number(a.id));
    return new Map(
      latest.map(({ id = "", group, name }) => [id, earlier.filter((run) => run.group === group && run.name === name)]),
    );
  },
  checkLog: (place, checkId) => checkLog(api.of(place), checkId),
  async planRerun(place, checks) {
    const reruns = [];
    for (const group of new Set(checks.flatMap((check) => check.group ?? [])))
      reruns.push(
        await rerunOf(
          api.of(place),
          group,
          checks.filter((check) => check.group === group),
        ),
      );
    // Another App's suite is the likeliest to be refused, which would hold up what comes after it.
    return reruns.sort((a, b) => Number("suite" in a) - Number("suite" in b));
  },
});

/** A run takes no second rerun while the first goes on, so several of its jobs are rerun as "all that failed". */
async function rerunOf(client: Client, suite: string, checks: Check[]): Promise<Rerun> {
  const names = checks.map(({ name }) => name).join(", ");
  const [run] = await client.get("/actions/runs", workflowRuns, { check_suite_id: suite });
  if (!run) return { name: names, suite, url: checks[0]?.url };
  if (run.status !== "completed") {
    const reason = `The workflow ${run.name} is still running, and GitHub reruns ${names} only once all its jobs have ended`;
    throw new OutsideError("invalid", `${reason}. Nothing was rerun: try again then.`);
  }
  const job = checks.length === 1 ? checks[0]?.id : undefined;
  return { name: `${job ? names : "the failed jobs"} of ${run.name}`, run: run.id, attempt: run.run_attempt, job };
}
