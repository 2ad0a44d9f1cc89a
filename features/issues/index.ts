import type { Feature } from "../../workers/feature/feature.ts";
import { ciTools } from "./ci.ts";
import { startCiWorkflow } from "./dispatch.ts";
import { tellLogin } from "./logins.ts";
import { createLabelOrMilestone } from "./new-choice.ts";
import { issueTools } from "./reads.ts";
import { searchIssues } from "./search.ts";
import { triageTools } from "./triage.ts";
import { updatePullRequest } from "./update.ts";
import { issueWriteTools } from "./writes.ts";

export { quoteThread } from "./remarks.ts";

/** Searches, reads and changes issues and pull requests, reads and runs CI, and triages new issues. */
export const issues: Feature = {
  roles: "features/issues/roles",
  tellSession: tellLogin,
  tools: [
    searchIssues,
    ...issueTools,
    ...ciTools,
    startCiWorkflow,
    ...issueWriteTools,
    updatePullRequest,
    createLabelOrMilestone,
    ...triageTools,
  ],
};
