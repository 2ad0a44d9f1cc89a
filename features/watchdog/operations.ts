import { z } from "zod";
import { query } from "../../workers/feature/operation.ts";
import { next, pageArgs, pageOf, pageQuery } from "../../workers/operations/paging.ts";
import { listBulletins } from "./bulletin.ts";

const [text, count] = [z.string(), z.int()];

const bulletin = z.object({
  id: text,
  from: z.date(),
  to: z.date(),
  text,
  figures: z.object({
    load: z.object({ events: count, turns: count, sessions: count, replies: count }),
    failures: z.object({ sessions: count, effects: count, modelCalls: count, alerts: count }),
    spend: z.object({ calls: count, tokens: count, usd: z.number(), hasUnpriced: z.boolean().optional() }),
    waiting: z.object({ approvals: count, questions: count, alerts: count }),
  }),
});

export const bulletinOperations = {
  list: query(
    {
      needs: "operator",
      api: { route: "GET /bulletins", scope: "read", summary: "List Bulletins, the latest first" },
      input: pageQuery,
      returns: z.object({ bulletins: z.array(bulletin), next }),
    },
    async ({ services }, page) => {
      const { items, next } = pageOf(await listBulletins(services.store.db, pageArgs(page)), page);
      return { bulletins: items, next };
    },
  ),
};
