import type { IncomingMessage, ServerResponse } from "node:http";
import type { Identity } from "../database/generated/client.ts";
import type { Effect, Sent } from "../effects/effect.ts";
import type { Attachment, IncomingEvent } from "../events/event.ts";
import { type Actor } from "../events/event.ts";
import type { LinkReader } from "../events/linked.ts";
import type { Branches } from "../forge/branches.ts";
import type { Forge } from "../forge/forge.ts";
import type { Log } from "../logs/log.ts";
import type { SeenAccount } from "../people/logins.ts";
import type { Address, IncomingPlace, Place } from "../places/places.ts";
import type { IncomingThread, Thread } from "../threads/threads.ts";
import { type Span } from "../time.ts";
import { type Drafter } from "./drafter.ts";

/** One outside service. Whatever fails out there is thrown as an `OutsideError`. */
export interface Channel extends LinkReader {
  readonly name: string;
  /** POST handlers by path. Each answers 2xx only after `ChannelHost.receive` has resolved. */
  readonly routes: Record<string, (request: IncomingMessage, response: ServerResponse) => Promise<void>>;
  /** One sentence for the model on how people write here. */
  readonly manner: string;
  /** Its Threads are kept in Heddle alone, and each is read only by whoever writes in it. */
  readonly isInternal?: true;
  /** A button can both open a page and tell Heddle who pressed it. */
  readonly hasLinkButtons?: true;
  /** What it has sent stays as it is, so it shows no status. */
  readonly cannotEdit?: true;
  /** Anyone can write to Heddle there, so a stranger's DM gets a code by which an admin lets them in. */
  readonly hasPairing?: true;
  readonly forge?: Forge;
  readonly branches?: (place: Place) => Branches;

  /** Throws a `SettingError` when the credentials are refused, and outlives a service that is down. */
  start(): Promise<void>;
  stop(): Promise<void>;
  /** One harmless read that shows whether the service answers and takes the credentials. */
  check?(): Promise<unknown>;
  /** What it has started without, and how an admin mends that. */
  warning?(): string | undefined;
  /** What people write to address Heddle: `@heddle`. */
  mention(): string;
  /** The link by which an admin adds Heddle to a server of theirs. */
  invitation?(): string | undefined;
  /** What notifies one of its people, where their name is enough to write it. */
  mentionOf?(name: string): string;
  /** What the addresses of its own pages begin with. A model may link to any of them. */
  site?(): string | undefined;
  /** Whether the service itself counts this actor as one of the Place's own people. */
  trusts(actor: string, place: Place): Promise<boolean>;
  /** Whoever has a login now, where logins can change hands. Any of its Places serves to ask in. */
  findAccount?(login: string, place: Place): Promise<SeenAccount | undefined>;
  /** What was said in a Thread so far, oldest first, under the keys that its Events would have had. */
  history?(thread: Thread): Promise<IncomingEvent[]>;
  /**
   * What was said in a whole chat in a span of time, in batches, also before Heddle came. `isStored` says whether Heddle
   * has that many messages of a Thread already. Returns what it had to leave out, in a sentence, if anything.
   */
  readBack?(place: Place, span: Span, isStored: IsStored): AsyncGenerator<IncomingEvent[], string | undefined>;
  /** Those of its people who go by this name or id, where it has a directory. */
  findPeople?(name: string): Promise<Actor[]>;
  /** Whether one of its people can read a Place. With no `mentionOf`, it must notify whom a message is `to`. */
  isReader?(actor: string, place: Place): Promise<boolean>;
  /**
   * Where each message names its readers: those of a Place, which then reads what all of them may. Writing to anyone
   * but those who asked takes an Approval.
   */
  readersOf?(place: Place): string[];
  /** Outsiders write there to the team, and not to Heddle. Only a message that is `approved` leaves it. */
  isSharedInbox?(place: Place): boolean;
  /** The DM with one of this Channel's people, where it has such a thing. */
  direct?(actor: string): Promise<IncomingThread>;
  /** The IANA time zone in one of its people's profile. */
  timeZone?(actor: string): Promise<string | undefined>;
  /** A file's bytes. One that is over `maxBytes`, or is not what it claims to be, is refused as `invalid`. */
  download?(file: Attachment, maxBytes: number): Promise<Buffer>;
  /** Whether a text links to files that its Event would have, where files are only links. */
  linksFiles?(text: string): boolean;
  /** A link that opens a DM with Heddle and says `start <code>` there. */
  startLink?(code: string): Promise<string>;
  /**
   * The outside writes that make up an Effect, in order, and the same ones each time. Sends nothing.
   * `replaces` is the message that the Effect's slot already has: edit it in place, or for a `removal` delete it.
   */
  plan(effect: Effect, thread: Thread, replaces?: Sent): Write[];
  /** Shows an answer while it is written. Each answer gets one of its own. */
  drafter?(thread: Thread): Drafter;
  /** Does the costly part of `plan` beforehand, with pauses for other work. */
  prepare?(effect: Effect): Promise<unknown>;
}

export type IsStored = (threadKey: string, messages: number) => Promise<boolean>;

export type Write = {
  /** One try, with no retry after a missing answer. Nothing may be sent once `signal` has aborted. */
  send(signal: AbortSignal): Promise<Sent>;
} & (
  | { /** Doing it twice is harmless: an edit, a reaction. */ recovery: "repeat" }
  | {
      recovery: "look_up";
      /** Looks for this write's marker on Heddle's own messages. */
      find(): Promise<Sent | undefined>;
      /** Takes back a copy that turned out to be the second. */
      retract(sent: Sent): Promise<void>;
    }
  | { /** It cannot be looked up, and silence is worse than a repeat. */ recovery: "resend_once" }
  | { /** It cannot be looked up, and twice would do harm. */ recovery: "none" }
);

/** What Heddle hands to a Channel. */
export interface ChannelHost {
  readonly log: Log;
  /** Where others reach this server, with no slash at its end. */
  readonly publicUrl?: string;
  /** A folder of the Channel's own under the data folder, for what can be fetched again. */
  readonly cacheFolder: string;
  /** Resolves once the Events are durably stored, or found to be duplicates. */
  receive(events: IncomingEvent[]): Promise<void>;
  /** Stores what was said before Heddle came, as context only. */
  import(events: IncomingEvent[]): Promise<void>;
  /**
   * Keeps `work` running on one process at a time, and starts it again if it ends or throws. Its signal aborts
   * when this process has lost the turn. Returns a function that stops it.
   */
  runAlone(name: string, work: (signal: AbortSignal) => Promise<void>): () => Promise<void>;
  join(places: IncomingPlace[]): Promise<void>;
  /** Heddle was removed from the Places whose address holds all of these values. */
  leave(address: Address): Promise<void>;
  /** The actor that an account is known as. A new account, or a new login of one, is stored. */
  recognise(account: SeenAccount): Promise<string>;
  identityOf(actor: string): Promise<Identity | undefined>;
  /** Small JSON values that outlive a restart. */
  load(key: string): Promise<unknown>;
  save(key: string, value: Address): Promise<void>;
}

export async function planWrites(channel: Channel, effect: Effect, thread: Thread, replaces?: Sent): Promise<Write[]> {
  if (effect.content.kind === "removal" && !replaces) return [{ recovery: "repeat", send: async () => ({ id: "" }) }];
  await channel.prepare?.(effect);
  return channel.plan(effect, thread, replaces);
}
