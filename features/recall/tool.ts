import { z } from "zod";
import { reachOf } from "../../core/audience/audience.ts";
import { payerOf } from "../../core/budgets/budgets.ts";
import type { Db } from "../../core/database/client.ts";
import { currentText, toEvent } from "../../core/events/events.ts";
import { type Exposure, exposureOfAll, merged } from "../../core/events/exposure.ts";
import { exposureOfEvents } from "../../core/events/writers.ts";
import { wordsFromElsewhere } from "../../core/links/read.ts";
import { fitting, oneLine, paragraphs } from "../../core/text.ts";
import { showTime } from "../../core/time.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { tool } from "../../workers/feature/session-tool.ts";
import { pageLength } from "../../workers/tools/page.ts";
import { noteAddresses } from "../../workers/tools/reading.ts";
import { PASSAGE_LENGTH } from "./passages.ts";
import { findHits, type Hit } from "./recall.ts";

const MAX_HITS = 10;

export const recallTool = tool({
  name: "recall",
  description: "Searches past conversations, earlier work and Memories. Use the words that would have been used then.",
  args: z.object({ query: z.string().trim().min(1), within: z.string().optional().describe("A Thread's id.") }),
  async run({ query, within }, context) {
    const { services, session, origin } = context;
    const cause = { journalId: session.id, eventId: origin.eventId, payer: payerOf(session) };
    const reach = await reachOf(services, session);
    const hits = await findHits(services, { query, within, reach, limit: MAX_HITS + 2, cause });
    const found = hits.filter(({ id }) => id !== session.id && id !== session.eventId).slice(0, MAX_HITS);
    context.journal.expose(await exposureOfHits(services.store.db, found));
    const said = await services.store.db.event.findMany({ where: { id: { in: found.map(({ id }) => id) } } });
    noteAddresses(context, wordsFromElsewhere(await currentText(services.store.db, said.map(toEvent))));
    const quotes = found.map(({ id, threadId, author, at, url, text }) =>
      quoted(oneLine(text, PASSAGE_LENGTH), { id, in: threadId, from: author, at: showTime(at), url }),
    );
    // Spilt, they would be copied to an Artifact, where forgetting cannot find them.
    return paragraphs(...fitting(quotes, pageLength(context))) || "Nothing was found.";
  },
});

/** Of what recall has found. */
async function exposureOfHits(db: Db, hits: Hit[]): Promise<Exposure> {
  const ids = hits.map(({ id }) => id);
  const made = await db.read<{ exposure: Exposure }>`
    SELECT exposure FROM "Session" WHERE id = ANY(${ids}) UNION ALL SELECT exposure FROM "Artifact" WHERE id = ANY(${ids})
    UNION ALL SELECT exposure FROM "Memory" WHERE id = ANY(${ids})`;
  const events = (await db.event.findMany({ where: { id: { in: ids } } })).map(toEvent);
  return merged(exposureOfAll(made), await exposureOfEvents(db, await currentText(db, events)));
}
