import { z } from "zod";
import { ApprovalState, type Doubt } from "../../../core/database/generated/client.ts";
import { inertMarkdown } from "../../../core/links/inert.ts";
import { underLinkRule } from "../../../core/links/rule.ts";
import { decideApproval } from "../../../core/rights/decide-approval.ts";
import { answerDoubt } from "../../../features/escalation/doubts.ts";
import { byId } from "../../../workers/feature/input.ts";
import { NEWEST_FIRST, next, pageArgs, pageOf, pageQuery } from "../../../workers/operations/paging.ts";
import { deciderOf } from "./access.ts";
import { approvalSchema, doubtSchema } from "./decisions.ts";
import { type Call, route } from "./route.ts";

/** A model wrote its question, and perhaps its ruling. */
function showDoubt({ services }: Call, doubt: Doubt) {
  const threadIds = async () =>
    (await services.store.db.session.findMany({ where: { id: doubt.sessionId } })).map(({ threadId }) => threadId);
  return underLinkRule(services, { threadIds }, (isAllowed) => ({
    ...doubt,
    question: inertMarkdown(doubt.question, isAllowed),
    ruling: doubt.ruling && inertMarkdown(doubt.ruling, isAllowed),
  }));
}

export const approvalRoutes = [
  route(
    "GET /approvals",
    {
      scope: "chat",
      summary: "List Approvals, newest first: all for an admin, else those that the token may decide",
      query: pageQuery.extend({ state: z.enum(ApprovalState).optional() }),
      returns: z.object({ approvals: z.array(approvalSchema), next }),
    },
    async (call) => {
      const { services, query } = call;
      const { isAdmin, accounts } = await deciderOf(call);
      const where = { state: query.state, decider: isAdmin ? undefined : { in: accounts } };
      const rows = await services.store.db.approval.findMany({ where, orderBy: NEWEST_FIRST, ...pageArgs(query) });
      const { items, next } = pageOf(rows, query);
      return { approvals: items, next };
    },
  ),
  route(
    "POST /approvals/:id/decide",
    {
      scope: "chat",
      summary: "Decide an Approval",
      params: byId,
      body: z.strictObject({ choice: z.enum(["approve", "always", "deny"]).describe("`always` edits the policy.") }),
      returns: approvalSchema,
    },
    async (call) => {
      const by = await deciderOf(call);
      return call.services.store.transaction((tx) => decideApproval(tx, call.params.id, call.body.choice, by));
    },
  ),
  route(
    "GET /doubts",
    {
      scope: "chat",
      summary: "List doubts and rulings, newest first: all for an admin, else those that the token holds",
      query: pageQuery,
      returns: z.object({ doubts: z.array(doubtSchema), next }),
    },
    async (call) => {
      const { services, query } = call;
      const { isAdmin, accounts } = await deciderOf(call);
      const where = isAdmin ? {} : { holder: { in: accounts } };
      const rows = await services.store.db.doubt.findMany({ where, orderBy: NEWEST_FIRST, ...pageArgs(query) });
      const { items, next } = pageOf(rows, query);
      return { doubts: await Promise.all(items.map((doubt) => showDoubt(call, doubt))), next };
    },
  ),
  route(
    "POST /doubts/:id/answer",
    {
      scope: "chat",
      summary: "Rule on a doubt, or pass it on",
      params: byId,
      body: z.strictObject({ ruling: z.string().trim().min(1).max(4000).nullable().describe("Null passes it on.") }),
      returns: doubtSchema,
    },
    async (call) => {
      const { services, params, body } = call;
      const by = await deciderOf(call);
      const doubt = await services.store.transaction(async (tx) => {
        await answerDoubt(tx, params.id, body.ruling ? services.redact(body.ruling) : undefined, by);
        return tx.db.doubt.findUniqueOrThrow({ where: params });
      });
      return showDoubt(call, doubt);
    },
  ),
];
