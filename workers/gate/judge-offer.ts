import { namesOf, type Place } from "../../core/places/place.ts";
import { storedRepoFile } from "../../core/policy/repo-files.ts";
import type { Services } from "../../core/services.ts";
import { type Call, judge, type Verdict } from "../../policies/grants.ts";

type Offer = Pick<Call, "tool" | "radius" | "role" | "rights" | "actor">;

/** What the policy would say to a sure call that stays in its own Place. It decides which tools are offered. */
export function judgeOffer({ live }: Services, place: Place, offer: Offer): Verdict {
  const names = namesOf(place);
  const repoFiles = [storedRepoFile(place)];
  return judge(live.policy, { ...offer, place: names, from: names, repoFiles, confidence: 1, isWider: false });
}
