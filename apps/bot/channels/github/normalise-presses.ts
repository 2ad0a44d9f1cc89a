import { z } from "zod";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import { CHECK_NAME } from "../../../../core/forge/review-marks.ts";
import type { Origin } from "./normalise.ts";
import { text } from "./payloads.ts";
import { numberedThread, repositoryThread } from "./threads.ts";

// A press on a review's check is a command. GitHub tells of it only to the App whose check it is.

/** GitHub's own buttons promise a whole new run. Heddle's reads only what is left. */
const RERUN = "review full";

const sha = z.string().regex(/^[\da-f]{40}$/);
const runPayload = z.object({
  check_run: z.object({ name: text, head_sha: sha, external_id: text }),
  requested_action: z.object({ identifier: z.string() }).nullish(),
});
const suitePayload = z.object({ check_suite: z.object({ head_sha: sha }) });

/** GitHub names no pull request with a check on a fork's commit, so the check itself does. */
export const checkRunId = (effectId: string, pull: number | null): string => `${effectId}#${pull}`;

export function runPressed(payload: unknown, origin: Origin): IncomingEvent[] {
  if (origin.action !== "rerequested" && origin.action !== "requested_action") return [];
  const { check_run: run, requested_action: button } = runPayload.parse(payload);
  if (run.name !== CHECK_NAME) return [];
  const ask = button?.identifier === "override" ? `override ${run.head_sha}` : button ? "review" : RERUN;
  return pressed(origin, ask, run.head_sha, Number(/#(\d{1,9})$/.exec(run.external_id)?.[1]));
}

export const suitePressed = (payload: unknown, origin: Origin): IncomingEvent[] =>
  pressed(origin, RERUN, suitePayload.parse(payload).check_suite.head_sha);

/** With no number, the command finds its pull request by the commit. */
function pressed({ place, base, delivery }: Origin, ask: string, sha: string, number?: number): IncomingEvent[] {
  const thread = number ? numberedThread(place, "pull", number) : repositoryThread(place);
  const details = { pressed: true, sha };
  return [{ ...base, key: `${place.id}:press:${delivery}`, kind: "message", thread, text: ask, ask, details }];
}
