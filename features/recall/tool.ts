import { z } from "zod";
import { reachOf } from "../../core/audience/audience.ts";
import { payerOf } from "../../core/budgets/budgets.ts";
import type { Db } from "../../core/database/client.ts";
import { currentText, toEvent } from "../../core/events/events.ts";
import { type Exposure, exposureOfAll, merged } from "../../core/events/exposure.ts";
import { exposureOfEvents } from "../../core/events/writers.ts";
import { idsOf } from "../../core/ids.ts";
import { wordsFromElsewhere } from "../../core/links/read.ts";
import { personOf } from "../../core/people/accounts.ts";
import { fitting, oneLine, paragraphs } from "../../core/text.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { pageLength } from "../../workers/tools/page.ts";
import { accountsNamed } from "../../workers/tools/people.ts";
import { noteAddresses } from "../../workers/tools/reading.ts";
import { linksOf } from "./links.ts";
import { PASSAGE_LENGTH } from "./passages.ts";
import { placeNamed } from "./places.ts";
import { findHits, type Hit } from "./recall.ts";
import { type Filter } from "./scope.ts";
import { showLocal, since, spanOf, until, zoneOf } from "./span.ts";

const MAX_HITS = 10;

export const recallTool = tool({
  name: "recall",
  doing: "Looking through what was said before",
  description:
    "Searches past conversations, earlier work and Memories, with a link to each source. Use the words that would have been used then.",
  args: z.object({
    query: z.string().trim().default("").describe("Leave it out for the newest that pass the filters."),
    within: z.string().optional().describe("A Thread's id."),
    place: z.string().trim().max(200).optional().describe("Only this repository or chat. `here` is this one."),
    author: z.string().trim().max(200).optional().describe("Only what this person said, or `me`."),
    since: since.optional(),
    until,
  }),
  async run({ query, within, ...filters }, context) {
    const { services, session, origin } = context;
    const { db } = services.store;
    const zone = await zoneOf(context);
    const only = await filterOf(context, filters, zone);
    if (!query && !only) throw new ToolError("Give a query, or a place, an author or a time to go by.");
    const cause = { journalId: session.id, eventId: origin.eventId, payer: payerOf(session) };
    const reach = await reachOf(services, session);
    const hits = await findHits(services, { query, within, only, reach, limit: MAX_HITS + 2, cause });
    const found = hits.filter(({ id }) => id !== session.id && id !== session.eventId).slice(0, MAX_HITS);
    context.journal.expose(await exposureOfHits(db, found));
    const said = (await db.event.findMany({ where: { id: { in: idsOf(found) } } })).map(toEvent);
    const links = await linksOf(db, said);
    const homes = await db.thread.findMany({ where: { id: { in: found.flatMap(({ threadId }) => threadId ?? []) } } });
    const urlOf = ({ id, url, threadId }: Hit) =>
      links.get(id) ?? url ?? homes.find((home) => home.id === threadId)?.url ?? undefined;
    noteAddresses(context, [wordsFromElsewhere(await currentText(db, said)), ...links.values()].join("\n"));
    const quotes = found.map((hit) =>
      quoted(oneLine(hit.text, PASSAGE_LENGTH), {
        id: hit.id,
        in: hit.threadId,
        from: hit.author,
        at: `${showLocal(hit.at, zone)} ${zone}`,
        url: urlOf(hit),
      }),
    );
    // Spilt, they would be copied to an Artifact, where forgetting cannot find them.
    return paragraphs(...fitting(quotes, pageLength(context))) || "Nothing was found.";
  },
});

type Filters = { place?: string; author?: string; since?: string; until?: string };

async function filterOf(context: SessionContext, { place, author, ...times }: Filters, zone: string) {
  const only: Filter = {};
  if (place) only.placeId = /^here$/i.test(place) ? context.thread.placeId : (await placeNamed(context, place)).id;
  if (times.since || times.until) only.span = spanOf(times, zone);
  if (author) {
    const named = await accountsNamed(context, author);
    if (named.length === 0) throw new ToolError(`I know nobody called ${author}. Put the name in the query instead.`);
    const people = await Promise.all(named.map(({ id }) => personOf(context.services.store.db, id)));
    only.actors = people.flatMap(({ accounts }) => accounts);
  }
  return Object.keys(only).length > 0 ? only : undefined;
}

/** Of what recall has found. */
async function exposureOfHits(db: Db, hits: Hit[]): Promise<Exposure> {
  const ids = hits.map(({ id }) => id);
  const made = await db.read<{ exposure: Exposure }>`
    SELECT exposure FROM "Session" WHERE id = ANY(${ids}) UNION ALL SELECT exposure FROM "Artifact" WHERE id = ANY(${ids})
    UNION ALL SELECT exposure FROM "Memory" WHERE id = ANY(${ids})`;
  const events = (await db.event.findMany({ where: { id: { in: ids } } })).map(toEvent);
  return merged(exposureOfAll(made), await exposureOfEvents(db, await currentText(db, events)));
}
