import type { Feature } from "../../workers/feature/feature.ts";
import { discardTrials } from "../runners/index.ts";
import { reviewCommands } from "./commands.ts";
import { description } from "./describe.ts";
import { noteForReview } from "./events.ts";
import { reviewPull, reviewPullTool } from "./from-chat.ts";
import { noteStopped } from "./heads.ts";
import { refuseRole, reviewPart, wholeReview } from "./kinds.ts";
import { findingOperations } from "./operations.ts";
import { override } from "./override.ts";
import { submitTools } from "./submit.ts";
import { trialOutcome, tryOnRunner } from "./trials/on-runners.ts";

export { sourcesAt } from "./change.ts";
export { findingsOf, type StoredFinding } from "./findings/findings.ts";
export { guidanceFor } from "./guidance.ts";
export { noteHead } from "./heads.ts";
export { startReview } from "./start.ts";

/** Reviews and describes pull requests. */
export const review = {
  roles: "features/review/roles",
  tools: [...submitTools, tryOnRunner],
  outcomes: { try: trialOutcome },
  routerTools: [reviewPullTool],
  // In a chat, a bare "review" is the first of these.
  commands: { "review pull": reviewPull, ...reviewCommands, override },
  kinds: { review: wholeReview, review_part: reviewPart, description },
  refuseRole,
  // A later review forgets one that was never delivered, and makes its findings again.
  async refuseRetry(db, { content, journalId }) {
    if (content.kind === "review" && (await db.review.count({ where: { id: journalId ?? "" } })) === 0)
      return "A later review has taken its place.";
  },
  onEvent: noteForReview,
  async onSessionEnd(tx, session, services) {
    if (session.kind === "review" || session.kind === "review_part") await discardTrials(tx.db, session);
    await noteStopped(tx, session, services);
  },
  operations: { findings: findingOperations },
  cli: {
    "Work with Heddle:": { review: () => import("./cli/review.ts") },
    "See what it did:": { findings: () => import("./cli/findings.ts") },
  },
} satisfies Feature;
