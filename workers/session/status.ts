import type { Tx } from "../../core/database/store.ts";
import { setStatus } from "../../core/effects/effects.ts";
import { counted } from "../../core/text.ts";
import { spent } from "../agent/moves.ts";
import { kindOf } from "../feature/kind.ts";
import type { SessionContext } from "../feature/session-tool.ts";

/** A child, or work that nobody asked for, shows no status. */
export async function showStatus(tx: Tx, context: SessionContext, text: string, options = { final: true }) {
  const { services, origin, session } = context;
  if (origin.requester && !session.parentId && kindOf(services, session).status !== false)
    await setStatus(tx, origin, text, options);
}

export function showProgress(tx: Tx, context: SessionContext, toolName?: string): Promise<void> {
  const { steps } = spent(context.journal.run);
  const doing = toolName && context.role.tools.includes(toolName) ? `, the last being \`${toolName}\`` : "";
  const progress = steps > 0 ? ` ${counted(steps, "step")} so far${doing}.` : "";
  return showStatus(tx, context, `Working on this.${progress}`, { final: false });
}
