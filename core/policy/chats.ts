import { repositoriesOf } from "../../policies/chats.ts";
import { memberOf, type Place } from "../places/places.ts";
import type { Services } from "../services.ts";

/** What the policy has a chat mean where it names no repository. This gives no right to read them. */
export function defaultRepositories({ live, channels }: Services, place: Place): string[] {
  return channels.get(place.channel)?.forge ? [] : repositoriesOf(live.policy.chats, memberOf(place));
}
