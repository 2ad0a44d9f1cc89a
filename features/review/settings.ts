import { namesOf, type Place } from "../../core/places/places.ts";
import { matchesName } from "../../policies/patterns.ts";
import type { RepoFile } from "../../policies/repo-file.ts";
import { isAtLeast, type ReviewSettings, reviewSettings, type Severity } from "../../policies/reviews.ts";
import type { Policy } from "../../policies/schema.ts";

/** The mildest finding that fails the check in this repository, if any does. */
export function blockingSeverity({ reviews: { block } }: Policy, place: Place): Severity | undefined {
  return block && matchesName(block.place ?? ["*"], namesOf(place)) ? block.severity : undefined;
}

/** A repository's own values win, except where they would keep out a finding that the policy blocks on. */
export function settingsFor(policy: Policy, place: Place, own: RepoFile["reviews"]): ReviewSettings {
  const specialists = policy.reviews.specialists?.filter((each) => matchesName(each.place ?? ["*"], namesOf(place)));
  const settings = { ...reviewSettings(policy.reviews, own), specialists };
  const blocking = blockingSeverity(policy, place);
  if (!blocking) return settings;
  const ofPolicy = reviewSettings(policy.reviews);
  return {
    ...settings,
    isGate: true,
    failsAt: blocking,
    skip: ofPolicy.skip,
    optional: own?.skip,
    max_findings: Math.max(settings.max_findings, ofPolicy.max_findings),
    min_severity: isAtLeast(blocking, settings.min_severity) ? settings.min_severity : blocking,
  };
}
