import { z } from "zod";
import { inAudiences, inPlaces } from "../../workers/feature/caller.ts";
import { words } from "../../workers/feature/input.ts";
import type { Call } from "../../workers/feature/operation.ts";
import { choosePlaces, showThread, threadAt, threadsById, WITH_PLACE } from "../../workers/operations/places.ts";
import { excerpt, gistOf, reading } from "../../workers/operations/reading.ts";
import { ID, pageOfId } from "./pages.ts";
import { findHits } from "./recall.ts";

const MAX_OF_A_KIND = 8;
const MAX_RECALLED = 40;

type Result = { href: string; text: string; where?: string; author?: string; at?: Date };

const RECALLED = [
  { kind: "memory", title: "Memories", path: "memory" },
  { kind: "session", title: "Sessions", path: "sessions" },
  { kind: "event", title: "Events", path: "events" },
  { kind: "artifact", title: "Artifacts", path: "artifacts" },
];

/** An id, a link or `acme/api#42` names one thing. */
async function named(call: Call, q: string): Promise<string | undefined> {
  const [id] = ID.exec(q.toLowerCase()) ?? [];
  const isLink = /^https?:\/\/\S+$/.test(q);
  if (id && (isLink || id.length === q.length)) return pageOfId(call, id);
  if (isLink) return `/activity?link=${encodeURIComponent(q)}`;
  const thread = /\s/.test(q) ? undefined : await threadAt(call, q);
  return thread && `/threads/${thread.id}`;
}

/** The stretch of a passage around the first of the words that it holds. */
function around(call: Call, passage: string, terms: string[]): string {
  const text = gistOf(call, passage, 5000);
  const places = terms.map((term) => text.toLowerCase().indexOf(term)).filter((at) => at >= 0);
  const from = places.length > 0 ? text.lastIndexOf(" ", Math.min(...places) - 60) + 1 : 0;
  return (from > 0 ? "…" : "") + excerpt(call, text.slice(from), 220);
}

async function byWords(call: Call, q: string): Promise<{ title: string; results: Result[] }[]> {
  const { services, caller } = call;
  const { db } = services.store;
  const terms = q.toLowerCase().split(/\s+/).slice(0, 10);
  const holds = (text: string) => terms.every((term) => text.toLowerCase().includes(term));
  const titled = terms.map((term) => ({
    title: { contains: term.replace(/[\\%_]/g, "\\$&"), mode: "insensitive" as const },
  }));
  const newest = { orderBy: { createdAt: "desc" as const }, take: MAX_OF_A_KIND };
  const [{ places }, threads, tasks, findings, hits] = await Promise.all([
    choosePlaces(call, {}),
    db.thread.findMany({ where: { AND: titled, ...inPlaces(caller) }, ...newest, ...WITH_PLACE }),
    db.task.findMany({ where: { AND: [...titled, inAudiences(caller)] }, ...newest }),
    db.finding.findMany({ where: { AND: titled, ...inPlaces(caller) }, ...newest }),
    findHits(services, { query: q, reach: caller.reach, limit: MAX_RECALLED }),
  ]);
  const homes = await threadsById(call, [...hits, ...findings]);
  const whereIs = (threadId?: string) => homes.get(threadId ?? "")?.name;

  return [
    {
      title: "Places",
      results: places
        .filter(({ name }) => holds(name))
        .map(({ id, name }) => ({ href: `/activity?place=${encodeURIComponent(id)}`, text: name })),
    },
    {
      title: "Threads",
      results: threads.map((row) => ({
        href: `/threads/${row.id}`,
        text: row.title,
        where: showThread(row).name,
        at: row.createdAt,
      })),
    },
    ...RECALLED.map(({ kind, title, path }) => ({
      title,
      results: hits
        .filter((hit) => hit.kind === kind)
        .map(({ id, text, threadId, author, at }) => ({
          href: `/${path}/${id}`,
          text: around(call, text, terms),
          where: whereIs(threadId),
          author,
          at,
        })),
    })),
    {
      title: "Tasks",
      results: tasks.map(({ id, title, createdAt }) => ({ href: `/tasks?id=${id}`, text: title, at: createdAt })),
    },
    {
      title: "Findings",
      results: findings.map(({ id, title, threadId, createdAt }) => ({
        href: `/findings?id=${id}`,
        text: title,
        where: whereIs(threadId),
        at: createdAt,
      })),
    },
  ].flatMap(({ title, results }) => (results.length > 0 ? { title, results: results.slice(0, MAX_OF_A_KIND) } : []));
}

export const searchOperations = {
  find: reading(z.object({ q: words }), async (call, { q = "" }) => {
    const href = q ? await named(call, q) : undefined;
    return { q, href, groups: q && !href ? await byWords(call, q) : [] };
  }),
};
