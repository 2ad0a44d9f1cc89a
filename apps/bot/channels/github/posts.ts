import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import type { Effect, Sent } from "../../../../core/effects/effect.ts";
import type { Thread } from "../../../../core/threads/threads.ts";
import type { Client } from "./api.ts";
import { ignoring } from "./errors.ts";
import type { Identity } from "./identity.ts";
import { mark, markerOf } from "./marker.ts";
import { type Comment, comment, id, timestamp } from "./payloads.ts";
import { isSelf, rootOf } from "./threads.ts";

/** How far Heddle's clock may be ahead of GitHub's. */
const CLOCK_SLACK_MS = 24 * 3_600_000;

export type Sending = { client: Client; identity: Identity; effect: Effect; thread: Thread };
export type LookedUpWrite = Extract<Write, { recovery: "look_up" }>;

export const posted = z.object({ id, html_url: z.string() });

/** The id of a `Sent` is its path in the repository's API, such as `issues/comments/7`. */
export const sentIn = (folder: string, post: z.infer<typeof posted>): Sent => ({
  id: `${folder}/${post.id}`,
  url: post.html_url,
});

/** Narrows a list to what may have come of an Effect. */
export const sinceMade = ({ createdAt }: Effect) => ({ since: timestamp(createdAt.getTime() - CLOCK_SLACK_MS) });

export async function findMarked<Post extends Pick<Comment, "user" | "body">>(
  { identity, effect }: Sending,
  posts: Post[],
  part: number,
): Promise<Post | undefined> {
  const slug = await identity.slug();
  return posts.find(({ user, body }) => isSelf(user, slug) && body.startsWith(markerOf(effect.id, part)));
}

export async function remove(client: Client, path: string, signal?: AbortSignal): Promise<void> {
  await client.write("DELETE", `/${path}`, { schema: z.unknown(), signal }).catch(ignoring("not_found"));
}

/** Where a Thread's comments are listed, made and kept. */
function routesOf(thread: Thread) {
  const family = thread.kind === "review_thread" ? "pulls" : "issues";
  const list = `/${family}/${thread.number}/comments`;
  return {
    list,
    create: family === "pulls" ? `${list}/${rootOf(thread)}/replies` : list,
    folder: `${family}/comments`,
  };
}

export async function findComment(sending: Sending, part: number) {
  const { list, folder } = routesOf(sending.thread);
  const posts = await sending.client.list(list, comment.array(), sinceMade(sending.effect));
  const found = await findMarked(sending, posts, part);
  return found && { sent: sentIn(folder, found), body: found.body };
}

/** One part of an Effect as a comment, or in a review thread as a reply. */
export function commentWrite(sending: Sending, part: number, text: string): LookedUpWrite {
  const { client, effect, thread } = sending;
  const { create, folder } = routesOf(thread);
  const parameters = { body: mark(markerOf(effect.id, part), text) };
  return {
    recovery: "look_up",
    send: async (signal) => sentIn(folder, await client.write("POST", create, { parameters, schema: posted, signal })),
    find: async () => (await findComment(sending, part))?.sent,
    retract: (sent) => remove(client, sent.id),
  };
}
