import { pin } from "../../core/journals/pins.ts";
import type { Thread } from "../../core/threads/threads.ts";
import type { Role } from "../../policies/role.ts";
import type { Trust } from "../../policies/trust.ts";
import { describeVoice } from "../../workers/agent/quote.ts";
import type { Kind } from "../../workers/feature/kind.ts";
import { openSession, systemPrompt } from "../../workers/session/prompt.ts";
import { pinScope, scopeOf } from "../../workers/tools/reading.ts";
import { conductReview } from "./conduct.ts";
import { DESCRIBER } from "./describe.ts";
import { noteEnded, noteUnread } from "./heads.ts";
import { assignmentOf } from "./in-sessions.ts";
import { isReviewer, REVIEW_BRIEF, startReview } from "./start.ts";
import { publishFailure } from "./status.ts";
import { outcomeOf } from "./submit.ts";

/** It plans, waits for its parts, and publishes what they found. */
export const wholeReview: Kind = {
  takes: isReviewer,
  brief: REVIEW_BRIEF,
  start: startReview,
  conduct: conductReview,
  status: "I am reviewing this.",
  async ended(tx, context, report) {
    if (context.session.parentId) return;
    if (report.do === "fail") await publishFailure(tx, context, report.reason);
    const why = report.do === "fail" ? report.reason : "the review ended before it was read";
    await noteEnded(tx, context.services, context.origin, why);
  },
  noun: "review",
  isFinal: true,
};

/** It reads some of the files, or checks the findings. */
export const reviewPart: Kind = {
  async open(context) {
    const { services, thread, role, journal } = context;
    const assignment = assignmentOf(context);
    if (!assignment || scopeOf(journal)) return;
    journal.add(pinScope(assignment));
    // A review brings its own account of the Thread, which leaves out what the change's author has argued.
    if (isReviewer(role)) return openSession(context, assignment.text);
    // A verifier sees its findings and the code, and nothing of the Thread that could talk it round.
    const system = systemPrompt({ role: role.prompt, voice: describeVoice(services, thread) });
    journal.add({ kind: "system", text: system }, { kind: "input", text: assignment.text });
  },
  needsWholeTask: true,
  held: (tx, { services, origin }, reason) =>
    noteUnread(tx, services, origin, `${reason}. I will go on once that clears`),
  end({ journal }, report) {
    journal.add(pin("outcome", outcomeOf(journal.run, report)));
    return report;
  },
};

export function refuseRole(role: Role, { kind }: Thread, trust?: Trust): string | undefined {
  const notHere = `The Role "${role.name}" works only in a pull request's own Thread.`;
  if (role.name === DESCRIBER) return kind === "pull" ? undefined : notHere;
  if (!isReviewer(role))
    return role.tools.includes("submit_verdicts") ? `Only a review starts the Role "${role.name}".` : undefined;
  if (trust === "stranger") return "Only a maintainer can ask for a review.";
  return kind === "pull" || kind === "review_thread" ? undefined : notHere;
}
