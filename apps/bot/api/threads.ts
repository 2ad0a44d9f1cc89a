import { z } from "zod";
import type { Db } from "../../../core/database/client.ts";
import { redactAll } from "../../../core/secrets/redact.ts";
import type { Thread } from "../../../core/threads/thread.ts";
import { byId } from "../../../workers/feature/input.ts";
import { NEWEST_FIRST, next, pageArgs, pageOf, pageQuery } from "../../../workers/operations/paging.ts";
import { activityOf, activitySchema } from "../channels/api/activity.ts";
import { latestReplies, replySchema } from "../channels/api/replies.ts";
import { findThread, ownPlaces, redactFor, visibleTo } from "./access.ts";
import { route } from "./route.ts";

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

export const threadRoutes = [
  route(
    "GET /threads",
    {
      scope: "chat",
      summary: "List Threads, newest first",
      query: pageQuery.extend({ own: z.stringbool().optional().describe("Only those that the token may write in.") }),
      returns: z.object({ threads: z.array(threadSchema), next }),
    },
    async (call) => {
      const { services, query } = call;
      const where = query.own ? { placeId: { in: await ownPlaces(call) } } : await visibleTo(call);
      const found = { where, include: { place: true }, orderBy: NEWEST_FIRST, ...pageArgs(query) };
      const { items, next } = pageOf(await services.store.db.thread.findMany(found), query);
      return { threads: items.map(show), next };
    },
  ),
  route(
    "GET /threads/:id",
    {
      scope: "chat",
      summary: "Get a Thread with its latest Events and replies",
      params: byId,
      query: pageQuery.pick({ limit: true }),
      returns: detailSchema,
      isVerbatim: true,
    },
    async (call) => {
      const { db } = call.services.store;
      const thread = await findThread(call, call.params.id);
      // First, so that an idle Thread is never shown without the reply that made it idle.
      const activity = await activityOf(db, thread.id);
      const [events, replies] = await Promise.all([
        eventsOf(db, thread.id, call.query),
        repliesOf(db, thread.id, call.query),
      ]);
      const detail = {
        ...show(thread),
        activity,
        events: events.items.reverse(),
        replies: replies.items.reverse(),
        next: { events: events.next, replies: replies.next },
      };
      return redactAll(detail, await redactFor(call, thread));
    },
  ),
  route(
    "GET /threads/:id/events",
    {
      scope: "chat",
      summary: "List a Thread's Events, newest first",
      params: byId,
      query: pageQuery,
      returns: z.object({ events: z.array(eventSchema), next }),
    },
    async (call) => {
      const { id } = await findThread(call, call.params.id);
      const { items, next } = await eventsOf(call.services.store.db, id, call.query);
      return { events: items, next };
    },
  ),
  route(
    "GET /threads/:id/replies",
    {
      scope: "chat",
      summary: "List a Thread's replies, newest first",
      params: byId,
      query: pageQuery,
      returns: z.object({ replies: z.array(replySchema), next }),
      isVerbatim: true,
    },
    async (call) => {
      const thread = await findThread(call, call.params.id);
      const { items, next } = await repliesOf(call.services.store.db, thread.id, call.query);
      return { replies: redactAll(items, await redactFor(call, thread)), next };
    },
  ),
];
