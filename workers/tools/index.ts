import type { Tool } from "../agent/tool.ts";
import { submitReview } from "../review/submit.ts";
import { codeTools } from "./code.ts";
import type { SessionContext } from "./context.ts";
import { conversationTools } from "./conversation.ts";
import { issueTools } from "./issues.ts";

/** Work for a stranger, or for nobody, only reads and reports. */
export function toolsOf({ role, session }: SessionContext): Tool<SessionContext>[] {
  const converses = session.requester !== null && session.trust !== "stranger";
  const tools = [...codeTools, ...issueTools, submitReview, ...(converses ? conversationTools : [])];
  return tools.filter(({ name }) => role.tools.includes(name));
}
