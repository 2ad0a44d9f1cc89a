import { z } from "zod";
import type { Writer } from "../../../../core/events/writers.ts";
import type { Item } from "../../../../core/forge/forge.ts";
import type { Release, Releases } from "../../../../core/forge/releases.ts";
import type { Place } from "../../../../core/places/places.ts";
import type { Api, Client } from "./api.ts";
import { graphItem, ITEM, nodes, withState } from "./graph-shapes.ts";
import { toItem } from "./items.ts";
import { unmark } from "./marker.ts";
import { releaseData } from "./normalise-releases.ts";
import { id, text } from "./payloads.ts";
import { actorOf, CHANNEL } from "./threads.ts";

const MAX_RELEASES = 300;
const COMMITS_AT_ONCE = 50;

const TAGS = `query ($owner: String!, $name: String!) { repository(owner: $owner, name: $name) {
  refs(refPrefix: "refs/tags/", first: 100, orderBy: { field: TAG_COMMIT_DATE, direction: DESC }) { nodes { name } } } }`;

/** Each commit is asked for under its place in the list. */
const pullsQuery = (shas: string[]) => `
  query ($owner: String!, $name: String!, ${shas.map((_, at) => `$c${at}: GitObjectID!`).join(", ")}) {
    repository(owner: $owner, name: $name) { ${shas.map((_, at) => `c${at}: object(oid: $c${at}) { ...pulls }`).join(" ")} }
  }
  fragment pulls on Commit { associatedPullRequests(first: 5) { nodes {
    ${ITEM} head: headRefName merged_at: mergedAt repository { databaseId } } } }`;

const release = releaseData.extend({ name: text, body: text, draft: z.boolean(), target_commitish: z.string() });
type ReleaseData = z.infer<typeof release>;

const tags = z.object({ repository: z.object({ refs: nodes(z.object({ name: z.string() })) }) });
const associatedPullRequests = nodes(graphItem.extend({ repository: z.object({ databaseId: id }) }));
const pulls = z.object({ repository: z.record(z.string(), z.object({ associatedPullRequests }).nullable()) });

export const listReleases = (client: Client): Promise<ReleaseData[]> =>
  client.first(MAX_RELEASES, "/releases", release.array());

export const createReleases = (api: Api, slug: () => Promise<string>): Releases => ({
  async releases(place) {
    const own = await slug();
    return (await listReleases(api.of(place))).map((each) => toRelease(own, each));
  },
  async tags(place) {
    const client = api.of(place);
    return (await client.query(TAGS, client.repository, tags)).repository.refs.map(({ name }) => name);
  },
  pullsOf: async (place, shas) => pullsOf(api.of(place), await slug(), place, shas),
});

/** Only those who can write there can edit a Release, so its marker counts whoever began it. */
function toRelease(slug: string, data: ReleaseData): Release {
  const { effectId, text } = unmark(data.body);
  const actor = actorOf(effectId ? { login: slug, type: "Bot" } : data.author, slug);
  const writer: Writer = { actor, effectId };
  const publishedAt = data.draft ? undefined : (data.published_at ?? undefined);
  return {
    tag: data.tag_name,
    title: data.name,
    text,
    writer,
    url: data.html_url,
    branch: data.target_commitish,
    isPrerelease: data.prerelease,
    publishedAt,
  };
}

async function pullsOf(client: Client, slug: string, place: Place, shas: string[]): Promise<Map<string, Item>> {
  const found = new Map<string, Item>();
  for (let start = 0; start < shas.length; start += COMMITS_AT_ONCE) {
    const some = shas.slice(start, start + COMMITS_AT_ONCE);
    const variables = { ...client.repository, ...Object.fromEntries(some.map((sha, at) => [`c${at}`, sha])) };
    const { repository } = await client.query(pullsQuery(some), variables, pulls);
    for (const [at, sha] of some.entries()) {
      // A commit may be in a fork's pull requests too, and in later ones that carried it from branch to branch.
      const [first] = (repository[`c${at}`]?.associatedPullRequests ?? [])
        .filter((pull) => pull.merged_at && `${CHANNEL}:${pull.repository.databaseId}` === place.id)
        .sort((a, b) => String(a.merged_at).localeCompare(String(b.merged_at)));
      if (first) found.set(sha, toItem(slug, place, withState(first)));
    }
  }
  return found;
}
