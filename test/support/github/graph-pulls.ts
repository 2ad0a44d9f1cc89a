import { connection, type Graph, need, nodeOf } from "./graph.ts";
import { readable } from "./graph-core.ts";
import type { FakeItem } from "./item.ts";

/** A thread is resolved where its first comment has `resolved`. */
const threadsOf = ({ reviewComments }: FakeItem) =>
  reviewComments
    .filter((root) => !root.in_reply_to_id)
    .map((root) => ({
      __typename: "PullRequestReviewThread",
      node_id: `thread-${root.id}`,
      root,
      isResolved: root.resolved ?? false,
      comments: (args) =>
        connection(
          reviewComments.filter((each) => BigInt(each.in_reply_to_id ?? each.id) === BigInt(root.id)),
          args,
        ),
    }));

function changed(call, id: string) {
  need(call, "pull_requests", "write");
  need(call, "contents", "write");
  return nodeOf(call, id);
}

/** Drafts and review threads. */
export const pullGraph: Graph = {
  nodes: (call) => readable(call).flatMap((repo) => repo.items.flatMap(threadsOf)),
  resolvers: {
    PullRequest: { reviewThreads: (pull, args) => connection(threadsOf(pull), args) },
    Mutation: {
      markPullRequestReadyForReview(_, { input }, call) {
        const pullRequest = changed(call, input.pullRequestId);
        void pullRequest.ready({ by: call.github.bot.login, silent: !call.github.echoes });
        return { pullRequest };
      },
      convertPullRequestToDraft: (_, { input }, call) => ({
        pullRequest: Object.assign(changed(call, input.pullRequestId), { draft: true }),
      }),
      resolveReviewThread(_, { input }, call) {
        changed(call, input.threadId).root.resolved = true;
        return { thread: nodeOf(call, input.threadId) };
      },
    },
  },
};
