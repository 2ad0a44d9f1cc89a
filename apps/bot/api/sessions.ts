import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { SessionState } from "../../../core/database/generated/client.ts";
import { inertMarkdown } from "../../../core/links/inert.ts";
import { underLinkRule } from "../../../core/links/rule.ts";
import { type Session, stopSessionFrom } from "../../../core/sessions/sessions.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { byId } from "../../../workers/feature/input.ts";
import { NEWEST_FIRST, next, pageArgs, pageOf, pageQuery } from "../../../workers/operations/paging.ts";
import { visibleTo } from "./access.ts";
import { type Call, route } from "./route.ts";

const sessionSchema = z.object({
  id: z.string(),
  threadId: z.string(),
  parentId: z.string().nullable(),
  role: z.string(),
  roleVersion: z.int(),
  requester: z.string().nullable(),
  brief: z.string(),
  state: z.enum(SessionState),
  result: z.string().nullable().describe("Its report, or why it ended without one."),
  createdAt: z.date(),
  updatedAt: z.date(),
});

async function findSession(call: Call, id: string): Promise<Session> {
  const session = await call.services.store.db.session.findFirst({ where: { id, ...(await visibleTo(call)) } });
  if (!session) throw new Refusal("not_found", `There is no Session ${id}.`);
  return session;
}

/** A model wrote its brief and its result. */
const show = ({ services }: Call, session: Session) =>
  underLinkRule(services, { threadIds: () => [session.threadId] }, (isAllowed) => ({
    ...session,
    brief: inertMarkdown(session.brief, isAllowed),
    result: session.result && inertMarkdown(session.result, isAllowed),
  }));

export const sessionRoutes = [
  route(
    "GET /sessions",
    {
      scope: "chat",
      summary: "List Sessions, newest first",
      query: pageQuery.extend({ state: z.enum(SessionState).optional(), threadId: z.string().optional() }),
      returns: z.object({ sessions: z.array(sessionSchema), next }),
    },
    async (call) => {
      const { services, query } = call;
      const where = { state: query.state, threadId: query.threadId, ...(await visibleTo(call)) };
      const rows = await services.store.db.session.findMany({ where, orderBy: NEWEST_FIRST, ...pageArgs(query) });
      const { items, next } = pageOf(rows, query);
      const sessions = [];
      // A page of long results is too much to check without a pause.
      for (const session of items) sessions.push(await show(call, await setImmediate(session)));
      return { sessions, next };
    },
  ),
  route(
    "GET /sessions/:id",
    { scope: "chat", summary: "Get a Session", params: byId, returns: sessionSchema },
    async (call) => show(call, await findSession(call, call.params.id)),
  ),
  route(
    "POST /sessions/:id/stop",
    { scope: "chat", summary: "Stop a Session, unless it has ended", params: byId, returns: sessionSchema },
    async (call) => {
      const session = await findSession(call, call.params.id);
      await call.services.store.transaction((tx) => stopSessionFrom(tx, session, call.caller.actor));
      return show(call, await findSession(call, session.id));
    },
  ),
];
