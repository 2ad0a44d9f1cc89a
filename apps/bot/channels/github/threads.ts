import { z } from "zod";
import type { Actor } from "../../../../core/events/event.ts";
import type { SeenAccount } from "../../../../core/people/logins.ts";
import type { IncomingPlace, Place } from "../../../../core/places/places.ts";
import type { IncomingThread, Thread } from "../../../../core/threads/threads.ts";
import type { Target } from "./app.ts";
import type { ItemData, RepositoryData, ReviewComment, User } from "./payloads.ts";

export const CHANNEL = "github";

const placeAddress = z.object({ repository: z.string(), installation: z.string().nullable() });
const reviewThreadAddress = z.object({ root: z.string() });

export function placeOf(repository: RepositoryData, installation: string | undefined): IncomingPlace {
  const isPublic = repository.private === false && (repository.visibility ?? "public") === "public";
  return {
    id: `${CHANNEL}:${repository.id}`,
    channel: CHANNEL,
    name: repository.full_name,
    hasUniqueName: true,
    visibility: isPublic ? "public" : "restricted",
    address: { repository: repository.id, installation: installation ?? null },
    asOf: repository.updated_at ?? new Date(0),
  };
}

export function asIncoming({ id, channel, name, visibility, address, asOf }: Place): IncomingPlace {
  return { id, channel, name, hasUniqueName: true, visibility, address: placeAddress.parse(address), asOf };
}

export function targetOf({ name, address }: { name: string; address: unknown }): Target & { id: string } {
  const { repository, installation } = placeAddress.parse(address);
  return { name, id: repository, installation: installation ?? undefined };
}

/** A bot is `name[bot]` in REST and `name` in GraphQL, where a person may have that login too. */
function actorId({ login, type }: User): string {
  const name = login.toLowerCase();
  return `${CHANNEL}:${type === "Bot" && !name.endsWith("[bot]") ? `${name}[bot]` : name}`;
}

export const isSelf = (user: User, slug: string): boolean => actorId(user) === actorId({ login: slug, type: "Bot" });

export const seenAccountOf = (user: User): SeenAccount => ({
  id: actorId(user),
  userId: user.id && `${CHANNEL}:${user.id}`,
});

const INSIDERS = ["OWNER", "MEMBER", "COLLABORATOR"];

/** `association` is what GitHub says of the author of an issue or a comment. */
export function actorOf(user: User, slug: string, association?: string | null): Actor {
  const kind = isSelf(user, slug) ? "self" : user.type === "Bot" ? "bot" : "person";
  const isOutsider = association && kind === "person" ? !INSIDERS.includes(association) : undefined;
  return { ...seenAccountOf(user), name: user.login, kind, isOutsider };
}

function begunBy(user: User): Pick<IncomingThread, "requester" | "requesterUserId"> {
  const { id, userId } = seenAccountOf(user);
  return { requester: id, requesterUserId: userId };
}

export const labelsOf = (item: ItemData): string[] => item.labels?.filter(Boolean) ?? [];

export function numberedThread(place: IncomingPlace, kind: "issue" | "pull", number: number): IncomingThread {
  return { key: `${place.id}:${number}`, place, kind, number, address: {} };
}

export function itemThread(place: IncomingPlace, item: ItemData): IncomingThread {
  return {
    ...numberedThread(place, item.head || item.pull_request ? "pull" : "issue", item.number),
    ...(item.category && { kind: "discussion", address: { node: item.node_id } }),
    title: item.title,
    url: item.html_url,
    ...begunBy(item.user),
  };
}

export function reviewThread(parent: IncomingThread, comment: ReviewComment): IncomingThread {
  const root = comment.in_reply_to_id ?? comment.id;
  return {
    key: `${parent.key}:review-thread:${root}`,
    place: parent.place,
    kind: "review_thread",
    parent,
    number: parent.number,
    title: parent.title,
    url: `${parent.url}#discussion_r${root}`,
    ...(root === comment.id ? begunBy(comment.user) : { requester: undefined }),
    address: { root },
  };
}

/** The id of a review thread's first comment. */
export const rootOf = (thread: Thread): string => reviewThreadAddress.parse(thread.address).root;

export function branchThread(place: IncomingPlace, branch: string): IncomingThread {
  return { key: `${place.id}:branch:${branch}`, place, kind: "branch", title: branch, address: { branch } };
}

/** For what happens in a repository, but on no branch or pull request that GitHub names. */
export function repositoryThread(place: IncomingPlace): IncomingThread {
  return { key: `${place.id}:repository`, place, kind: "repository", title: "", address: {} };
}
