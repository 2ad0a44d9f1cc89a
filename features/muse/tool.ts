import { z } from "zod";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import type { RouterTool } from "../../workers/feature/router-tool.ts";
import { postReport } from "./reports.ts";

const reportArgs = z.object({ kind: z.enum(["digest", "weekly_report", "suggestions"]) });

export const reportTool: RouterTool<z.infer<typeof reportArgs>> = {
  name: "post_report",
  isUsable: ({ authority }) => hasTrustedRequester(authority),
  description: "Posts here a digest of the day, a weekly report or suggestions. Ends your turn.",
  args: reportArgs,
  run: ({ kind }, { thread, origin: { eventId, requester } }) => ({
    text: "It is being written.",
    next: { do: "end" },
    commit: (tx) => postReport(tx, { kind, threadId: thread.id, eventId, requester: requester ?? "", isAwaited: true }),
  }),
};
