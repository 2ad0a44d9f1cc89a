import { Prisma, type SourceKind } from "../../core/database/generated/client.ts";
import { allOf } from "../../core/database/models.ts";
import { inAudiences, inPlaces } from "../../workers/feature/caller.ts";
import type { Call } from "../../workers/feature/operation.ts";
import { during, holding, literal, type Narrowed } from "../../workers/operations/narrowing.ts";
import { NEWEST_FIRST } from "../../workers/operations/paging.ts";
import { choosePlaces, showThread, threadsById, WITH_PLACE } from "../../workers/operations/places.ts";
import { excerpt, gistOf } from "../../workers/operations/reading.ts";
import { findHits, type Hit } from "./recall.ts";
import { passageIn } from "./scope.ts";

// How the console's search finds each kind of thing.

const MAX_RECALLED = 40;

export const KINDS = {
  place: "Places",
  thread: "Threads",
  memory: "Memories",
  session: "Sessions",
  event: "Events",
  artifact: "Artifacts",
  task: "Tasks",
  finding: "Findings",
};

export type Kind = keyof typeof KINDS;

export type Found = { href: string; text: string; where?: string; author?: string; at?: Date };

type Slice = { skip: number; take: number };

/** The stretch of a passage around the first of the words that it holds. */
export function around(call: Call, passage: string, terms: string[]): string {
  const text = gistOf(call, passage, 5000);
  const places = terms.map((term) => text.toLowerCase().indexOf(term)).filter((at) => at >= 0);
  const from = places.length > 0 ? text.lastIndexOf(" ", Math.min(...places) - 60) + 1 : 0;
  return (from > 0 ? "…" : "") + excerpt(call, text.slice(from), 220);
}

/** Whose a passage is. An Artifact is nobody's. */
const ACTOR = Prisma.sql`CASE passage.kind
  WHEN 'event' THEN (SELECT actor FROM "Event" WHERE id = "sourceId")
  WHEN 'session' THEN (SELECT requester FROM "Session" WHERE id = "sourceId")
  WHEN 'memory' THEN (SELECT actor FROM "Event" WHERE id = (SELECT sources[1] FROM "Memory" WHERE id = "sourceId")) END`;

/** What holds every term comes first, as recall ranks it and then by age. What recall alone finds follows. */
function passagesOf(call: Call, { terms, span, actors }: Narrowed, hits: Hit[], kind: SourceKind, slice: Slice) {
  const holds = Prisma.sql`text ILIKE ALL(${terms.map((term) => `%${literal(term)}%`)}::text[])`;
  const ranked = hits.map(({ id, start }) => `${id} ${start}`);
  const rank = Prisma.sql`array_position(${ranked}::text[], "sourceId" || ' ' || start)`;
  const where = allOf(
    passageIn({ reach: call.caller.reach, kinds: [kind], only: span && { span } }),
    Prisma.sql`(${holds} OR ${rank} IS NOT NULL)`,
    actors && Prisma.sql`${ACTOR} = ANY(${actors}::text[])`,
  );
  return call.services.store.db.$queryRaw<Hit[]>`
    SELECT * FROM (
      SELECT DISTINCT ON ("sourceId") "sourceId" AS id, text, "threadId", author, at, ${holds} AS holds, ${rank} AS rank
      FROM "Passage" AS passage WHERE ${where} ORDER BY "sourceId", holds DESC, rank, start) AS best
    ORDER BY holds DESC, rank, at DESC, id OFFSET ${slice.skip} LIMIT ${slice.take}`;
}

export async function finders(
  call: Call,
  narrowed: Narrowed,
): Promise<Record<Kind, (slice: Slice) => Promise<Found[]>>> {
  const { services, caller } = call;
  const { db } = services.store;
  const { terms, span, actors } = narrowed;
  const query = terms.join(" ");
  // This also brings the index up to date, so it is asked even with no words.
  const hits = await findHits(services, {
    query,
    reach: caller.reach,
    only: span || !query ? { span } : undefined,
    limit: query ? MAX_RECALLED : 0,
  });
  const titled = [...holding("title", terms), { createdAt: during(span) }];
  const theirs = actors && { in: actors };

  const recalled = (kind: SourceKind, path: string) => async (slice: Slice) => {
    const rows = await passagesOf(call, narrowed, hits, kind, slice);
    const homes = await threadsById(call, rows);
    return rows.map(({ id, text, threadId, author, at }) => ({
      href: `/${path}/${id}`,
      text: around(call, text, terms),
      where: homes.get(threadId ?? "")?.name,
      author,
      at,
    }));
  };

  return {
    memory: recalled("memory", "memory"),
    session: recalled("session", "sessions"),
    event: recalled("event", "events"),
    artifact: recalled("artifact", "artifacts"),
    async place({ skip, take }) {
      if (span || actors) return [];
      return (await choosePlaces(call, {})).places
        .filter(({ name }) => terms.every((term) => name.toLowerCase().includes(term)))
        .slice(skip, skip + take)
        .map(({ id, name }) => ({ href: `/activity?place=${encodeURIComponent(id)}`, text: name }));
    },
    async thread(slice) {
      const where = { AND: titled, requester: theirs, ...inPlaces(caller) };
      const rows = await db.thread.findMany({ where, orderBy: NEWEST_FIRST, ...slice, ...WITH_PLACE });
      return rows.map((row) => {
        const { name } = showThread(row);
        return { href: `/threads/${row.id}`, text: row.title || name, where: name, at: row.createdAt };
      });
    },
    async task(slice) {
      const where = { AND: [...titled, inAudiences(caller)], OR: theirs && [{ requester: theirs }, { owner: theirs }] };
      const rows = await db.task.findMany({ where, orderBy: NEWEST_FIRST, ...slice });
      return rows.map(({ id, title, createdAt }) => ({ href: `/tasks?id=${id}`, text: title, at: createdAt }));
    },
    async finding(slice) {
      if (actors) return [];
      const rows = await db.finding.findMany({
        where: { AND: titled, ...inPlaces(caller) },
        orderBy: NEWEST_FIRST,
        ...slice,
      });
      const homes = await threadsById(call, rows);
      return rows.map(({ id, title, threadId, createdAt }) => ({
        href: `/findings?id=${id}`,
        text: title,
        where: homes.get(threadId)?.name,
        at: createdAt,
      }));
    },
  };
}
