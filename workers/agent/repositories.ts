import { type Audience, reachOf } from "../../core/audience/audience.ts";
import { defaultRepositories } from "../../core/policy/chats.ts";
import { forgeNames, type Services } from "../../core/services.ts";
import type { Thread } from "../../core/threads/threads.ts";

/** What a chat means where it names no repository: what the policy says, or else the only one that it can read. */
export async function describeRepositories(services: Services, { place }: Thread, audience: Audience) {
  const [first, ...more] = defaultRepositories(services, place);
  const also = more.length > 0 ? ` This chat is also about ${more.join(", ")}.` : "";
  if (first) return `Where no repository is named here, ${first} is meant.${also}`;
  const forges = forgeNames(services);
  if (forges.length === 0 || forges.includes(place.channel)) return;
  const { placeIds, visibilities } = await reachOf(services, audience);
  const [only, second] = await services.store.db.read<{ name: string }>`
    SELECT name FROM "Place" WHERE channel = ANY(${forges}) AND joined
      AND (id = ANY(${placeIds}) OR visibility = ANY(${visibilities})) LIMIT 2`;
  if (only && !second) return `The only repository known here is ${only.name}. Where none is named, give that one.`;
}
