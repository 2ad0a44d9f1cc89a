import { z } from "zod";
import type { Item } from "../../../../core/forge/forge.ts";
import type { Found, ItemQuery } from "../../../../core/forge/search.ts";
import type { Place } from "../../../../core/places/places.ts";
import type { Api, Client } from "./api.ts";
import { graphItem, ITEM, nodes, pageInfo, withState } from "./graph-shapes.ts";
import { byInstallation } from "./installations.ts";
import { toItem } from "./items.ts";
import { id, time } from "./payloads.ts";
import { type Parameters } from "./request.ts";
import { termsOf } from "./search-terms.ts";
import { CHANNEL } from "./threads.ts";

// Each kind, in each group of repositories, is a search of its own. So those give only what orders their rows, and the
// rest is asked of the page that comes of merging them.

const REPOSITORIES_AT_ONCE = 40;
const PAGE_SIZE = 100;

const COUNTS = "comments { totalCount } reactions { totalCount }";
const KEYS = `id createdAt updatedAt ${COUNTS} repository { databaseId }`;
const SEARCH = `query ($q: String!, $type: SearchType!, $first: Int!, $after: String) {
  search(query: $q, type: $type, first: $first, after: $after) {
    issueCount discussionCount pageInfo { hasNextPage endCursor }
    nodes { ... on Issue { ${KEYS} } ... on PullRequest { ${KEYS} } ... on Discussion { ${KEYS} } }
  } }`;

const TRACKED = `${ITEM} ${COUNTS} assignees(first: 10) { nodes { login } } milestone { title }`;
const ROWS = `query ($ids: [ID!]!) { nodes(ids: $ids) {
  ... on Issue { ${TRACKED} }
  ... on Discussion { ${ITEM} ${COUNTS} category { name } isAnswered }
  ... on PullRequest { ${TRACKED} head: headRefName merged_at: mergedAt isDraft mergeable additions deletions
    reviewDecision latestOpinionatedReviews(first: 20, writersOnly: true) { nodes { state } }
    reviewRequests(first: 20) { nodes { requestedReviewer { ... on User { login } ... on Bot { login } } } }
    commits(last: 1) { nodes { commit { statusCheckRollup { state } } } } }
} }`;

const count = z.object({ totalCount: z.number() }).transform(({ totalCount }) => totalCount);
const counts = { comments: count, reactions: count };
const hit = z.object({
  id: z.string(),
  createdAt: time,
  updatedAt: time,
  ...counts,
  repository: z.object({ databaseId: id }),
});
const searched = z.object({
  search: z.object({
    issueCount: z.number(),
    discussionCount: z.number(),
    pageInfo,
    nodes: hit.nullable().array(),
  }),
});
const stated = z.object({ state: z.string() });
const row = graphItem.extend({
  ...counts,
  assignees: nodes(z.object({ login: z.string() })),
  milestone: z.object({ title: z.string() }).nullish(),
  isAnswered: z.boolean().nullish(),
  isDraft: z.boolean().optional(),
  mergeable: z.string().optional(),
  additions: z.number().optional(),
  deletions: z.number().default(0),
  reviewDecision: z.string().nullish(),
  latestOpinionatedReviews: nodes(stated),
  reviewRequests: nodes(z.object({ requestedReviewer: z.object({ login: z.string().optional() }).nullable() })),
  commits: nodes(z.object({ commit: z.object({ statusCheckRollup: stated.nullable() }) })),
});
const rows = z.object({ nodes: row.nullable().array() });

type Hit = z.infer<typeof hit> & { client: Client; place: Place };

/** Lowest first. */
const RANKS: Record<NonNullable<ItemQuery["order"]>, (hit: Hit) => number> = {
  updated: ({ updatedAt }) => -Number(updatedAt),
  stalest: ({ updatedAt }) => Number(updatedAt),
  newest: ({ createdAt }) => -Number(createdAt),
  oldest: ({ createdAt }) => Number(createdAt),
  comments: ({ comments }) => -comments,
  reactions: ({ reactions }) => -reactions,
};
const CI: Record<string, Found["ci"]> = {
  SUCCESS: "passing",
  FAILURE: "failing",
  ERROR: "failing",
  PENDING: "pending",
  EXPECTED: "pending",
};
/** The first that holds. */
const REVIEWS = [
  ["CHANGES_REQUESTED", "changes_requested"],
  ["REVIEW_REQUIRED", "required"],
  ["APPROVED", "approved"],
] as const;

