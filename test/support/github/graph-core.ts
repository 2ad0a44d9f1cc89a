import { connection, type Graph, nodeOf, refuseGraph } from "./graph.ts";
import { FakeItem } from "./item.ts";
import { FakeRepo } from "./repo.ts";

/** A token reads its own repositories, and any public one. */
export const readable = ({ github, reaches }): FakeRepo[] =>
  github.repos.filter((repo) => repo.visibility === "public" || reaches(repo));

const itemOf = (repo: FakeRepo, number: number, fits: (item: FakeItem) => unknown = () => true) =>
  repo.items.find((item) => item.number === number && fits(item)) ??
  refuseGraph("NOT_FOUND", `Could not resolve to an issue or pull request with the number of ${number}.`);

const POSTS = {
  "#issuecomment-": "IssueComment",
  "#pullrequestreview-": "PullRequestReview",
  "#discussion_r": "PullRequestReviewComment",
};

const attempt = (find: () => unknown) => {
  try {
    return find();
  } catch (refusal) {
    return refusal;
  }
};

const identified = { databaseId: ({ id }) => id, fullDatabaseId: ({ id }) => `${id}` };
const post = { ...identified, url: ({ html_url }) => html_url };

/** Repositories, issues, pull requests, their comments, and people. */
export const coreGraph: Graph = {
  nodes: (call) =>
    readable(call).flatMap((repo) => [
      repo,
      ...repo.items.flatMap((it) => [it, ...it.comments, ...it.reviews, ...it.reviewComments]),
    ]),
  typeOf: (source) =>
    (source instanceof FakeRepo && "Repository") ||
    (source instanceof FakeItem && (source.head ? "PullRequest" : "Issue")) ||
    (source.login && source.type) ||
    Object.entries(POSTS).find(([anchor]) => source.html_url?.includes(anchor))?.[1],
  resolvers: {
    Query: {
      node: (_, { id }, call) => nodeOf(call, id),
      nodes: (_, { ids }, call) => ids.map((id) => attempt(() => nodeOf(call, id))),
      repository: (_, { owner, name }, call) =>
        readable(call).find((repo) => repo.name.toLowerCase() === `${owner}/${name}`.toLowerCase()) ??
        refuseGraph("NOT_FOUND", `Could not resolve to a Repository with the name '${owner}/${name}'.`),
    },
    Node: { id: ({ node_id, id }) => node_id ?? `node-${id}` },
    Actor: { login: ({ login }) => login.replace("[bot]", "") },
    User: identified,
    Bot: identified,
    Repository: {
      ...identified,
      nameWithOwner: ({ name }) => name,
      issue: (repo, { number }) => itemOf(repo, number, (item) => !item.head),
      pullRequest: (repo, { number }) => itemOf(repo, number, (item) => item.head),
      issueOrPullRequest: (repo, { number }) => itemOf(repo, number),
    },
    RepositoryNode: { repository: (source) => source.repo },
    Comment: {
      author: (source) => (source.json ?? source).user,
      authorAssociation: (source) => (source.json ?? source).author_association,
      body: ({ body }) => body ?? "",
      userContentEdits({ node_id }, args, { github }) {
        const item = github.repos
          .flatMap((repo) => [...repo.items, ...repo.discussions])
          .find(({ versions }) => versions.has(node_id));
        return connection(item?.versions.get(node_id).toReversed() ?? [], args);
      },
    },
    Issue: { ...identified, state: ({ state }) => state.toUpperCase() },
    PullRequest: {
      ...identified,
      state: ({ state, merged }) => (merged ? "MERGED" : state.toUpperCase()),
      isDraft: ({ draft }) => draft,
    },
    IssueComment: post,
    PullRequestReview: post,
    PullRequestReviewComment: post,
  },
};
