import { type Approval, moveApproval, whoDecides } from "../../core/approvals/approvals.ts";
import { postCards } from "../../core/approvals/cards.ts";
import { audit } from "../../core/audit/audit.ts";
import { OutsideError } from "../../core/channels/outside-error.ts";
import type { Prisma } from "../../core/database/generated/client.ts";
import type { Tx } from "../../core/database/store.ts";
import type { Button } from "../../core/effects/effect.ts";
import { createId } from "../../core/ids.ts";
import { personOf } from "../../core/people/accounts.ts";
import { directThreads } from "../../core/people/direct.ts";
import { isAdmin, listAdmins } from "../../core/people/trust.ts";
import { codeBlock } from "../../core/text.ts";
import { threadName } from "../../core/threads/threads.ts";
import { fromNow, HOUR_MS, showTime } from "../../core/time.ts";
import type { Call, Verdict } from "../../policies/grants.ts";
import { DeniedError, ToolError, type ToolResult } from "../agent/tool.ts";
import type { SessionContext } from "../tools/context.ts";
import { SESSION_TOOLS } from "../tools/index.ts";
import { outsideTools } from "../tools/outside.ts";
import { runAllowed } from "./once.ts";
import { type Action, weigh } from "./weigh.ts";

const MAX_PER_SESSION = 20;

const denied = (by: string | null) => `${by} denied this, so it was not done. Do not try it another way.`;

/** No wider than the call that it is for: this tool, there, asked for from here, by people of this standing. */
const grantFor = ({ tool, place, from, standing, role, actor }: Call) => ({
  tools: tool,
  place: place[0],
  from: from[0],
  role,
  // A right that was lent stays with the one person.
  actor: standing === "writers" ? undefined : actor[0],
  for: standing,
  do: "allow",
  min_confidence: 0,
});

/** Asking again with more confidence, or through a child, gets round neither a denial nor a wait. */
export async function refuseIfAsked({ services, session }: SessionContext, { hash }: Action): Promise<void> {
  const [same] = await services.store.db.$queryRaw<Pick<Approval, "state" | "decidedBy">[]>`
    SELECT approval.state::text, "decidedBy" FROM "Approval" approval JOIN "Session" ON "Session".id = "sessionId"
    WHERE "threadId" = ${session.threadId} AND "rootId" = ${session.rootId} AND hash = ${hash}
      AND approval.state IN ('denied', 'pending', 'approved')`;
  if (same?.state === "denied") throw new DeniedError(denied(same.decidedBy));
  if (same) throw new DeniedError("This very action is already waiting for its Approval.");
}

export async function requestApproval(
  context: SessionContext,
  action: Action,
  verdict: Verdict & { do: "approve" },
): Promise<ToolResult> {
  const { services, session, thread, origin } = context;
  const { shown, hash, call } = action;
  if ((await services.store.db.approval.count({ where: { sessionId: session.id } })) >= MAX_PER_SESSION)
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
  const { db } = context.services.store;
  const approval = await db.approval.findUniqueOrThrow({ where: { id } });
  const { state, decidedBy } = approval;
  if (state === "denied") return { text: denied(decidedBy) };
  if (state === "pending" && approval.expiresAt > new Date()) return;
  if (state !== "approved") {
    return {
      text: "Nobody approved this in time, so it was not done.",
      commit: (tx) => moveApproval(tx, approval, state, "expired"),
    };
  }

  try {
    return await carryOut(context, approval);
  } catch (error) {
    if (!(error instanceof ToolError || (error instanceof OutsideError && !error.isPassing))) throw error;
    const outcome = error instanceof DeniedError ? "denied" : "failed";
    return {
      text: `Error: ${error.message}`,
      commit: (tx) =>
        moveApproval(tx, approval, "approved", "withdrawn").then(() => record(tx, context, approval, outcome)),
    };
  }
}

function record({ db }: Tx, { origin }: SessionContext, { id, tool, sessionId, args }: Approval, outcome: string) {
  const { role, requester: actor } = origin;
  return audit(db, {
    kind: "tool_call",
    action: tool,
    subject: sessionId,
    outcome: `${outcome} under ${id}`,
    role,
    actor,
    content: { args },
  });
}

async function carryOut(context: SessionContext, approval: Approval): Promise<ToolResult> {
  const { db } = context.services.store;
  const { id, sessionId, args, hash } = approval;
  const tool = [...SESSION_TOOLS, ...(await outsideTools(context))].find(({ name }) => name === approval.tool);
  if (!tool) throw new DeniedError(`${approval.tool} is not to be had here now, so it was not done.`);
  const byRequester = { sessionId, hash, adminsDecide: false };
  const mayWiden = (await db.approval.count({ where: { ...byRequester, state: { in: ["approved", "used"] } } })) > 0;
  const action = await weigh(context, tool, args, mayWiden);
  if (action.hash !== hash) throw new DeniedError("The action is no longer the one that was approved.");
  const { verdict } = action;
  if (verdict.do === "deny") throw new DeniedError(verdict.reason);

  const needsAnother = verdict.do === "approve" && !(await satisfies(context, approval, verdict.deciders));
  const ran = await (needsAnother ? requestApproval(context, action, verdict) : runAllowed(context, tool, args, id));
  const result = typeof ran === "string" ? { text: ran } : ran;
  return {
    ...result,
    async commit(tx) {
      if (!(await moveApproval(tx, approval, "approved", "used")))
        throw new Error(`${id} was used or withdrawn meanwhile`);
      await result.commit?.(tx);
      if (!needsAnother) await record(tx, context, approval, "done");
    },
  };
}

/** Whether its decider is among those whom the gate asks for now. */
async function satisfies(
  { services }: SessionContext,
  { decider, decidedBy }: Approval,
  deciders: string[],
): Promise<boolean> {
  if (!deciders.includes("admins")) return false;
  if (deciders.includes("requester") || decider === null) return true;
  return isAdmin(services, await personOf(services.store.db, decidedBy ?? ""));
}
