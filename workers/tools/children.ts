import { z } from "zod";
import { createId } from "../../core/ids.ts";
import { startSession } from "../../core/sessions/start.ts";
import { openCalls } from "../agent/moves.ts";
import { DeniedError, ToolError, type ToolResult } from "../agent/tool.ts";
import { kindFor } from "../feature/kind.ts";
import { type SessionContext, tool } from "../feature/session-tool.ts";

const MAX_AT_ONCE = 8;

/** Grandchildren start no children of their own. */
export const mayHaveChildren = ({ session, role }: SessionContext): boolean =>
  role.mayCall.length > 0 && (session.parentId === null || session.parentId === session.rootId);

export const startChildTool = tool({
  name: "start_child",
  description:
    "Hands a part of your work to another Session, whose report is the result. Several calls in one answer run side by side.",
  args: z.object({
    role: z.string(),
    brief: z.string().min(1).describe("All that it needs: it sees the Thread, and none of your work."),
  }),
  run({ role: name, brief }, context): ToolResult {
    const { services, session, journal } = context;
    const role = services.live.roles.get(name);
    if (!role || !context.role.mayCall.includes(name))
      throw new DeniedError(`You may start only: ${context.role.mayCall.join(", ")}.`);
    if (openCalls(journal.run).size >= MAX_AT_ONCE) throw new ToolError(`No more than ${MAX_AT_ONCE} can run at once.`);
    const id = createId("session");
    const child = { childOf: session.id, ...kindFor(services, role), id, role, brief };
    return { text: "It is at work.", awaits: { id }, commit: (tx) => startSession(tx, child) };
  },
});

export async function childOutcome({ services, journal }: SessionContext, id: string): Promise<ToolResult | undefined> {
  const { state, result, exposure } = await services.store.db.session.findUniqueOrThrow({ where: { id } });
  journal.expose(exposure);
  if (state === "done") return { text: result ?? "It ended with no report." };
  if (state === "failed" || state === "stopped") return { text: `It did not finish: ${result}` };
}
