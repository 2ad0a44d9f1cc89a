import type { Feature } from "../../workers/feature/feature.ts";
import { alertOperations } from "./operations.ts";
import { alertWorker } from "./worker.ts";

/** Tells admins of faults. */
export const alerts = {
  workers: [alertWorker],
  operations: { alerts: alertOperations },
  cli: { "See what it did:": { alerts: () => import("./cli.ts") } },
} satisfies Feature;
