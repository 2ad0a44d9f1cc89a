import { stopSession } from "../../core/sessions/sessions.ts";
import { startSession } from "../../core/sessions/start.ts";
import type { Decision } from "../../policies/admission.ts";
import { BUILT_IN_RULES } from "../../policies/reasons.ts";
import type { Admitted } from "../../workers/feature/admitted.ts";
import { findingsOf, setIgnored } from "./findings/findings.ts";
import { leaveHeads, noteHead } from "./heads.ts";
import { answerQueue } from "./queue.ts";
import { isReviewer, liveReviews } from "./start.ts";

export async function noteForReview(admitted: Admitted, decision: Decision): Promise<void> {
  const { services, tx, thread, event } = admitted;
  if (thread.kind !== "pull") return;
  if (event.details.queuedAs) return answerQueue(admitted, event.details.queuedAs);
  if (event.kind === "revision") return noteRevision(admitted, decision);
  if (event.kind === "reopened") await setIgnored(tx.db, thread.id, false);
  if (event.kind !== "closed") return;

  // One that was asked for ends by itself, and says why.
  const live = await liveReviews(tx, thread.id);
  for (const session of live) if (!session.requester) await stopSession(tx, session, "The pull request was closed.");
  await setIgnored(tx.db, thread.id, true);
  await leaveHeads(tx, services, { thread, eventId: event.id, requester: null });

  // No webhook tells of a reaction. A review that a closing starts counts them, and calls no model.
  const role = services.live.roles.get("reviewer");
  if (!role || (await findingsOf(tx.db, thread.id)).length === 0) return;
  const authority = { eventId: event.id, requester: null, trust: "trusted" as const };
  const brief = "Count the reactions to the findings.";
  await startSession(tx, { ...authority, kind: "review", role, brief, thread, eventIds: [event.id] });
}

/** A draft cannot be merged, and being made ready is a revision of its own. */
async function noteRevision({ services, tx, thread, event }: Admitted, decision: Decision): Promise<void> {
  const { sha, base, draft } = event.details;
  const isReviewed = decision.outcome === "start" && isReviewer(services.live.roles.get(decision.role));
  if (!sha || (draft && !isReviewed)) return;
  const why = BUILT_IN_RULES[decision.rule] ?? `the policy's rule \`${decision.rule}\` starts no review of it`;
  const origin = { thread, eventId: event.id, requester: null };
  await noteHead(tx, services, origin, { sha, base }, isReviewed ? undefined : why);
}
