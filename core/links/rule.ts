import { ownSitesIn } from "../../policies/links.ts";
import { memberOf, type Place } from "../places/places.ts";
import type { Services } from "../services.ts";
import { addressesIn } from "./addresses.ts";
import type { IsAllowed } from "./inert.ts";
import { readIn } from "./read.ts";
import { isListed, type Sites } from "./sites.ts";

/** Where words are shown, and the Threads whose reading they came of. */
export type Setting = { place?: Place; threadIds: () => Promise<string[]> | string[] };

function sitesIn({ live, channels, publicUrl }: Services, place?: Place): Sites {
  const { links, fetch } = live.policy;
  return {
    // A Session can send whatever it likes to a host that it may fetch from.
    own: [...ownSitesIn(links, place && memberOf(place)), ...fetch.hosts, ...(publicUrl ? [publicUrl] : [])],
    shared: [...links.well_known, ...[...channels.values()].flatMap((channel) => channel.site?.() ?? [])],
  };
}

/** An admin wrote or approved these. */
const instructions = ({ live }: Services) =>
  [live.policy.voice.tone, ...[...live.roles.values()].map(({ prompt }) => prompt)].join("\n");

/**
 * Runs a pure check under the rule for links. It is first run to learn which addresses are on no listed site, so
 * the usual answer, which has none, asks nothing of the database.
 */
export async function underLinkRule<Result>(
  services: Services,
  { place, threadIds }: Setting,
  check: (isAllowed: IsAllowed) => Result,
): Promise<Result> {
  const sites = sitesIn(services, place);
  const unlisted = new Set<string>();
  const strict = check((url) => isListed(url, sites) || !unlisted.add(url.href));
  if (unlisted.size === 0) return strict;
  const read = await readIn(services.store.db, services.keptFrom, await threadIds(), [...unlisted]);
  for (const href of addressesIn(instructions(services))) read.add(href);
  return [...unlisted].some((href) => read.has(href))
    ? check((url) => read.has(url.href) || isListed(url, sites))
    : strict;
}
