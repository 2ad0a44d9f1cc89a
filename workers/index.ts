import { admissionWorker } from "./admission/worker.ts";
import { decisionCommands } from "./commands/decisions.ts";
import { help } from "./commands/help.ts";
import { threadCommands } from "./commands/thread.ts";
import { why } from "./commands/why.ts";
import { deliveryWorker } from "./delivery/worker.ts";
import type { Feature } from "./feature/feature.ts";
import { approvalOutcome } from "./gate/approval.ts";
import { checklistTool } from "./progress/checklist.ts";
import { progressWorker } from "./progress/worker.ts";
import { describeReach } from "./router/reach.ts";
import { routerTools } from "./router/tools.ts";
import { routerWorker } from "./router/worker.ts";
import { effectOutcome } from "./session/outcomes.ts";
import { sessionWorker } from "./session/worker.ts";
import { childOutcome, startChildTool } from "./tools/children.ts";
import { conversationTools, sendFile } from "./tools/conversation.ts";
import { contextTools, openers } from "./tools/open.ts";

/** What the spine has of its own, in the shape of a feature. */
export const spine: Feature = {
  roles: "workers/session/roles",
  // In the order in which an Event meets them.
  workers: [admissionWorker, routerWorker, sessionWorker, progressWorker, deliveryWorker],
  tools: [...contextTools, ...conversationTools, sendFile, startChildTool, checklistTool],
  routerTools,
  tellRouter: describeReach,
  commands: { ...threadCommands, ...decisionCommands, why, help },
  outcomes: { apr: approvalOutcome, eff: effectOutcome, ses: childOutcome },
  openers,
};
