import { z } from "zod";
import type { Event } from "../../../../core/database/generated/client.ts";
import type { Effect } from "../../../../core/effects/effect.ts";
import { shownStatuses } from "../../../../core/effects/effects.ts";
import { ownMessageKey } from "../../../../core/events/event.ts";
import { LIVE } from "../../../../core/sessions/sessions.ts";
import { inAudiences, ownPlaceIds } from "../../../../workers/feature/caller.ts";
import { byId, filter, words } from "../../../../workers/feature/input.ts";
import { showEvents } from "../../../../workers/operations/events.ts";
import {
  byCreation,
  cursor,
  firstRows,
  more,
  newestFirst,
  PAGE_SIZE,
  pageBy,
} from "../../../../workers/operations/paging.ts";
import {
  choosePlaces,
  findThread,
  placeFilters,
  showThread,
  WITH_PLACE,
} from "../../../../workers/operations/places.ts";
import { found, reading } from "../../../../workers/operations/reading.ts";
import { activityOf } from "../../channels/api/activity.ts";
import { showSessions } from "../sessions/sessions.ts";
import { buttonLabels, postsIn } from "./posts.ts";

const listInput = z.object({ ...placeFilters, show: filter(z.enum(["mine"])), before: cursor });

export const threads = {
  list: reading(listInput, async (call, { show, before, ...chosen }) => {
    const { db } = call.services.store;
    const { places, inChosen } = await choosePlaces(call, chosen);
    const { older, paging } = newestFirst(before);
    const own = show ? { placeId: { in: ownPlaceIds(call.caller) } } : {};
    const where = { AND: [inChosen, own, older] };
    const { rows, next } = pageBy(await db.thread.findMany({ where, ...paging, ...WITH_PLACE }), byCreation);
    const ids = rows.map(({ id }) => id);
    const [latest, live] = await Promise.all([
      db.$queryRaw<Event[]>`
        SELECT latest.* FROM unnest(${ids}::text[]) AS thread, LATERAL (
          SELECT * FROM "Event" WHERE "threadId" = thread ORDER BY "sentAt" DESC, seq DESC LIMIT 1) AS latest`.then(
        (events) => showEvents(call, events, 160),
      ),
      db.session.findMany({
        where: { threadId: { in: ids }, state: { in: LIVE }, parentId: null, ...inAudiences(call.caller) },
        select: { threadId: true, state: true },
      }),
    ]);
    const threads = rows.map((row) => ({
      ...showThread(row),
      createdAt: row.createdAt,
      muted: row.muted,
      latest: latest.find(({ thread }) => thread?.id === row.id),
      state: live.find(({ threadId }) => threadId === row.id)?.state,
    }));
    return { threads, next, places };
  }),

  /** `before` is the id of the oldest Event on the later page. */
  get: reading(byId.extend({ before: words, more }), async (call, { id, before, more }) => {
    const { db } = call.services.store;
    const thread = await findThread(call, id);
    // First, so that an idle Thread is never shown without the reply that made it idle.
    const { state } = await activityOf(db, id);
    const last = before
      ? found(await db.event.findFirst({ where: { id: before, threadId: id } }), "Event", before)
      : null;
    const older = last ? { sentAt: { lte: last.sentAt }, NOT: { sentAt: last.sentAt, seq: { gte: last.seq } } } : {};
    const orderBy = [{ sentAt: "desc" as const }, { seq: "desc" as const }];
    const { rows, next } = pageBy(
      await db.event.findMany({ where: { threadId: id, ...older }, orderBy, take: PAGE_SIZE + 1 }),
      (event) => event.id,
    );
    rows.reverse();
    const effectIdOf = ({ key }: Event) => key.slice(ownMessageKey("").length);
    const isFile = { eventId: { in: rows.map((row) => row.id) }, content: { path: ["kind"], equals: "file" } };
    const [posts, labels, events, effects, sessions, related] = await Promise.all([
      postsIn(db, id, next ? rows[0]?.sentAt : undefined, last?.sentAt),
      buttonLabels(db, id),
      showEvents(call, rows),
      db.effect.findMany({ where: { threadId: id, OR: [{ id: { in: rows.map(effectIdOf) } }, isFile] } }),
      firstRows(20, more, (take) =>
        db.session.findMany({
          where: { threadId: id, parentId: null, ...inAudiences(call.caller) },
          orderBy: { createdAt: "desc" },
          take,
        }),
      ),
      firstRows(20, more, (take) =>
        db.thread.findMany({
          where: { placeId: thread.placeId, number: thread.number ?? -1, id: { not: id } },
          orderBy: { createdAt: "asc" },
          take,
          ...WITH_PLACE,
        }),
      ),
    ]);
    const effectOf = new Map(
      rows.map((row) => [row.id, (effects as Effect[]).find(({ id }) => id === effectIdOf(row))]),
    );
    const filesFor = (event: { id: string; isWithdrawn: boolean }) =>
      (effects as Effect[]).flatMap(({ id, eventId, content }) =>
        eventId === event.id && content.kind === "file" && !event.isWithdrawn ? { id, ...content } : [],
      );
    return {
      thread: { ...showThread(thread), muted: thread.muted, createdAt: thread.createdAt },
      state,
      statuses: state === "paused" ? [] : await shownStatuses(db, id),
      isOwn: ownPlaceIds(call.caller).includes(thread.placeId),
      events: events.flatMap((event) => {
        const { slot, state: delivery, content } = effectOf.get(event.id) ?? {};
        // It is among the posts, in its latest words.
        if (slot && (content?.kind === "message" || content?.kind === "summary")) return [];
        const buttons = (content?.kind === "message" && content.buttons) || null;
        const chosen = event.actorKind === "person" && labels.get(event.text);
        return { ...event, text: chosen ? `Chose “${chosen}”` : event.text, delivery, buttons, files: filesFor(event) };
      }),
      posts: posts.reverse(),
      next,
      sessions: await showSessions(call, sessions.rows),
      sessionsCut: sessions.cut,
      related: related.rows.map(showThread),
      relatedCut: related.cut,
    };
  }),
};
