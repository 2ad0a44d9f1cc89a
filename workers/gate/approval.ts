import {
  type Approval,
  type ApprovedAction,
  actionsOf,
  covering,
  DENIED,
  moveApproval,
} from "../../core/approvals/approvals.ts";
import { auditCall } from "../../core/audit/audit.ts";
import type { Tx } from "../../core/database/store.ts";
import { FOOTNOTE, pin } from "../../core/journals/pins.ts";
import { personOf } from "../../core/people/accounts.ts";
import { isAdmin } from "../../core/rights/trust.ts";
import { asResult, DeniedError, isForModel, type ToolResult } from "../agent/tool.ts";
import type { SessionContext } from "../feature/session-tool.ts";
import { allTools } from "../tools/outside.ts";
import { runAllowed, useUp } from "./once.ts";
import { parseAwaited, putToDeciders, requestApproval } from "./request.ts";
import { actionOf } from "./weigh.ts";

/** Code carries out an approved action, from the stored arguments: the model gets no second go at them. */
export async function approvalOutcome(context: SessionContext, awaited: string): Promise<ToolResult | undefined> {
  const { id, index } = parseAwaited(awaited);
  const approval = await context.services.store.db.approval.findUnique({ where: { id } });
  if (!approval) {
    await putToDeciders(context, id);
    return;
  }
  const { state } = approval;
  if (state === "denied") return { text: DENIED };
  if (state === "withdrawn") return { text: "What was asked has changed, so this was withdrawn and not done." };
  if (state === "pending" && approval.expiresAt > new Date()) return;
  const action = actionsOf(approval)[index];
  if (state !== "approved" || !action) {
    context.journal.add(
      pin(FOOTNOTE, "Nobody approved my request in time, so I let it go. Ask again if you still want it."),
    );
    return {
      text: "Nobody approved this in time, so it was not done.",
      commit: async (tx) => state === "pending" && moveApproval(tx, approval, state, "expired"),
    };
  }

  const record = ({ db }: Tx, outcome: string) =>
    auditCall(db, context, action.tool, `${outcome} under ${id}`, { args: action.args });
  try {
    const { result, needsAnother } = await carryOut(context, approval, action, awaited);
    return {
      ...result,
      async commit(tx) {
        await useUp(tx, context, id);
        await result.commit?.(tx);
        if (!needsAnother) await record(tx, "done");
      },
    };
  } catch (error) {
    if (!isForModel(error)) throw error;
    return {
      text: `Error: ${error.message}`,
      async commit(tx) {
        if (actionsOf(approval).length > 1) await useUp(tx, context, id);
        else await moveApproval(tx, approval, "approved", "withdrawn");
        await record(tx, error instanceof DeniedError ? "denied" : "failed");
      },
    };
  }
}

async function carryOut(context: SessionContext, approval: Approval, approved: ApprovedAction, awaited: string) {
  const { tool: name, args, hash } = approved;
  const { db } = context.services.store;
  const tool = (await allTools(context)).find((each) => each.name === name);
  if (!tool) throw new DeniedError(`${name} is not to be had here now, so it was not done.`);
  const byRequester = { sessionId: approval.sessionId, adminsDecide: false, ...covering(hash) };
  const mayWiden = (await db.approval.count({ where: { ...byRequester, state: { in: ["approved", "used"] } } })) > 0;
  const action = await actionOf(context, tool, args, mayWiden);
  if (action.hash !== hash) throw new DeniedError("The action is no longer the one that was approved.");
  const { verdict } = action;

  const needsAnother = verdict.do === "approve" && !(await satisfies(context, approval, verdict.deciders));
  const ran = await (needsAnother
    ? requestApproval(context, action, verdict)
    : runAllowed(context, tool, args, awaited));
  return { result: asResult(ran), needsAnother };
}

/** Whether its decider is among those whom the gate asks for now. */
async function satisfies({ services }: SessionContext, { decider, decidedBy }: Approval, deciders: string[]) {
  if (!deciders.includes("admins")) return false;
  if (deciders.includes("requester") || decider === null) return true;
  return isAdmin(services, await personOf(services.store.db, decidedBy ?? ""));
}
