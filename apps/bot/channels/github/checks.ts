import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Check } from "../../../../core/forge/forge.ts";
import type { Client } from "./api.ts";
import { ignoring } from "./errors.ts";
import { id, text } from "./payloads.ts";

const MAX_LOG_BYTES = 256 * 1024;
const MAX_SUMMARY_LENGTH = 300;
const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;

const checkRun = z.object({
  id,
  name: z.string(),
  status: z.string(),
  conclusion: z.string().nullish(),
  html_url: text,
  app: z.object({ slug: text }).nullish(),
  output: z.object({ title: text, summary: text, text }).nullish(),
});
const status = z.object({ context: z.string(), state: z.string(), description: text, target_url: text });
const checkRuns = z.object({ check_runs: checkRun.array() }).transform((page) => page.check_runs);
const statuses = z.object({ statuses: status.array() }).transform((page) => page.statuses);

export async function checks(client: Client, ref: string): Promise<Check[]> {
  const [runs, reported = []] = await Promise.all([
    client.list("/commits/{ref}/check-runs", checkRuns, { ref }),
    client.list("/commits/{ref}/status", statuses, { ref }).catch(ignoring("not_found")),
  ]);
  return [
    ...runs.map(({ id, name, status, conclusion, html_url, output }) => ({
      id,
      name,
      state: conclusion ?? status,
      summary: (output?.title || output?.summary || "").slice(0, MAX_SUMMARY_LENGTH),
      url: html_url || undefined,
    })),
    ...reported.map(({ context, state, description, target_url }) => ({
      name: context,
      state,
      summary: description,
      url: target_url || undefined,
    })),
  ];
}

export async function checkLog(client: Client, checkId: string): Promise<{ text: string; sha: string }> {
  if (!/^\d+$/.test(checkId)) throw new OutsideError("invalid", "A check's id is a number");
  const {
    app,
    output,
    head_sha: sha,
  } = await client.get(`/check-runs/${checkId}`, checkRun.extend({ head_sha: text }));
  // An Actions job has the id of its check run. Its log is missing while it runs, and once it has expired.
  const log =
    app?.slug === "github-actions"
      ? await client.download(`/actions/jobs/${checkId}/logs`, tail).catch(ignoring("not_found"))
      : undefined;
  const whole = log ?? [output?.title, output?.summary, output?.text].filter(Boolean).join("\n\n");
  return { text: stripVTControlCharacters(whole).replace(TIMESTAMP, "").replaceAll("\r\n", "\n"), sha };
}

/** A failure is told at the end of a log. */
async function tail(body: AsyncIterable<Uint8Array>): Promise<string> {
  let kept = Buffer.alloc(0);
  for await (const chunk of body) kept = Buffer.concat([kept, chunk]).subarray(-MAX_LOG_BYTES - 1);
  if (kept.length <= MAX_LOG_BYTES) return kept.toString();
  const lineStart = kept.subarray(0, MAX_LOG_BYTES / 2).indexOf("\n") + 1;
  return `[The start of this log is left out.]\n${kept.subarray(lineStart).toString()}`;
}
