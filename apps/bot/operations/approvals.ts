import { z } from "zod";
import { type Approval, actionsOf, mayDecide } from "../../../core/approvals/approvals.ts";
import type { Db } from "../../../core/database/client.ts";
import { ApprovalState } from "../../../core/database/generated/enums.ts";
import { decideApproval } from "../../../core/rights/decide-approval.ts";
import { reaches } from "../../../core/rights/levels.ts";
import { type Caller, inAudiences } from "../../../workers/feature/caller.ts";
import { byId } from "../../../workers/feature/input.ts";
import { action, query, type StoreCall } from "../../../workers/feature/operation.ts";
import { readApprovalResults } from "../../../workers/gate/results.ts";
import { labelAccounts, labelThreads } from "../../../workers/operations/labels.ts";
import { NEWEST_FIRST, next, pageArgs, pageOf, pageQuery } from "../../../workers/operations/paging.ts";
import { pick, resultSchema } from "../../../workers/operations/reading.ts";

const PAGE = { limit: 25 };
const VIEWER_BATCH = 500;

const DONE = { approve: "Approved.", always: "Approved, and the policy now allows the like there.", deny: "Denied." };

const approvalSchema = z.object({
  id: z.string(),
  sessionId: z.string(),
  tool: z.string().describe("Of its first action."),
  shown: z.string().describe("Each action that it covers, exactly."),
  reason: z.string(),
  decider: z.string().nullable().describe("The requester, where they may decide."),
  adminsDecide: z.boolean(),
  state: z.enum(ApprovalState),
  decidedBy: z.string().nullable(),
  expiresAt: z.date(),
  createdAt: z.date(),
});

type Asked = { id: string; sessionId: string };

/** Approvals and doubts have the Audience of their Session. */
async function onlyVisible<Row extends Asked>(db: Db, caller: Caller, rows: Row[]): Promise<Row[]> {
  if (!caller.reach) return rows;
  const where = { id: { in: rows.map(({ sessionId }) => sessionId) }, ...inAudiences(caller) };
  const visible = new Set((await db.session.findMany({ where, select: { id: true } })).map(({ id }) => id));
  return rows.filter(({ sessionId }) => visible.has(sessionId));
}

/** Reads on until the page is full of rows that the caller may see. */
async function visiblePage<Row extends Asked>(
  db: Db,
  caller: Caller,
  before: string | undefined,
  read: (paged: ReturnType<typeof pageArgs>) => Promise<Row[]>,
) {
  const rows: Row[] = [];
  const batch = { limit: caller.reach ? VIEWER_BATCH : PAGE.limit + 1, before };
  do {
    const { items, next } = pageOf(await read(pageArgs(batch)), batch);
    rows.push(...(await onlyVisible(db, caller, items)));
    batch.before = next ?? undefined;
  } while (batch.before && rows.length <= PAGE.limit);
  return pageOf(rows, PAGE);
}

async function describeSessions(db: Db, rows: { sessionId: string }[]) {
  const sessions = await db.session.findMany({
    where: { id: { in: rows.map(({ sessionId }) => sessionId) } },
    select: { id: true, role: true, threadId: true },
  });
  const thread = await labelThreads(db, sessions);
  return new Map(sessions.map(({ id, role, threadId }) => [id, { id, role, thread: thread(threadId) }]));
}

/** What a service said is for operators. */
async function resultsFor({ services, caller }: StoreCall, rows: Approval[]) {
  const resultOf = await readApprovalResults(services.store.db, rows);
  return (approval: Approval) => ({ ...resultOf(approval), ...(caller.reach && { why: undefined }) });
}

