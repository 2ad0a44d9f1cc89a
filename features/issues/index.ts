import type { Feature } from "../../workers/feature/feature.ts";
import { issueTools } from "./reads.ts";
import { triageTools } from "./triage.ts";
import { updatePullRequest } from "./update.ts";
import { issueWriteTools } from "./writes.ts";

/** Reads and changes issues and pull requests, reads CI, and triages new issues. */
export const issues: Feature = {
  roles: "features/issues/roles",
  tools: [...issueTools, ...issueWriteTools, updatePullRequest, ...triageTools],
};
