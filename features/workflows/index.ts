import { CONDUCTOR } from "../../policies/workflow.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { prepareAttempt } from "./ahead.ts";
import { leaveUnfinished } from "./change.ts";
import { checklistOfRun } from "./checklist.ts";
import { workflowCommands } from "./commands.ts";
import { conductRun } from "./conduct.ts";
import { inAttempt } from "./context.ts";
import { workflowOperations } from "./operations.ts";
import { workflowTools } from "./tools.ts";

export { canRunIn, prepareRun, type Starter, workflowFor } from "./start.ts";
export { listWorkflows } from "./workflows.ts";

/** Work in stages with gates between them, and fixes that are tried before anyone asks. */
export const workflows = {
  roles: "features/workflows/roles",
  tools: workflowTools,
  commands: workflowCommands,
  kinds: {
    run: {
      takes: ({ name }) => name === CONDUCTOR,
      conduct: conductRun,
      checklist: checklistOfRun,
      leaveWork: leaveUnfinished,
    },
  },
  refuseRole: ({ name, tools }) =>
    name === CONDUCTOR || tools.includes("give_verdict") ? `Only a workflow starts the Role "${name}".` : undefined,
  beforeReceipt: prepareAttempt,
  adjust: inAttempt,
  operations: { workflows: workflowOperations },
  cli: { "Decide what it may do:": { "workflow ahead": () => import("./cli.ts") } },
} satisfies Feature;