export async function findItems(api: Api, slug: string, places: Place[], query: ItemQuery) {
  const { kinds, order = "updated", skip = 0, limit } = query;
  const searches = byInstallation(places, REPOSITORIES_AT_ONCE).flatMap((group) => {
    const client = api.of(...group);
    return kinds.map((kind) => hitsAmong(client, group, kind, query));
  });
  const results = await Promise.all(searches);
  const all = results.flatMap(({ hits }) => hits).sort((a, b) => RANKS[order](a) - RANKS[order](b));
  const shown = all.slice(skip, skip + limit);
  const read = new Map<string, z.infer<typeof row>>();
  for (const client of new Set(shown.map((each) => each.client))) {
    const ids = shown.filter((each) => each.client === client).map((each) => each.id);
    const answer = await client.query(ROWS, { ids }, rows, { isPartial: true });
    for (const each of answer.nodes) if (each) read.set(each.node_id, each);
  }
  const items = shown.flatMap(({ id, place }) => {
    const found = read.get(id);
    return found ? toFound(slug, place, found) : [];
  });
  return { items, total: results.reduce((sum, { total }) => sum + total, 0) };
}

async function hitsAmong(client: Client, places: Place[], kind: Item["kind"], query: ItemQuery) {
  const found = { hits: [] as Hit[], total: 0 };
  const isDiscussion = kind === "discussion";
  // Without the permission they are left out of a search of several kinds.
  if (isDiscussion && query.kinds.length > 1 && !(await client.holds({ discussions: "read" }))) return found;
  if (isDiscussion) await client.require({ discussions: "read" });
  const variables = { q: termsOf(places, kind, query), type: isDiscussion ? "DISCUSSION" : "ISSUE" };
  let after: string | null = null;
  let foreign = 0;
  for (let left = (query.skip ?? 0) + query.limit; left > 0; left -= PAGE_SIZE) {
    const page: Parameters = { ...variables, first: Math.min(left, PAGE_SIZE), after };
    const { search } = await client.query(SEARCH, page, searched);
    for (const node of search.nodes) {
      const place = places.find((each) => each.id === `${CHANNEL}:${node?.repository.databaseId}`);
      if (node && place) found.hits.push({ ...node, client, place });
      else foreign++;
    }
    found.total = (isDiscussion ? search.discussionCount : search.issueCount) - foreign;
    if (!search.pageInfo.hasNextPage) break;
    after = search.pageInfo.endCursor;
  }
  return found;
}

function toFound(slug: string, place: Place, data: z.infer<typeof row>): Found {
  const { reviewDecision, additions: added, deletions: removed } = data;
  // GitHub decides only where a branch requires reviews.
  const verdicts = reviewDecision ? [reviewDecision] : data.latestOpinionatedReviews.map(({ state }) => state);
  return {
    ...toItem(slug, place, withState(data)),
    createdAt: data.created_at,
    comments: data.comments,
    reactions: data.reactions,
    assignees: data.assignees.map(({ login }) => login),
    milestone: data.milestone?.title,
    draft: data.isDraft,
    ci: CI[data.commits[0]?.commit.statusCheckRollup?.state ?? ""],
    review: REVIEWS.find(([state]) => verdicts.includes(state))?.[1],
    reviewers: data.reviewRequests.map(({ requestedReviewer }) => requestedReviewer?.login ?? "a team"),
    hasConflicts: data.mergeable === "CONFLICTING",
    lines: added === undefined ? undefined : { added, removed },
    category: data.category?.name,
    isAnswered: data.isAnswered ?? undefined,
  };
}
