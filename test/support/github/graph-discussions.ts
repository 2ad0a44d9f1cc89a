import { connection, type Graph, need, nodeOf, refuseGraph } from "./graph.ts";
import { readable } from "./graph-core.ts";

const discussionsOf = (call) => readable(call).flatMap((repo) => repo.discussions);
const holding = (call, post) => discussionsOf(call).find(({ posts }) => posts.includes(post));
const under = ({ posts }, id) => posts.filter(({ parent_id }) => parent_id === id);
const asBot = ({ github }) => ({ by: github.bot.login, silent: !github.echoes });

function changed(call, id: string) {
  need(call, "discussions", "write");
  return nodeOf(call, id);
}

export const discussionGraph: Graph = {
  nodes: (call) => discussionsOf(call).flatMap((discussion) => [discussion, ...discussion.posts]),
  typeOf: ({ html_url }) => html_url?.includes("#discussioncomment-") && "DiscussionComment",
  resolvers: {
    Repository: {
      discussion(repo, { number }, call) {
        need(call, "discussions");
        return (
          repo.discussions.find((each) => each.number === number) ??
          refuseGraph("NOT_FOUND", `Could not resolve to a Discussion with the number of ${number}.`)
        );
      },
      discussions(repo, args, call) {
        need(call, "discussions");
        return connection(
          repo.discussions.toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt)),
          args,
        );
      },
    },
    Discussion: {
      comments: (discussion, args) => connection(under(discussion, null), args),
      isAnswered: ({ posts }) => posts.some(({ isAnswer }) => isAnswer),
    },
    DiscussionComment: {
      databaseId: ({ id }) => id,
      url: ({ html_url }) => html_url,
      replies: (post, args, call) => connection(under(holding(call, post), post.id), args),
      replyTo: (post, _, call) => holding(call, post).posts.find(({ id }) => id === post.parent_id),
    },
    Mutation: {
      addDiscussionComment(_, { input: { discussionId, replyToId, body } }, call) {
        const discussion = changed(call, discussionId);
        const root = replyToId && nodeOf(call, replyToId);
        if (root?.parent_id) refuseGraph("UNPROCESSABLE", "Parent comment is already in a thread, cannot reply to it");
        const comment = discussion.add(body, root?.id ?? null, asBot(call).by);
        void discussion.announce("created", comment, asBot(call));
        return { comment };
      },
      updateDiscussionComment(_, { input }, call) {
        const comment = changed(call, input.commentId);
        void holding(call, comment).editPost(comment, input.body, asBot(call));
        return { comment };
      },
      deleteDiscussionComment(_, { input }, call) {
        const comment = changed(call, input.id);
        void holding(call, comment).removePost(comment, asBot(call));
        return { comment };
      },
      addReaction(_, { input }, call) {
        const subject = changed(call, input.subjectId);
        (holding(call, subject) ?? subject).reactions.push({ on: subject.body, content: input.content });
        return { subject };
      },
    },
  },
};
