import { payerOf } from "../../core/budgets/budgets.ts";
import { askedOf } from "../../core/events/inbox.ts";
import { personOf } from "../../core/people/accounts.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { matchesName } from "../../policies/patterns.ts";
import { openCalls } from "../agent/moves.ts";
import { DeniedError, type Tool, ToolError, type ToolResult } from "../agent/tool.ts";
import type { SessionContext, SessionTool } from "../feature/session-tool.ts";
import { mayHaveChildren } from "../tools/children.ts";
import { allTools } from "../tools/outside.ts";
import { shortenResult } from "./artifacts.ts";
import { wasAskedFor } from "./asked.ts";
import { runAllowed } from "./once.ts";
import { refuseIfAsked, requestApproval } from "./request.ts";
import { actionOf, judgeOffer } from "./weigh.ts";

/** The tools that a Session is offered. Each call of each passes the gate. */
export async function toolsOf(context: SessionContext): Promise<Tool<SessionContext>[]> {
  const { services, session } = context;
  const stranger = hasTrustedRequester(session) ? null : session.requester;
  const names = stranger ? (await personOf(services.store.db, stranger)).names : [];
  const all = await allTools(context);
  const isListed = await Promise.all(
    all.map(async (tool) => tool.isLent?.(context) ?? matchesName(context.role.tools, [tool.name])),
  );
  return all
    .filter((tool, index) => isListed[index] && (tool.isUsable?.(context) ?? true) && isOffered(context, tool, names))
    .map((tool) => ({
      ...tool,
      // A write waits out an outage once it is an Effect, and so it does on its way there.
      outlastsOutage: tool.radius === "write",
      description:
        tool.name === "start_child"
          ? `${tool.description} Roles: ${context.role.mayCall.join(", ")}.`
          : tool.description,
      run: async (args: unknown) => shortenResult(context, tool.name, await passGate(context, tool, args)),
    }));
}

function isOffered(context: SessionContext, { name, radius = "read", needsAsker }: SessionTool, actor: string[]) {
  const { services, session, thread, role } = context;
  const hasAsker = hasTrustedRequester(session);
  if (needsAsker && (!hasAsker || session.parentId)) return false;
  if (name === "start_child") return mayHaveChildren(context);
  // Someone who is refused is told the fix. Where there is nobody to tell, a tool that would be refused is only a temptation.
  if (hasAsker) return true;
  const rights = session.requester ? "strangers" : "unasked";
  return judgeOffer(services, thread.place, { tool: name, radius, role: role.name, rights, actor }).do !== "deny";
}

async function passGate(context: SessionContext, tool: SessionTool, args: unknown): Promise<ToolResult | string> {
  if ((tool.radius === "write" || tool.radius === "irreversible") && hasJustBegunToWait(context))
    throw new ToolError("Not done: you are waiting. Call this once the wait is over.");
  const action = await actionOf(context, tool, args);
  const { verdict, call, choice } = action;
  if (verdict.do === "approve" && context.isPrivate)
    throw new DeniedError("This needs an Approval, and you may ask nobody.");
  if (verdict.do === "approve" || call.radius !== "read") await refuseIfAsked(context, action);
  const isAllowed = verdict.do !== "approve" || (verdict.unlessAsked && choice && (await isAskedFor(context, choice)));
  return isAllowed ? runAllowed(context, tool, args) : requestApproval(context, action, verdict);
}

/** By the messages that the work has had from its requester and steerers, since it was last begun. */
async function isAskedFor(context: SessionContext, choice: string): Promise<boolean> {
  const { services, session } = context;
  const { db } = services.store;
  const { requester, steerers, eventId } = await db.session.findUniqueOrThrow({ where: { id: session.rootId } });
  const people = await Promise.all([requester ?? "", ...steerers].map((actor) => personOf(db, actor)));
  const accounts = people.flatMap((person) => person.accounts);
  const told = await askedOf(db, session.rootId);
  const since = told.slice(told.findIndex(({ id }) => id === eventId)).filter(({ actor }) => accounts.includes(actor));
  return wasAskedFor({ ...context, payer: payerOf(session, people[0]?.id) }, since, choice);
}

/** The calls of one answer all run at once, also those that were meant for after the wait. */
function hasJustBegunToWait({ journal: { run } }: SessionContext): boolean {
  const round = run.slice(run.findLastIndex(({ kind }) => kind === "answer"));
  const [begun] = round.flatMap((step) => (step.kind === "result" && step.awaits?.everyMs ? step.callId : []));
  return begun !== undefined && openCalls(run).has(begun);
}