export const approvals = {
  list: query(
    {
      needs: "viewer",
      input: z.object({
        show: z.enum(["decided", "rulings"]).optional(),
        id: z.string().optional(),
        before: z.string().optional(),
      }),
    },
    async (call, { show, id, before }) => {
      const { caller } = call;
      const { store, redact } = call.services;
      const { db } = store;
      const now = new Date();
      const waiting = { state: "pending", expiresAt: { gt: now } } as const;
      const asked = id ? { id } : show === "decided" ? { NOT: waiting } : waiting;
      const doubted = id ? { id } : show === "rulings" ? { ruling: { not: null } } : { holder: { not: null } };
      const found = await visiblePage(db, caller, before, async (paged) =>
        show === "rulings" ? [] : db.approval.findMany({ where: asked, orderBy: NEWEST_FIRST, ...paged }),
      );
      const ruled = await visiblePage(db, caller, before, async (paged) =>
        show === "rulings" ? db.doubt.findMany({ where: doubted, orderBy: NEWEST_FIRST, ...paged }) : [],
      );
      // Open doubts are few, and all stand on the first page.
      const open = show || before ? [] : await db.doubt.findMany({ where: doubted, orderBy: NEWEST_FIRST });
      const doubts = [...(await onlyVisible(db, caller, open)), ...ruled.items];

      const [resultOf, sessions, label] = await Promise.all([
        resultsFor(call, found.items),
        describeSessions(db, [...found.items, ...doubts]),
        labelAccounts(db, [
          ...found.items.flatMap(({ decider, decidedBy }) => [decider, decidedBy]),
          ...doubts.flatMap(({ holder, ruledBy }) => [holder, ruledBy]),
        ]),
      ]);
      const mayAct = reaches(caller.level, "operator");
      return {
        show,
        id,
        next: found.next ?? ruled.next,
        approvals: found.items.map((approval) => {
          const { decider, decidedBy, expiresAt } = approval;
          const state = approval.state === "pending" && expiresAt <= now ? "expired" : approval.state;
          const choices = (["approve", "always", "deny"] as const).filter(
            (choice) =>
              mayAct &&
              state === "pending" &&
              mayDecide(approval, caller, choice) &&
              (choice !== "always" || (caller.isAdmin && approval.grant !== null)),
          );
          const deciders = [decider && label(decider), approval.adminsDecide && "an admin"]
            .filter(Boolean)
            .join(" or ");
          return {
            ...pick(approval, "id", "shown", "reason", "expiresAt", "createdAt"),
            tools: [...new Set(actionsOf(approval).map(({ tool }) => tool))],
            state,
            result: resultOf(approval),
            choices,
            deciders,
            decidedBy: decidedBy && label(decidedBy),
            session: sessions.get(approval.sessionId),
          };
        }),
        doubts: doubts.map(({ id, question, holder, ruling, ruledBy, createdAt, sessionId }) => ({
          id,
          question: redact(question),
          ruling: ruling && redact(ruling),
          createdAt,
          holder: holder && label(holder),
          ruledBy: ruledBy && label(ruledBy),
          session: sessions.get(sessionId),
          mayAnswer: mayAct && (caller.isAdmin || caller.accounts.includes(holder ?? "")),
        })),
      };
    },
  ),
  find: query(
    {
      api: {
        route: "GET /approvals",
        scope: "chat",
        summary: "List Approvals, newest first: all for an admin, else those that the token may decide",
      },
      input: pageQuery.extend({ state: z.enum(ApprovalState).optional() }),
      returns: z.object({ approvals: z.array(approvalSchema.extend({ result: resultSchema })), next }),
    },
    async (call: StoreCall, { state, ...page }) => {
      const { services, caller } = call;
      const where = { state, decider: caller.isAdmin ? undefined : { in: caller.accounts } };
      const rows = await services.store.db.approval.findMany({ where, orderBy: NEWEST_FIRST, ...pageArgs(page) });
      const { items, next } = pageOf(rows, page);
      const resultOf = await resultsFor(call, items);
      return { approvals: items.map((approval) => ({ ...approval, result: resultOf(approval) })), next };
    },
  ),
  decide: action(
    {
      needs: "operator",
      api: { route: "POST /approvals/:id/decide", scope: "chat", summary: "Decide an Approval" },
      input: byId.extend({ choice: z.enum(["approve", "always", "deny"]).describe("`always` edits the policy.") }),
      returns: approvalSchema,
      says: (_, { choice }) => DONE[choice],
    },
    ({ services, caller }: StoreCall, { id, choice }) =>
      services.store.transaction((tx) => decideApproval(tx, services, id, choice, caller)),
  ),
};
