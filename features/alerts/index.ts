import type { Feature } from "../../workers/feature/feature.ts";
import { alertWorker } from "./worker.ts";

/** Tells admins of faults. */
export const alerts: Feature = {
  workers: [alertWorker],
};
