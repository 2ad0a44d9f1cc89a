import { connection, type Graph } from "./graph.ts";
import { readable } from "./graph-core.ts";
import type { FakeItem } from "./item.ts";

const postsOf = (item) => item.posts ?? item.comments;

function statusOf({ repo, head }: FakeItem) {
  const results = repo.checks.filter(({ sha }) => sha === head?.sha).map(({ conclusion }) => conclusion);
  return results.length > 0 ? (results.includes("failure") ? "failure" : "success") : undefined;
}

const verdictsOf = ({ reviews = [] }) => [
  ...new Map(reviews.filter(({ state }) => state !== "COMMENTED").map((each) => [each.user.login, each])).values(),
];

/** The values that an item has for each qualifier. */
const VALUES = {
  is: (item) => [item.head ? "pr" : "issue", item.state, item.merged && "merged"],
  no: ({ labels, assignees, milestone }) => [
    !labels[0] && "label",
    !assignees[0] && "assignee",
    !milestone && "milestone",
  ],
  label: ({ labels }) => labels,
  author: ({ json }) => [json.user.login.replace(/(.*)\[bot]/, "app/$1")],
  assignee: ({ assignees }) => assignees,
  mentions: (item) => [item, ...postsOf(item)].flatMap(({ body }) => body?.match(/(?<=@)[\w-]+/g) ?? []),
  milestone: ({ milestone }) => [milestone],
  "review-requested": ({ requested }) => requested.people,
  "team-review-requested": ({ requested }) => requested.teams.map((slug) => `acme/${slug}`),
  "reviewed-by": ({ reviews }) => reviews.map(({ user }) => user.login),
  draft: ({ draft }) => [`${draft}`],
  status: (item) => [statusOf(item)],
  review: (item) => (verdictsOf(item).length > 0 ? verdictsOf(item).map(({ state }) => state) : ["none"]),
};
const KEYS = {
  created: ({ createdAt }) => Date.parse(createdAt),
  updated: ({ updatedAt }) => Date.parse(updatedAt),
  closed: ({ state, updatedAt }) => (state === "closed" ? Date.parse(updatedAt) : Number.NaN),
  comments: (item) => postsOf(item).length,
  reactions: ({ reactions }) => reactions.length,
};

const plain = (text) => `${text}`.replaceAll('"', "").toLowerCase();

function fits(item, term: string): boolean {
  const [, not, qualifier, value] = term.match(/^(-?)([a-z-]+):(.*)$/) ?? [];
  if (!qualifier)
    return [item.title, item.body, ...postsOf(item).map(({ body }) => body)]
      .join(" ")
      .toLowerCase()
      .includes(plain(term));
  if (qualifier === "repo" || qualifier === "sort") return true;
  if (VALUES[qualifier]) return VALUES[qualifier](item).map(plain).includes(plain(value)) !== Boolean(not);
  const [from, to] = value.split("..").map(Date.parse);
  return KEYS[qualifier](item) >= (from || 0) && KEYS[qualifier](item) <= (to || Number.POSITIVE_INFINITY);
}

/** As on GitHub, several `repo:` qualifiers widen the search. */
function search(_, { query, type, ...paging }, call) {
  const terms = query.match(/(?:[^\s"]+|"[^"]*")+/g);
  const repos = readable(call).filter(({ name }) => terms.includes(`repo:${name}`));
  const all = repos.flatMap((repo) => (type === "DISCUSSION" ? repo.discussions : repo.items));
  const [, key, direction] = query.match(/ sort:(\w+)-(\w+)/);
  const found = all
    .filter((item) => terms.every((term) => fits(item, term)))
    .sort((a, b) => KEYS[key](a) - KEYS[key](b));
  const counts = { issueCount: 0, discussionCount: 0, [`${type.toLowerCase()}Count`]: found.length };
  return { ...connection((direction === "desc" ? found.reverse() : found).slice(0, 1000), paging), ...counts };
}

const tracked = {
  comments: ({ comments }, args) => connection(comments, args),
  milestone: ({ milestone }) => milestone && { title: milestone },
};
const lines = (sign) => (pull) =>
  pull.files.flatMap(({ patch = "" }) => patch.split("\n")).filter((line) => line[0] === sign).length;

/** Search, and the fields that say how an item stands. */
export const searchGraph: Graph = {
  resolvers: {
    Query: { search },
    Closable: { closed: ({ state }) => state === "closed" },
    Labelable: {
      labels: ({ labels }, args) =>
        connection(
          labels.map((name) => ({ name })),
          args,
        ),
    },
    Reactable: { reactions: ({ reactions = [] }, args) => connection(reactions, args) },
    Assignable: { assignees: ({ json }, args) => connection(json.assignees, args) },
    Issue: tracked,
    PullRequest: {
      ...tracked,
      headRefName: ({ head }) => head.ref,
      mergedAt: ({ pullJson }) => pullJson.merged_at,
      mergeable: () => "UNKNOWN",
      additions: lines("+"),
      deletions: lines("-"),
      latestOpinionatedReviews: (pull, args) => connection(verdictsOf(pull), args),
      reviewRequests({ requested: { people, teams } }, args, { github }) {
        const reviewers = [...people.map((login) => github.user(login)), ...teams.map(() => ({ __typename: "Team" }))];
        return connection(
          reviewers.map((requestedReviewer) => ({ requestedReviewer })),
          args,
        );
      },
      commits(pull, args) {
        const state = statusOf(pull)?.toUpperCase();
        return connection([{ commit: { statusCheckRollup: state && { state } } }], args);
      },
    },
  },
};
