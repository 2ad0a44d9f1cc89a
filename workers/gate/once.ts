import { moveApproval } from "../../core/approvals/approvals.ts";
import { auditCall } from "../../core/audit/audit.ts";
import type { Tx } from "../../core/database/store.ts";
import { BEGAN, pin } from "../../core/journals/pins.ts";
import { markRunning } from "../../core/sessions/sessions.ts";
import { awaitedIn, nextMove, openCalls } from "../agent/moves.ts";
import { notes } from "../agent/notes.ts";
import type { ToolResult } from "../agent/tool.ts";
import type { SessionContext } from "../feature/session-tool.ts";
import type { GatedTool } from "../tools/outside.ts";
import { parseAwaited } from "./request.ts";

type Began = { tool: string; approvalId?: string };

/** Runs a call that the gate has allowed. One that acts at once is journalled as begun first. */
export async function runAllowed(
  context: SessionContext,
  tool: GatedTool,
  args: unknown,
  approvalId?: string,
): Promise<ToolResult | string> {
  const { services, journal } = context;
  if (!tool.actsAtOnce) return tool.run(args, context);
  if (services.live.policy.shadow) return notes.shadow;
  journal.add(pin(BEGAN, { tool: tool.name, approvalId } satisfies Began));
  await journal.commit(({ db }) => auditCall(db, context, tool.name, "began", { args }));
  return tool.run(args, context);
}

/** Call it with the outcome of each of an Approval's actions. The last uses it up. */
export async function useUp(tx: Tx, { journal }: SessionContext, id: string): Promise<void> {
  const approval = await tx.db.approval.findUniqueOrThrow({ where: { id } });
  const isLast = !awaitedIn(journal.run).some((open) => parseAwaited(open.id).id === id);
  const isGood = isLast ? await moveApproval(tx, approval, "approved", "used") : approval.state === "approved";
  if (!isGood) throw new Error(`${id} was used or withdrawn meanwhile`);
}

/** A journal that ends with a call's beginning was cut off in it. That call is reported as unknown, and never made again. */
export async function reportCutOff(context: SessionContext): Promise<void> {
  const { journal, role } = context;
  const last = journal.steps.at(-1);
  if (last?.kind !== "pin" || last.name !== BEGAN) return;
  const { tool, approvalId } = last.value as Began;
  const text = `Heddle was interrupted while ${tool} ran, so it may or may not have been done. Do not try it again: check with a tool that reads, or tell the asker.`;
  const move = nextMove(journal.run, role.limits);
  const [approved] = [...openCalls(journal.run)].find(([, { id }]) => id === approvalId) ?? [];
  if (approved) journal.add({ kind: "outcome", callId: approved, text, isUnknown: true });
  else if (move.do === "call")
    journal.add({ kind: "result", callId: move.call.id, text, fault: "tool", durationMs: 0 });
  await journal.commit(async (tx) => {
    if (approvalId) await useUp(tx, context, parseAwaited(approvalId).id);
    await markRunning(tx, journal.id);
    await auditCall(tx.db, context, tool, "unknown");
  });
}
