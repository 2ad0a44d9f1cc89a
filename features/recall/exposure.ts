import type { Db } from "../../core/database/client.ts";
import { currentText, toEvent } from "../../core/events/events.ts";
import { type Exposure, exposureOfAll, merged } from "../../core/events/exposure.ts";
import { exposureOfEvents } from "../../core/events/writers.ts";
import type { Hit } from "./recall.ts";

/** Of what recall has found. */
export async function exposureOfHits(db: Db, hits: Hit[]): Promise<Exposure> {
  const ids = hits.map(({ id }) => id);
  const made = await db.read<{ exposure: Exposure }>`
    SELECT exposure FROM "Session" WHERE id = ANY(${ids}) UNION ALL SELECT exposure FROM "Artifact" WHERE id = ANY(${ids})
    UNION ALL SELECT exposure FROM "Memory" WHERE id = ANY(${ids})`;
  const events = (await db.event.findMany({ where: { id: { in: ids } } })).map(toEvent);
  return merged(exposureOfAll(made), await exposureOfEvents(db, await currentText(db, events)));
}
