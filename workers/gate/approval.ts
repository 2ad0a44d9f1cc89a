import { moveApproval, whoDecides } from "../../core/approvals/approvals.ts";
import { postCards } from "../../core/approvals/cards.ts";
import { audit } from "../../core/audit/audit.ts";
import type { Prisma } from "../../core/database/generated/client.ts";
import type { Button } from "../../core/effects/effect.ts";
import { createId } from "../../core/ids.ts";
import { directThreads } from "../../core/people/direct.ts";
import { listAdmins } from "../../core/people/trust.ts";
import { codeBlock } from "../../core/text.ts";
import { threadName } from "../../core/threads/threads.ts";
import { fromNow, HOUR_MS, showTime } from "../../core/time.ts";
import type { Call, Verdict } from "../../policies/grants.ts";
import { DeniedError, type ToolResult } from "../agent/tool.ts";
import type { SessionContext } from "../tools/context.ts";
import { SESSION_TOOLS } from "../tools/index.ts";
import { type Action, weigh } from "./weigh.ts";

const MAX_PER_SESSION = 20;

const denied = (by: string | null) => `${by} denied this, so it was not done. Do not try it another way.`;

/** No wider than the call that it is for: this tool, there, asked for from here, by people of this standing. */
const grantFor = ({ tool, place, from, standing, role }: Call) => ({
  tools: tool,
  place: place[0],
  from: from[0],
  role,
  for: standing,
  do: "allow",
  min_confidence: 0,
});

export async function requestApproval(
  context: SessionContext,
  action: Action,
  verdict: Verdict & { do: "approve" },
): Promise<ToolResult> {
  const { services, session, thread, origin } = context;
  const { shown, hash, call } = action;
  const earlier = await services.store.db.approval.findMany({ where: { sessionId: session.id } });
  const same = earlier.find((each) => each.hash === hash && (each.state === "denied" || each.state === "pending"));
  if (same)
    throw new DeniedError(
      same.state === "denied" ? denied(same.decidedBy) : "This very action is already waiting for its Approval.",
    );
  if (earlier.length >= MAX_PER_SESSION)
    throw new DeniedError("You have asked for too many Approvals. Report what is left to do.");

  const id = createId("approval");
  const decider = verdict.deciders.includes("requester") ? session.requester : null;
  const approval = {
    id,
    sessionId: session.id,
    tool: call.tool,
    args: action.args as Prisma.InputJsonObject,
    shown,
    hash,
    reason: verdict.reason,
    decider,
    adminsDecide: verdict.deciders.includes("admins"),
    grant: verdict.waivable ? grantFor(call) : undefined,
    expiresAt: fromNow(services.live.policy.approvals.expire_hours * HOUR_MS),
  };
  const buttons: Button[] = [
    { label: "Approve", command: `approve ${id}`, style: "primary" },
    { label: "Deny", command: `deny ${id}`, style: "danger" },
    ...(verdict.waivable ? [{ label: "Always allow here (admins)", command: `always ${id}` }] : []),
  ];
  const card = {
    id,
    heading: `**May I do this?** It is for my work in ${threadName(thread)}, and needs an Approval because ${verdict.reason}.`,
    body: codeBlock(shown),
    footer: `It is for ${whoDecides(approval)} to decide, until ${showTime(approval.expiresAt)}.`,
    buttons,
  };
  // The requester has it in front of them on this Channel already.
  const direct = await directThreads(services, decider ? [decider] : await listAdmins(services));
  const threads = [thread, ...direct.filter(({ place }) => !decider || place.channel !== thread.place.channel)];
  return {
    text: "It needs an Approval, which has been asked for. You will be told the outcome.",
    awaits: { id, until: approval.expiresAt.toISOString() },
    async commit(tx) {
      await tx.db.approval.createMany({ data: approval });
      await postCards(tx, origin, threads, card);
    },
  };
}

/** Code carries out an approved action, from the stored arguments: the model gets no second go at them. */
export async function approvalOutcome(context: SessionContext, id: string): Promise<ToolResult | undefined> {
  const approval = await context.services.store.db.approval.findUniqueOrThrow({ where: { id } });
  const { state, args, decidedBy } = approval;
  if (state === "denied") return { text: denied(decidedBy) };
  if (state === "pending" && approval.expiresAt > new Date()) return;
  if (state !== "approved") {
    return {
      text: "Nobody approved this in time, so it was not done.",
      commit: (tx) => moveApproval(tx, approval, state, "expired"),
    };
  }

  const tool = SESSION_TOOLS.find(({ name }) => name === approval.tool);
  const action = tool && (await weigh(context, tool, args));
  if (!tool || action?.hash !== approval.hash)
    throw new DeniedError("The action is no longer the one that was approved.");
  if (action.verdict.do === "deny") throw new DeniedError(action.verdict.reason);
  const ran = await tool.run(args, context);
  const result = typeof ran === "string" ? { text: ran } : ran;
  return {
    ...result,
    async commit(tx) {
      if (!(await moveApproval(tx, approval, "approved", "used")))
        throw new Error(`${id} was used or withdrawn meanwhile`);
      await result.commit?.(tx);
      const { role, requester: actor } = context.origin;
      await audit(tx.db, {
        kind: "tool_call",
        action: tool.name,
        subject: context.session.id,
        outcome: `done under ${id}`,
        role,
        actor,
        content: { args },
      });
    },
  };
}
