import type { ThreadKind, Thread as ThreadRow } from "../database/generated/client.ts";
import type { SeenAccount } from "../people/logins.ts";
import type { Address, IncomingPlace, Place } from "../places/place.ts";

export type Thread = ThreadRow & { place: Place };

export type IncomingThread = {
  /** Unique among all Channels. */
  key: string;
  place: IncomingPlace;
  kind: ThreadKind;
  /** A review thread's pull request. */
  parent?: IncomingThread;
  /** Of the issue or pull request. */
  number?: number;
  /** Where this, `url` or `requester` is left out, what is already known stays. */
  title?: string;
  /** In place of a title: the whole message that began it, which is cut only once it has been masked. */
  opening?: string;
  url?: string;
  /** The actor who began the topic. */
  requester?: string;
  /** As an Actor's `userId`. */
  requesterUserId?: string;
  address: Address;
};

/** A whole chat or a thread in one, as against anything in a repository. */
export const isChat = ({ kind }: { kind: ThreadKind }): boolean => kind === "chat" || kind === "thread";

/** Who began a Thread, and who began its parent. */
export const requestersOf = (thread?: IncomingThread): SeenAccount[] => [
  ...(thread?.requester ? [{ id: thread.requester, userId: thread.requesterUserId }] : []),
  ...(thread?.parent ? requestersOf(thread.parent) : []),
];

export function withRequesters(thread: IncomingThread, actorOf: (sighting: SeenAccount) => string): IncomingThread {
  const { requester: id, requesterUserId: userId, parent } = thread;
  return { ...thread, requester: id && actorOf({ id, userId }), parent: parent && withRequesters(parent, actorOf) };
}
