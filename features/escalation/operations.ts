import { z } from "zod";
import { byId } from "../../workers/feature/input.ts";
import { action, query, type StoreCall } from "../../workers/feature/operation.ts";
import { NEWEST_FIRST, next, pageArgs, pageOf, pageQuery } from "../../workers/operations/paging.ts";
import { found, inertRows } from "../../workers/operations/reading.ts";
import { answerDoubt, type Doubt } from "./doubts.ts";

const doubtSchema = z.object({
  id: z.string(),
  sessionId: z.string(),
  placeId: z.string(),
  question: z.string(),
  holder: z.string().nullable().describe("An actor, `admins` or a Session's id. Null once it is closed."),
  ruling: z.string().nullable(),
  ruledBy: z.string().nullable(),
  createdAt: z.date(),
});

/** A model wrote its question, and perhaps its ruling. */
async function show(call: StoreCall, doubts: Doubt[]) {
  const where = { id: { in: doubts.map(({ sessionId }) => sessionId) } };
  const sessions = await call.services.store.db.session.findMany({ where, select: { id: true, threadId: true } });
  const rows = doubts.map((each) => ({
    ...each,
    threadId: sessions.find(({ id }) => id === each.sessionId)?.threadId,
  }));
  return inertRows(call, rows, "question", "ruling");
}

export const doubtOperations = {
  find: query(
    {
      api: {
        route: "GET /doubts",
        scope: "chat",
        summary: "List doubts and rulings, newest first: all for an admin, else those that the token holds",
      },
      input: pageQuery,
      returns: z.object({ doubts: z.array(doubtSchema), next }),
    },
    async (call: StoreCall, page) => {
      const where = call.caller.isAdmin ? {} : { holder: { in: call.caller.accounts } };
      const rows = await call.services.store.db.doubt.findMany({ where, orderBy: NEWEST_FIRST, ...pageArgs(page) });
      const { items, next } = pageOf(rows, page);
      return { doubts: await show(call, items), next };
    },
  ),
  answer: action(
    {
      needs: "operator",
      api: { route: "POST /doubts/:id/answer", scope: "chat", summary: "Rule on a doubt, or pass it on" },
      input: byId.extend({
        ruling: z.string().trim().min(1, "write one first").max(4000).nullable().describe("Null passes it on."),
        unlessRuled: z.boolean().optional().describe("Answer 409, and do not overrule, if it has a ruling by now."),
      }),
      returns: doubtSchema,
      says: (_, { ruling }) => (ruling ? "Answered." : "Passed on."),
    },
    async (call: StoreCall, { id, ruling, unlessRuled }) => {
      const { store, redact } = call.services;
      const doubt = await store.transaction(async (tx) => {
        await answerDoubt(tx, id, ruling ? redact(ruling) : undefined, call.caller, unlessRuled);
        return tx.db.doubt.findUniqueOrThrow({ where: { id } });
      });
      return found((await show(call, [doubt]))[0], "doubt", id);
    },
  ),
};
