import type { Db } from "../database/client.ts";
import { currentText, toEvent } from "../events/events.ts";
import type { Hit } from "../recall/recall.ts";
import { type Exposure, exposureOfAll, merged } from "./exposure.ts";
import { exposureOfEvents } from "./writers.ts";

/** Of what recall has found. */
export async function exposureOfHits(db: Db, hits: Hit[]): Promise<Exposure> {
  const ids = hits.map(({ id }) => id);
  const made = await db.read<{ exposure: Exposure }>`
    SELECT exposure FROM "Session" WHERE id = ANY(${ids}) UNION ALL SELECT exposure FROM "Artifact" WHERE id = ANY(${ids})
    UNION ALL SELECT exposure FROM "Memory" WHERE id = ANY(${ids})`;
  const events = (await db.event.findMany({ where: { id: { in: ids } } })).map(toEvent);
  return merged(exposureOfAll(made), await exposureOfEvents(db, await currentText(db, events)));
}
