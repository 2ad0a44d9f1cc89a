import { type Exposure, isOutside, merged } from "../events/exposure.ts";
import type { Place } from "../places/place.ts";
import type { Services } from "../services.ts";
import { trustOf } from "./trust.ts";

/** The first source that is not trusted in a Place, or none. It may ask the Channel, so call it outside a transaction. */
export async function strangerAmong(services: Services, exposure: Exposure, place: Place): Promise<Exposure> {
  for (const source of merged(exposure))
    if (isOutside(source) || (await trustOf(services, source, place)) === "stranger") return [source];
  return [];
}
