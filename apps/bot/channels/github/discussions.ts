import { z } from "zod";
import type { Client } from "./api.ts";
import { actor, graphItem, ITEM, nodes, WRITING, withState } from "./graph-shapes.ts";
import { type Comment, comment, type ItemData } from "./payloads.ts";
import { type Parameters } from "./request.ts";

/** Each of these comes with its latest replies. */
const COMMENTS_AT_ONCE = 50;
const MAX_REPLIES = 100;

const COMMENT = `${WRITING} id: databaseId deletedAt isAnswer`;
const READ = `query ($owner: String!, $name: String!, $number: Int!, $first: Int!, $before: String) {
  repository(owner: $owner, name: $name) { discussion(number: $number) { ${ITEM} category { name }
    comments(last: $first, before: $before) {
      pageInfo { hasPreviousPage startCursor }
      nodes { ${COMMENT} replies(last: ${MAX_REPLIES}) { nodes { ${COMMENT} } } }
    } } } }`;

const reply = comment.extend({ user: actor, deletedAt: z.string().nullable(), isAnswer: z.boolean() });
const comments = z.object({
  pageInfo: z.object({ hasPreviousPage: z.boolean(), startCursor: z.string().nullable() }),
  nodes: reply.extend({ replies: nodes(reply) }).array(),
});
const answer = z.object({ repository: z.object({ discussion: graphItem.extend({ comments }) }) });

/** `replyTo` is the link of the comment that begins its chain. */
type DiscussionComment = Comment & { isAnswer: boolean; replyTo?: string };

/** A discussion, with its latest `most` chains: oldest first, and each comment followed by its replies. */
export async function readDiscussion(client: Client, number: number, most: number) {
  await client.require({ discussions: "read" });
  const chains: z.infer<typeof comments>["nodes"] = [];
  for (let before: string | null = null; ; ) {
    const variables: Parameters = { ...client.repository, number, first: Math.min(most, COMMENTS_AT_ONCE), before };
    const { repository } = await client.query(READ, variables, answer);
    const { comments: page, ...opening } = repository.discussion;
    chains.unshift(...page.nodes);
    before = page.pageInfo.startCursor;
    if (page.pageInfo.hasPreviousPage && chains.length < most) continue;
    const all = chains.flatMap(({ replies, ...root }) => [
      root,
      ...replies.map((each) => ({ ...each, replyTo: root.html_url })),
    ]);
    // A deleted comment that has replies stays as an empty shell.
    const standing: DiscussionComment[] = all.filter(({ deletedAt }) => !deletedAt);
    return { item: withState(opening) as ItemData, comments: standing };
  }
}
