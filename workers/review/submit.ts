import { z } from "zod";
import { say } from "../../core/effects/effects.ts";
import { ToolError } from "../agent/tool.ts";
import { tool } from "../tools/context.ts";
import { findingSchema } from "./finding.ts";
import { toReview } from "./publish.ts";
import { scopeOf } from "./scope.ts";

export const submitReview = tool({
  name: "submit_review",
  radius: "reply",
  description: "Posts your review and ends your work.",
  args: z.object({
    summary: z
      .string()
      .min(1)
      .describe("Two or three sentences: what the change does, and its main risk. Do not repeat the findings."),
    findings: z.array(findingSchema),
  }),
  run({ summary, findings }, { journal, origin, session }) {
    const scope = scopeOf(journal);
    if (!scope) throw new ToolError("This Session has no pull request to review.");
    return {
      text: "Posted.",
      next: { do: "end" },
      async commit(tx) {
        await say(tx, origin, toReview(scope, summary, findings));
        await tx.db.session.update({ where: { id: session.id }, data: { result: summary } });
      },
    };
  },
});
