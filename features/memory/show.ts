import { type Audience, reachOf } from "../../core/audience/audience.ts";
import { exposureOfAll } from "../../core/events/exposure.ts";
import type { Journal } from "../../core/journals/journal.ts";
import type { Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { showTime } from "../../core/time.ts";
import { escapeTags } from "../../workers/agent/quote.ts";
import { memoryCard } from "./cards.ts";
import { listMemories, type Memory } from "./memory.ts";

const MAX_RELATED = 20;

/** A Memory in full. Undefined both where there is none and where this Audience may not read it. */
export async function showMemory(services: Services, id: string, audience: Audience, reader?: Journal) {
  const { db } = services.store;
  const reach = await reachOf(services, audience);
  const [memory] = await listMemories(db, reach, { ids: [id], withHistory: true, limit: 1 });
  if (!memory) return;
  const { kind, topic, importance, author, validFrom, validUntil, supersededBy, text, quote, sources, url } = memory;
  const [place, successors, history, linked] = await Promise.all([
    db.place.findUniqueOrThrow({ where: { id: memory.placeId } }),
    listMemories(db, reach, { ids: supersededBy ? [supersededBy] : [], limit: 1 }),
    listMemories(db, reach, { historyOf: id, limit: MAX_RELATED }),
    listMemories(db, reach, { ids: memory.links, limit: MAX_RELATED }),
  ]);
  reader?.expose(exposureOfAll([memory, ...successors, ...history, ...linked]));
  const section = (heading: string, memories: Memory[]) =>
    memories.length > 0 && [heading, ...memories.map((each) => memoryCard(each))].join("\n");
  return paragraphs(
    escapeTags(
      `${id}: a ${kind} from ${author} in ${place.name}${topic && `, on ${topic}`}, of importance ${importance}.`,
    ),
    `Valid from ${showTime(validFrom)}${validUntil ? ` until ${showTime(validUntil)}` : ""}.`,
    supersededBy && "It has been superseded, and no longer holds.",
    escapeTags(text),
    quote && escapeTags(`Their words: ${JSON.stringify(quote)}`),
    `Sources: ${[...sources, url].filter(Boolean).join(", ")}`,
    section("What holds now:", successors),
    section("It superseded:", history),
    section("Related:", linked),
  );
}
