import type { Feature } from "../../workers/feature/feature.ts";
import { createRunnerHub } from "./hub.ts";
import { describeQueue } from "./jobs.ts";
import { runnerOperations } from "./operations.ts";
import { checkRunners, healthOfRunners, heldRunners } from "./runners.ts";

export { endJob, type Job, type Move, OPEN, type Workspace } from "./jobs.ts";
export { CONFLICT_MARK } from "./protocol.ts";
export { isOnline, listRunners } from "./runners.ts";
export { siteOf, whyNoRunner } from "./serving.ts";
export type { Ran, Trial } from "./trial-order.ts";
export { discardTrials, queueTrials, resultsOfTrials, sandboxFor } from "./trials.ts";

/** Hands Sessions' commands to the machines that run them. */
export const runners = {
  operations: { runners: runnerOperations },
  health: healthOfRunners,
  holding: heldRunners,
  describeWait: describeQueue,
  serve: createRunnerHub,
  doctor: { sandbox: checkRunners },
} satisfies Feature;
