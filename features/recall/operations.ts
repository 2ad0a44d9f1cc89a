import { z } from "zod";
import { inertText } from "../../core/links/inert.ts";
import { underLinkRule } from "../../core/links/rule.ts";
import type { Services } from "../../core/services.ts";
import { wholeNumber } from "../../workers/feature/input.ts";
import { query } from "../../workers/feature/operation.ts";
import { findThread } from "../../workers/operations/places.ts";
import { findHits, type Hit } from "./recall.ts";

const hit = z.object({
  id: z.string(),
  kind: z.string(),
  text: z.string().describe("The passage that matched best."),
  threadId: z.string().optional(),
  author: z.string().optional(),
  at: z.date(),
  url: z.string().optional(),
});

/** A passage may begin or end inside code, so it is taken as plain text. */
const show = (services: Services, { text, ...found }: Hit) =>
  underLinkRule(services, { threadIds: () => (found.threadId ? [found.threadId] : []) }, (isAllowed) => ({
    ...found,
    text: inertText(text, isAllowed),
  }));

export const recallOperations = {
  find: query(
    {
      api: { route: "GET /recall", scope: "chat", summary: "Search what Heddle has seen and remembered, best first" },
      input: z.object({
        q: z.string().trim().min(1).max(2000),
        within: z.string().optional().describe("A Thread's id."),
        limit: wholeNumber.min(1).max(100).default(10),
      }),
      returns: z.object({ results: z.array(hit) }),
    },
    async (call, { q, limit, ...given }) => {
      const within = given.within ? (await findThread(call, given.within)).id : undefined;
      const hits = await findHits(call.services, { query: q, within, limit, reach: call.caller.reach });
      return { results: await Promise.all(hits.map((each) => show(call.services, each))) };
    },
  ),
};
