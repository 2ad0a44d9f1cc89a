import type { Feature } from "../../workers/feature/feature.ts";
import { startPruning } from "./prune.ts";

/** Deletes what is older than the policy keeps. */
export const retention: Feature = {
  start: startPruning,
};
