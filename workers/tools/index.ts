import { submitReview } from "../review/submit.ts";
import { startChildTool } from "./children.ts";
import { codeTools } from "./code.ts";
import type { SessionTool } from "./context.ts";
import { conversationTools } from "./conversation.ts";
import { escalate } from "./doubts.ts";
import { issueWriteTools } from "./issue-writes.ts";
import { issueTools } from "./issues.ts";

export const SESSION_TOOLS: SessionTool[] = [
  ...codeTools,
  ...issueTools,
  ...issueWriteTools,
  ...conversationTools,
  escalate,
  startChildTool,
  submitReview,
];
