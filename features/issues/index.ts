import type { Feature } from "../../workers/feature/feature.ts";
import { ciTools } from "./ci.ts";
import { issueTools } from "./reads.ts";
import { triageTools } from "./triage.ts";
import { updatePullRequest } from "./update.ts";
import { issueWriteTools } from "./writes.ts";

export { quoteThread } from "./remarks.ts";

/** Reads and changes issues and pull requests, reads and reruns CI, and triages new issues. */
export const issues: Feature = {
  roles: "features/issues/roles",
  tools: [...issueTools, ...ciTools, ...issueWriteTools, updatePullRequest, ...triageTools],
};
