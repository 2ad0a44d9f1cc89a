import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { type CheckLog } from "../../../../core/forge/checks.ts";
import { paragraphs } from "../../../../core/text.ts";
import type { Client } from "./api.ts";
import { ignoring } from "./errors.ts";
import { id, text } from "./payloads.ts";

const MAX_LOG_MB = 32;
const MAX_LOG_BYTES = MAX_LOG_MB * 1024 * 1024;
const MAX_ANNOTATIONS = 200;
const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;
/** What a progress bar has drawn over. */
const OVERWRITTEN = /^.*\r(?=[^\r\n])/gm;

/**
 * What sets off a workflow that is about the code. Any other runs on the repository's own commit and may print anyone's
 * words: its inputs, or the issues that it goes through each night.
 */
const OF_CODE = ["push", "pull_request", "merge_group", "create", "release"];

const triggers = z.object({ workflow_runs: z.object({ event: text }).array() });
const checkRun = z.object({
  head_sha: text,
  status: z.string(),
  check_suite: z.object({ id }).nullish(),
  details_url: text,
  app: z.object({ slug: text }).nullish(),
  output: z.object({ title: text, summary: text, text, annotations_count: z.number().default(0) }),
});
const annotation = z
  .object({ path: z.string(), start_line: z.number(), annotation_level: text, message: text })
  .transform(
    ({ path, start_line, annotation_level, message }) => `${path}:${start_line}: ${annotation_level}: ${message}`,
  );

export async function checkLog(client: Client, checkId: string): Promise<CheckLog> {
  if (!/^\d+$/.test(checkId)) throw new OutsideError("invalid", "A check's id is a number");
  const run = await client.get(`/check-runs/${checkId}`, checkRun).catch(ignoring("not_found"));
  if (!run) throw new OutsideError("not_found", `This repository has no check with the id ${checkId}`);
  const isJob = run.app?.slug === "github-actions";
  const whole = await (isJob ? jobLog : ownOutput)(client, checkId, run);
  const suite = isJob && run.check_suite?.id;
  const runs = suite
    ? await client.get("/actions/runs", triggers, { check_suite_id: suite }).catch(ignoring("not_found"))
    : undefined;
  return {
    text: stripVTControlCharacters(whole).replace(TIMESTAMP, "").replace(OVERWRITTEN, "").replaceAll("\r", ""),
    sha: run.head_sha,
    isOfAnyone: runs?.workflow_runs.some(({ event }) => !OF_CODE.includes(event)) ?? false,
  };
}

/** An Actions job has the id of its check run. What a step of a workflow reports as a check has only an output. */
async function jobLog(client: Client, id: string, run: z.infer<typeof checkRun>): Promise<string> {
  const log = await client.download(`/actions/jobs/${id}/logs`, tail).catch(ignoring("not_found"));
  if (log !== undefined) return log;
  if (run.output.summary) return ownOutput(client, id, run);
  throw new OutsideError(
    "not_found",
    run.status === "completed"
      ? "GitHub has no log of this job: it has expired or been deleted, or the job never began. Only a new run makes one."
      : "This job has not ended, and GitHub gives out its log only then. Try again later.",
  );
}

async function ownOutput(
  client: Client,
  id: string,
  { output, details_url }: z.infer<typeof checkRun>,
): Promise<string> {
  const path = `/check-runs/${id}/annotations`;
  const notes =
    output.annotations_count > 0 ? await client.list(path, annotation.array(), { last: MAX_ANNOTATIONS }) : [];
  const more = details_url && `GitHub has no more of this check. The rest is at ${details_url}`;
  return paragraphs(output.title, output.summary, output.text, notes.join("\n"), more);
}

async function tail(body: AsyncIterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let [size, isCut] = [0, false];
  for await (const chunk of body) {
    chunks.push(chunk);
    for (size += chunk.length; size > MAX_LOG_BYTES; isCut = true) size -= chunks.shift()?.length ?? 0;
  }
  const log = Buffer.concat(chunks).toString();
  return isCut ? log.replace(/.*/, `[Only the last ${MAX_LOG_MB} MB of this log can be read.]`) : log;
}
