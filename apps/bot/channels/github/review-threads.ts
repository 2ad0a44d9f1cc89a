import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Item, ReviewThread } from "../../../../core/forge/forge.ts";
import type { Client } from "./api.ts";
import { ignoring } from "./errors.ts";
import { pageInfo } from "./graph-shapes.ts";
import { toLineRemark } from "./messages.ts";
import { id, reviewComment } from "./payloads.ts";
import type { Sending } from "./posts.ts";
import { reviewThread, rootOf } from "./threads.ts";

const MAX_COMMENTS = 1000;

/** REST has the comments, but only GraphQL knows whether a thread is resolved. */
const STATES = `query ($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
    pageInfo { hasNextPage endCursor }
  } } }
}`;
const RESOLVE = "mutation ($id: ID!) { resolveReviewThread(input: { threadId: $id }) { clientMutationId } }";

const state = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  comments: z.object({ nodes: z.object({ fullDatabaseId: id }).array() }),
});
const states = z
  .object({
    repository: z.object({ pullRequest: z.object({ reviewThreads: z.object({ nodes: state.array(), pageInfo }) }) }),
  })
  .transform((data) => data.repository.pullRequest.reviewThreads);
const line = z.number().nullish();
const comment = reviewComment.extend({ start_line: line, original_line: line, original_start_line: line });

/** By the id of each thread's first comment. */
async function statesOf(client: Client, number: number) {
  const found = new Map<string | undefined, z.infer<typeof state>>();
  for (let after: string | null = null; ; ) {
    const page: z.infer<typeof states> = await client.query(STATES, { ...client.repository, number, after }, states);
    for (const each of page.nodes) found.set(each.comments.nodes[0]?.fullDatabaseId, each);
    if (!page.pageInfo.hasNextPage) return found;
    after = page.pageInfo.endCursor;
  }
}

export async function reviewThreads(client: Client, slug: string, pull: Item): Promise<ReviewThread[]> {
  const { number } = pull;
  const comments = await client.list(`/pulls/${number}/comments`, comment.array(), { last: MAX_COMMENTS });
  if (comments.length === 0) return [];
  const known = await statesOf(client, number).catch(ignoring("not_found"));
  const threads = new Map<string, ReviewThread>();
  for (const row of comments) {
    const id = row.in_reply_to_id ?? row.id;
    const isOutdated = !row.line && Boolean(row.original_line);
    const thread = threads.get(id) ?? {
      id,
      path: row.path,
      line: row.line ?? row.original_line ?? undefined,
      startLine: (isOutdated ? row.original_start_line : row.start_line) ?? undefined,
      hunk: row.diff_hunk,
      isOutdated,
      isResolved: known?.get(id)?.isResolved ?? false,
      remarks: [],
      thread: reviewThread(pull.thread, row),
    };
    thread.remarks.push(toLineRemark(slug, row));
    threads.set(id, thread);
  }
  return [...threads.values()];
}

export function resolveWrite({ client, thread }: Sending): Write {
  return {
    recovery: "repeat",
    async send(signal) {
      const found = (await statesOf(client, thread.number ?? 0)).get(rootOf(thread));
      if (!found) throw new OutsideError("not_found", "That review thread has been deleted");
      if (!found.isResolved) await client.mutate(RESOLVE, { id: found.id }, z.unknown(), signal);
      return { id: found.id, url: thread.url ?? undefined };
    },
  };
}
