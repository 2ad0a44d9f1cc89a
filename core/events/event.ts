import type { ActorKind, EventKind, Event as EventRow } from "../database/generated/client.ts";
import type { Address } from "../places/places.ts";
import type { IncomingThread } from "../threads/threads.ts";
import type { Exposure } from "./exposure.ts";

export type Actor = {
  /** The Channel's name and its lower-case login or user id, as in `HEDDLE_ADMINS`: `github:ada`. */
  id: string;
  /** Where a login can change hands, what outlives it: `github:583231`. */
  userId?: string;
  /** The Channel's hint that they are none of the Place's people. It decides who waits, and never who is trusted. */
  isOutsider?: boolean;
  name: string;
  kind: ActorKind;
};

/** A file sent with a message. It is fetched only if the message is to be handled, or a Session opens it. */
export type Attachment = {
  name: string;
  mimeType: string;
  bytes?: number;
  address: Address;
  /** People go on editing it, so it is fetched each time that it is opened. */
  isLive?: boolean;
  /** Once it has been fetched: its words, or why it could not be read. */
  text?: string;
  fault?: string;
};

export type EventDetails = {
  /** How the Channel finds this message, to react to it. */
  message?: Address;
  /** Of the issue or pull request, as of this Event. */
  labels?: string[];
  /** Files that a push changed, or the one that a review comment is on. */
  paths?: string[];
  /** Of a revision: the branch that the pull request is into, whether it is a draft, and whether a bot opened it. */
  base?: string;
  draft?: boolean;
  byBot?: boolean;
  /** The commit of a revision, a push or a CI result. */
  sha?: string;
  /** The commit as which a merge queue tries the pull request, and on which it awaits the checks. */
  queuedAs?: string;
  /** Of a CI result (`success`, `failure` …) or a review (`approved`, `changes_requested` …). */
  conclusion?: string;
  /** What the message answers or points at: a quoted message, a diff hunk. */
  quote?: string;
  /** The `Sent` id of the message of Heddle's that this one replies to. */
  replyTo?: string;
  /** By which people mention its actor, where that is neither their name nor their account. It can change hands. */
  handle?: string;
  /** In a shared inbox: the addresses that a reply to it would go to. */
  recipients?: string[];
  /** It is the first message of a post in a forum. */
  opensPost?: true;
  /** It is the press of a button, whose command is its `ask`. */
  pressed?: boolean;
  files?: Attachment[];
  /** It is one of several messages that were sent as one, and are admitted as one. */
  album?: { id: string; hasCaption: boolean };
  /** Its author's next message, if it comes at once, is more of it: the rest of a paste, or a comment on a forward. */
  mayGoOn?: true;
  /** It belongs to its author's last message, if it came at once after that, as a forward does to a comment. */
  mayFollow?: true;
  /** It looked like a stranger's as it came in, and so waits behind the others for admission. */
  isBehind?: true;
  /** Of a message that held credentials: a mark for each, by which it is known again. */
  pasted?: string[];
  /** Of a command: what follows its name. */
  argument?: string;
  /** Of Heddle's own message: whom it answers. */
  to?: string;
  /** Of an issue or a pull request that Heddle opened: the Effect that did. */
  effectId?: string;
  /** Of an opening post as last edited: its words are now a model's. */
  isRewritten?: true;
  /** Whose words it holds besides its actor's: a forward's, a quoted person's, an editor's. */
  exposure?: Exposure;
};

export type IncomingEvent = {
  /** The identity of what happened, the same in every delivery of it and in a Thread's history. */
  key: string;
  channel: string;
  /** Absent for what belongs to no topic, which is stored only for its receipt. */
  thread?: IncomingThread;
  /** `revision` is a pull request having a head to review: opened, pushed to, reopened, made ready or given a new base. */
  kind: EventKind;
  actor: Actor;
  /** The key of the message that an edit or a deletion changes. */
  subject?: string;
  /** A message's Markdown, or one plain sentence on what happened. */
  text: string;
  /** Present only when the actor addresses Heddle: their words without its name. */
  ask?: string;
  /** What that says, if it is a command. No Channel sets it. */
  command?: { name: string; argument?: string };
  url?: string;
  details?: EventDetails;
  sentAt: Date;
};

export type Event = Omit<EventRow, "details"> & { details: EventDetails };

/** Heddle's message is stored as an Event under this key, so that it is known again in an echo or a history. */
export const ownMessageKey = (effectId: string): string => `effect:${effectId}`;

export const effectOfKey = (key: string): string | undefined => /^effect:(.+)/.exec(key)?.[1];

/** Something that Heddle itself said, did or found on a Channel, just now. */
export function ownEvent(channel: string, fields: Pick<IncomingEvent, "key" | "kind" | "text" | "details">) {
  const actor: Actor = { id: `${channel}:heddle`, name: "Heddle", kind: "self" };
  return { ...fields, channel, actor, sentAt: new Date() };
}
