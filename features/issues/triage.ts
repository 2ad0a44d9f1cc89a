import { z } from "zod";
import { ToolError } from "../../workers/agent/tool.ts";
import { tool } from "../../workers/feature/session-tool.ts";
import { confidence } from "../../workers/tools/context.ts";
import { choosingLabels, issueWriteTools } from "./writes.ts";

export const triageTools = [
  // Narrower than `label_issue`, so that a grant of it lets a stranger's words reach no other issue.
  tool({
    name: "label_this_issue",
    radius: "write",
    description: "Adds labels, from the repository's own, to this Thread's issue.",
    args: z.object({ add: z.array(z.string().trim().min(1).max(100)).min(1).max(5), confidence }),
    whenExposed: ({ add }, place, context) =>
      choosingLabels({ number: context.thread.number ?? 0, add, remove: [] }, place, context),
    run(args, context) {
      const { number } = context.thread;
      const labelIssue = issueWriteTools.find(({ name }) => name === "label_issue");
      if (!number || !labelIssue) throw new ToolError("This Thread is no issue.");
      return labelIssue.run({ ...args, number, remove: [] }, context);
    },
  }),

  tool({
    name: "end_quietly",
    description: "Ends your work with no report, when you have nothing useful to say.",
    args: z.object({}),
    run(_, { session }) {
      if (session.requester) throw new ToolError("Someone asked for this, so answer them.");
      return { text: "Ended.", next: { do: "end" } };
    },
  }),
];
