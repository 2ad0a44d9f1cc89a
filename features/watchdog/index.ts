import type { Feature } from "../../workers/feature/feature.ts";
import { holdSession, holdTurn } from "./holds.ts";
import { readNudge } from "./nudge.ts";
import { bulletinOperations } from "./operations.ts";
import { watchdogWorker } from "./worker.ts";

/** Watches the work from inside and outside, holds it through an outage, and writes the Bulletin. */
export const watchdog = {
  workers: [watchdogWorker],
  catchUp: readNudge,
  holdTurn,
  holdSession,
  operations: { bulletins: bulletinOperations },
} satisfies Feature;
