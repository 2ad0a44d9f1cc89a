import { audienceOf, mayRead, type Reach, reachOf, withinReach } from "../../core/audience/audience.ts";
import type { Db } from "../../core/database/client.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import type { Forge } from "../../core/forge/forge.ts";
import { joinPlace, type Place } from "../../core/places/places.ts";
import { defaultRepositories } from "../../core/policy/chats.ts";
import { forgeNames, type Services } from "../../core/services.ts";
import { oneLine } from "../../core/text.ts";
import type { Thread } from "../../core/threads/threads.ts";
import { dayOf } from "../../core/time.ts";
import { listMemories } from "../memory/index.ts";
import { catchUp, passageIn } from "../recall/index.ts";
import { openTasks } from "../tasks/index.ts";

const MAX_REPOSITORIES = 10;
const MAX_ITEMS = 100;
const MAX_COMMITS = 200;
const MAX_SAID = 40;

type Source = { line: string; url?: string | null };
export type Section = { heading: string; sources: Source[]; isPartial?: boolean };

/** `background` alone is no news. `unread` repositories could not be read; `isBarred` means that one may not be. */
export type Activity = { news: Section[]; background: Section[]; unread: string[]; isBarred?: boolean };

/** What has happened since then in a Thread's Place and its repositories, as far as its Audience may read. */
export async function activityOf(services: Services, thread: Thread, since: Date): Promise<Activity> {
  const { db } = services.store;
  const audience = audienceOf(thread.place);
  const reach = await reachOf(services, audience);
  const activity: Activity = { news: [], background: [], unread: [] };
  const placeIds = [thread.placeId];
  for (const name of await repositoriesFor(services, thread, reach, since)) {
    try {
      for (const { forge } of services.channels.values()) {
        // Its visibility is asked afresh, since a webhook can be missed.
        const described = await forge?.describe(name);
        const place = described && (await joinPlace(db, described));
        if (!forge || !place) continue;
        if (!(await mayRead(services, audience, audienceOf(place)))) {
          activity.isBarred = true;
          continue;
        }
        activity.news.push(...(await workIn(forge, place, since)));
        placeIds.push(place.id);
      }
    } catch (err) {
      if (!(err instanceof OutsideError) || err.isPassing) throw err;
      services.log.warn({ err, name }, "A report could not read a repository");
      activity.unread.push(name);
    }
  }

  await catchUp(services);
  const [memories, tasks, conversations] = await Promise.all([
    listMemories(db, reach, { placeIds, since, limit: MAX_SAID }),
    openTasks(db, reach, placeIds, MAX_SAID),
    conversationsIn(db, reach, placeIds, since),
  ]);
  const learnt = memories.map(({ kind, author, validFrom, text, url }) => ({
    line: `${dayOf(validFrom)}, ${kind} from ${author}: ${oneLine(text, 400)}`,
    url,
  }));
  activity.news.push(
    { heading: "Decided and learnt", sources: learnt },
    { heading: "Said to Heddle", sources: conversations },
  );
  const todos = tasks.map(({ createdAt, title, url }) => ({ line: `Since ${dayOf(createdAt)}: ${title}`, url }));
  activity.background.push({ heading: "Open to-dos", sources: todos });
  return { ...activity, news: activity.news.filter(({ sources }) => sources.length > 0) };
}

/** The Thread's own; or those that the policy gives its chat; or else the readable ones in which something happened. */
async function repositoriesFor(services: Services, { place }: Thread, reach: Reach, since: Date): Promise<string[]> {
  if (services.channels.get(place.channel)?.forge) return [place.name];
  const named = defaultRepositories(services, place);
  if (named.length > 0) return named;
  const active = await services.store.db.place.findMany({
    where: {
      ...withinReach(reach),
      channel: { in: forgeNames(services) },
      joined: true,
      threads: { some: { events: { some: { sentAt: { gte: since } } } } },
    },
    orderBy: { threads: { _count: "desc" } },
    take: MAX_REPOSITORIES,
  });
  return active.map(({ name }) => name);
}

async function workIn(forge: Forge, place: Place, since: Date): Promise<Section[]> {
  const repository = forge.repository(place);
  const [pulls, issues, commits] = await Promise.all([
    forge.findItems([place], { kinds: ["pull"], limit: MAX_ITEMS }),
    forge.findItems([place], { kinds: ["issue"], limit: MAX_ITEMS }),
    repository.resolve().then((sha) => repository.commits(sha, { limit: MAX_COMMITS }), inEmptyRepository),
  ]);
  const itemSection = (heading: string, { items }: typeof pulls): Section => {
    const sources = items
      .filter(({ updatedAt }) => updatedAt >= since)
      .map(({ number, state, author, title, body, updatedAt, url }) => ({
        line: `#${number} (${state}, by ${author}, last active ${dayOf(updatedAt)}): ${oneLine(title, 150)}. ${oneLine(body, 200)}`,
        url,
      }));
    return { heading: `${heading} of ${place.name}`, sources, isPartial: sources.length === MAX_ITEMS };
  };
  const sources = commits
    .filter(({ date }) => date >= since)
    .map(({ sha, date, author, message, url }) => ({
      line: `${sha.slice(0, 7)} (${author}, ${dayOf(date)}): ${oneLine(message, 150)}`,
      url,
    }));
  return [
    itemSection("Pull requests", pulls),
    itemSection("Issues", issues),
    { heading: `Commits on the default branch of ${place.name}`, sources, isPartial: sources.length === MAX_COMMITS },
  ];
}

function inEmptyRepository(error: unknown): [] {
  if (error instanceof OutsideError && error.kind === "not_found") return [];
  throw error;
}

/** Read from recall's index, which has left out what was deleted or forgotten. Asking for a report is no news. */
async function conversationsIn(db: Db, reach: Reach, placeIds: string[], since: Date): Promise<Source[]> {
  const rows = await db.$queryRaw<{ author: string; text: string; url: string | null; at: Date }[]>`
    SELECT author, passage.text, passage.url, at FROM "Passage" AS passage JOIN "Event" AS event ON event.id = "sourceId"
    WHERE passage."placeId" = ANY(${placeIds}::text[]) AND at >= ${since} AND start = 0 AND NOT "isBulk"
      AND ${passageIn({ reach, kinds: ["event"] })} AND "actorKind" = 'person' AND event.kind = 'message'
      AND outcome IN ('request', 'follow_up') AND facts ->> 'trust' <> 'stranger'
      AND NOT EXISTS (SELECT FROM "ReportOrder" WHERE "eventId" = event.id)
    ORDER BY at DESC LIMIT ${MAX_SAID}`;
  return rows.map(({ author, text, url, at }) => ({ line: `${dayOf(at)}, ${author}: ${oneLine(text, 300)}`, url }));
}
