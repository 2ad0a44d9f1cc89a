import type { Feature } from "../../workers/feature/feature.ts";
import { noteForMuse } from "./notice.ts";
import { reportTool } from "./reports.ts";
import { museWorker } from "./worker.ts";

export { postReport } from "./reports.ts";

/** Reads conversations that have gone quiet, keeps what matters, and writes digests. */
export const muse: Feature = {
  routerTools: [reportTool],
  workers: [museWorker],
  onEvent: noteForMuse,
};
