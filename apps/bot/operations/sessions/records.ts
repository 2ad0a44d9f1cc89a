import { z } from "zod";
import { SessionState } from "../../../../core/database/generated/client.ts";
import { inAudiences } from "../../../../workers/feature/caller.ts";
import { byId } from "../../../../workers/feature/input.ts";
import { query } from "../../../../workers/feature/operation.ts";
import { NEWEST_FIRST, next, pageArgs, pageOf, pageQuery } from "../../../../workers/operations/paging.ts";
import { inert, inertRows } from "../../../../workers/operations/reading.ts";
import { findSession } from "./find.ts";

export const sessionSchema = z.object({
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

export const sessionRecords = {
  find: query(
    {
      api: { route: "GET /sessions", scope: "chat", summary: "List Sessions, newest first" },
      input: pageQuery.extend({ state: z.enum(SessionState).optional(), threadId: z.string().optional() }),
      returns: z.object({ sessions: z.array(sessionSchema), next }),
    },
    async (call, { state, threadId, ...page }) => {
      const where = { state, threadId, ...inAudiences(call.caller) };
      const rows = await call.services.store.db.session.findMany({ where, orderBy: NEWEST_FIRST, ...pageArgs(page) });
      const { items, next } = pageOf(rows, page);
      return { sessions: await inertRows(call, items, "brief", "result"), next };
    },
  ),
  read: query(
    {
      api: { route: "GET /sessions/:id", scope: "chat", summary: "Get a Session" },
      input: byId,
      returns: sessionSchema,
    },
    async (call, { id }) => inert(call, await findSession(call, id), "brief", "result"),
  ),
};
