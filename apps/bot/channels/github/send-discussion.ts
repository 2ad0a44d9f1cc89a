import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import type { Sent } from "../../../../core/effects/effect.ts";
import type { Address } from "../../../../core/places/places.ts";
import type { Client } from "./api.ts";
import { readDiscussion } from "./discussions.ts";
import { ignoring } from "./errors.ts";
import { mark, markerOf } from "./marker.ts";
import { findMarked, type Sending } from "./posts.ts";
import type { Parameters } from "./request.ts";

// Discussions have no REST API. The id of a `Sent` is a comment's node id.

const CHAIN = "query ($id: ID!) { node(id: $id) { ... on DiscussionComment { id replyTo { id } } } }";
const ADD = `mutation ($input: AddDiscussionCommentInput!) { added: addDiscussionComment(input: $input) { comment { id url } } }`;
const EDIT = `mutation ($input: UpdateDiscussionCommentInput!) { updateDiscussionComment(input: $input) { clientMutationId } }`;
const DELETE = `mutation ($input: DeleteDiscussionCommentInput!) { deleteDiscussionComment(input: $input) { clientMutationId } }`;
const REACT = "mutation ($input: AddReactionInput!) { addReaction(input: $input) { clientMutationId } }";

const identified = z.object({ id: z.string() });
const chain = z.object({ node: identified.partial().extend({ replyTo: identified.nullish() }).nullable() });
const added = z.object({ added: z.object({ comment: identified.extend({ url: z.string() }) }) });
const noded = z.object({ node: z.string() });

async function change<Data>(
  client: Client,
  query: string,
  input: Parameters,
  data: z.ZodType<Data>,
  signal?: AbortSignal,
) {
  await client.require({ discussions: "write" });
  return client.mutate(query, { input }, data, signal);
}

async function remove(client: Client, { id }: Sent, signal?: AbortSignal): Promise<void> {
  await change(client, DELETE, { id }, z.unknown(), signal).catch(ignoring("not_found"));
}

/** A reply can only be to the comment that begins a chain. The opening post, or a comment that is gone, has none. */
async function chainOf({ client, effect: { content } }: Sending, signal: AbortSignal): Promise<string | undefined> {
  const id = "replyTo" in content && content.replyTo?.node;
  if (!id) return undefined;
  const { node } = await client.query(CHAIN, { id }, chain, { signal, isPartial: true });
  return node?.replyTo?.id ?? node?.id;
}

export const inDiscussion = {
  comment(sending: Sending, part: number, text: string): Write {
    const { client, effect, thread } = sending;
    const fields = { discussionId: noded.parse(thread.address).node, body: mark(markerOf(effect.id, part), text) };
    return {
      recovery: "look_up",
      async send(signal) {
        const input = { ...fields, replyToId: await chainOf(sending, signal) };
        return (await change(client, ADD, input, added, signal)).added.comment;
      },
      // In every chain, since the comment that it answered may have been deleted meanwhile.
      async find() {
        const { comments } = await readDiscussion(client, thread.number ?? 0, Number.POSITIVE_INFINITY);
        const found = await findMarked(sending, comments, part);
        return found && { id: found.node_id, url: found.html_url };
      },
      retract: (sent) => remove(client, sent),
    };
  },
  edit({ client, effect }: Sending, replaces: Sent, text: string): Write {
    const input = { commentId: replaces.id, body: mark(markerOf(effect.id, 0), text) };
    return {
      recovery: "repeat",
      send: (signal) => change(client, EDIT, input, z.unknown(), signal).then(() => replaces),
    };
  },
  removal: ({ client }: Sending, message: Sent): Write => ({
    recovery: "repeat",
    send: (signal) => remove(client, message, signal).then(() => message),
  }),
  reaction({ client }: Sending, message: Address): Write {
    const input = { subjectId: message.node, content: "EYES" };
    const sent = { id: `${message.node}:eyes` };
    return { recovery: "repeat", send: (signal) => change(client, REACT, input, z.unknown(), signal).then(() => sent) };
  },
};
