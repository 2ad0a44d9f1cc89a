import { z } from "zod";
import type { Db } from "../../../../core/database/client.ts";
import { keepingCodes } from "../../../../core/events/pasted.ts";
import { type Redact, redactAll } from "../../../../core/secrets/redact.ts";
import type { Thread } from "../../../../core/threads/threads.ts";
import { inPlaces, ownPlaceIds } from "../../../../workers/feature/caller.ts";
import { byId } from "../../../../workers/feature/input.ts";
import { type Call, query } from "../../../../workers/feature/operation.ts";
import { NEWEST_FIRST, next, pageArgs, pageOf, pageQuery } from "../../../../workers/operations/paging.ts";
import { findThread, WITH_PLACE } from "../../../../workers/operations/places.ts";
import { activityOf, activitySchema } from "../../channels/api/activity.ts";
import { latestReplies, replySchema } from "../../channels/api/replies.ts";

const threadSchema = z.object({
  id: z.string(),
  channel: z.string(),
  place: z.object({ id: z.string(), name: z.string(), visibility: z.string() }),
  kind: z.string(),
  title: z.string(),
  url: z.string().nullable(),
  createdAt: z.date(),
});

const eventSchema = z.object({
  id: z.string(),
  kind: z.string(),
  actor: z.string(),
  author: z.string().describe("The name shown for the actor."),
  text: z.string(),
  sentAt: z.date(),
  receivedAt: z.date(),
  outcome: z.string().nullable().describe("Null until admission has decided."),
  rule: z.string().nullable(),
});

const detailSchema = threadSchema.extend({
  activity: activitySchema,
  events: z.array(eventSchema).describe("The latest, oldest first. Heddle's own words are under `replies`."),
  replies: z.array(replySchema).describe("The latest that have arrived, oldest first."),
  next: z.object({ events: next, replies: next }),
});

export type ThreadDetail = z.infer<typeof detailSchema>;

const show = (thread: Thread) => ({ ...thread, channel: thread.place.channel });

type Page = z.infer<typeof pageQuery>;

async function eventsOf(db: Db, threadId: string, page: Page) {
  const where = { threadId, actorKind: { not: "self" as const } };
  const rows = await db.event.findMany({ where, orderBy: [{ sentAt: "desc" }, { seq: "desc" }], ...pageArgs(page) });
  return pageOf(
    rows.map((row) => ({ ...row, author: row.actorName })),
    page,
  );
}

const repliesOf = async (db: Db, threadId: string, page: Page) =>
  pageOf(await latestReplies(db, threadId, page.limit + 1, page.before || undefined), page);

/** How a Thread's words are shown. A one-time code in a reply is for whoever speaks there, and nobody else. */
export const redactFor = ({ services: { redact }, caller }: Call, { placeId }: Thread): Redact =>
  ownPlaceIds(caller).includes(placeId) ? keepingCodes(redact) : redact;

export const threadRecords = {
  find: query(
    {
      api: { route: "GET /threads", scope: "chat", summary: "List Threads, newest first" },
      input: pageQuery.extend({ own: z.stringbool().optional().describe("Only those that the token may write in.") }),
      returns: z.object({ threads: z.array(threadSchema), next }),
    },
    async ({ services, caller }, { own, ...page }) => {
      const where = own ? { placeId: { in: ownPlaceIds(caller) } } : inPlaces(caller);
      const rows = await services.store.db.thread.findMany({
        where,
        ...WITH_PLACE,
        orderBy: NEWEST_FIRST,
        ...pageArgs(page),
      });
      const { items, next } = pageOf(rows, page);
      return { threads: items.map(show), next };
    },
  ),
  read: query(
    {
      api: { route: "GET /threads/:id", scope: "chat", summary: "Get a Thread with its latest Events and replies" },
      input: byId.extend({ limit: pageQuery.shape.limit }),
      returns: detailSchema,
      isVerbatim: true,
    },
    async (call, { id, ...page }) => {
      const { db } = call.services.store;
      const thread = await findThread(call, id);
      // First, so that an idle Thread is never shown without the reply that made it idle.
      const activity = await activityOf(db, id);
      const [events, replies] = await Promise.all([eventsOf(db, id, page), repliesOf(db, id, page)]);
      const detail = {
        ...show(thread),
        activity,
        events: events.items.reverse(),
        replies: replies.items.reverse(),
        next: { events: events.next, replies: replies.next },
      };
      return redactAll(detail, redactFor(call, thread));
    },
  ),
  events: query(
    {
      api: { route: "GET /threads/:id/events", scope: "chat", summary: "List a Thread's Events, newest first" },
      input: pageQuery.extend(byId.shape),
      returns: z.object({ events: z.array(eventSchema), next }),
    },
    async (call, { id, ...page }) => {
      await findThread(call, id);
      const { items, next } = await eventsOf(call.services.store.db, id, page);
      return { events: items, next };
    },
  ),
  replies: query(
    {
      api: { route: "GET /threads/:id/replies", scope: "chat", summary: "List a Thread's replies, newest first" },
      input: pageQuery.extend(byId.shape),
      returns: z.object({ replies: z.array(replySchema), next }),
      isVerbatim: true,
    },
    async (call, { id, ...page }) => {
      const thread = await findThread(call, id);
      const { items, next } = await repliesOf(call.services.store.db, id, page);
      return { replies: redactAll(items, redactFor(call, thread)), next };
    },
  ),
};
