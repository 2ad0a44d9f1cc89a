import { z } from "zod";
import { inertText } from "../../../core/links/inert.ts";
import { underLinkRule } from "../../../core/links/rule.ts";
import { hasScope } from "../../../core/people/tokens.ts";
import type { Services } from "../../../core/services.ts";
import { findHits, type Hit } from "../../../features/recall/recall.ts";
import { wholeNumber } from "../../../workers/feature/input.ts";
import { findThread, ownPlaces } from "./access.ts";
import { route } from "./route.ts";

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

export const recallRoutes = [
  route(
    "GET /recall",
    {
      scope: "chat",
      summary: "Search what Heddle has seen and remembered, best first",
      query: z.strictObject({
        q: z.string().trim().min(1).max(2000),
        within: z.string().optional().describe("A Thread's id."),
        limit: wholeNumber.min(1).max(100).default(10),
      }),
      returns: z.object({ results: z.array(hit) }),
    },
    async (call) => {
      const { services, caller, query } = call;
      const within = query.within ? (await findThread(call, query.within)).id : undefined;
      const reach = hasScope(caller, "admin") ? undefined : { visibilities: [], placeIds: await ownPlaces(call) };
      const hits = await findHits(services, { query: query.q, within, limit: query.limit, reach });
      return { results: await Promise.all(hits.map((each) => show(services, each))) };
    },
  ),
];
