import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { LookUps } from "../../../../core/channels/look-ups.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import { type Place } from "../../../../core/places/places.ts";
import { MINUTE_MS } from "../../../../core/time.ts";
import type { Api } from "./api.ts";
import type { Background } from "./background.ts";
import type { Deadline } from "./deadline.ts";
import { ignoring } from "./errors.ts";
import { type Conversation, conversation, id } from "./payloads.ts";
import type { People } from "./people.ts";
import { channelOfPlace, NEVER, unknownPlace } from "./threads.ts";

const TTL_MS = 5 * MINUTE_MS;

type Account = { place: IncomingPlace; isJoined: boolean };

/** Who can read each channel. An account is dated from when its look-up began, so a stale one replaces nothing newer. */
export class Places {
  readonly #accounts = new LookUps<Account>(TTL_MS);
  readonly #openNames = new LookUps<string | undefined>(TTL_MS);
  /** Policies know a channel by its name, so that outlasts a failed look-up. */
  readonly #lastNames = new Map<string, string>();
  /** A look-up learns this first, and may then take long over the members. */
  readonly #joined = new Map<string, boolean>();

  constructor(
    private readonly api: Api,
    private readonly people: People,
    private readonly host: ChannelHost,
    private readonly background: Background,
  ) {}

  lookUp(channel: string): Promise<Account> {
    return this.#accounts.ensure(channel, () => this.#fetch(channel));
  }

  /** Undefined when Slack has not said in time. */
  async isJoined(channel: string, deadline: Deadline): Promise<boolean | undefined> {
    const refused = (error: unknown) => {
      if (!(error instanceof OutsideError) || error.isPassing) throw error;
      return { isJoined: this.#joined.get(channel) ?? false };
    };
    return (await deadline(this.lookUp(channel).catch(refused)))?.isJoined ?? this.#joined.get(channel);
  }

  /** A look-up that is slow, or fails in passing, leaves what is stored alone. One that Slack refuses narrows it. */
  async get(channel: string, deadline: Deadline): Promise<IncomingPlace> {
    const doubt = justBefore();
    const refused = (error: unknown) => {
      if (!(error instanceof OutsideError) || error.isPassing) throw error;
      return { place: this.#unknown(channel, doubt) };
    };
    const found = await deadline(this.lookUp(channel).catch(refused));
    if (!found) this.#mend(channel);
    return found?.place ?? this.#unknown(channel, NEVER);
  }

  /**
   * Something has changed. Unless that `isHarmless` to who can read the channel, what is stored no longer holds,
   * and is replaced before this resolves.
   */
  async refresh(channel: string, deadline: Deadline, isHarmless = false): Promise<IncomingPlace> {
    this.forget(channel);
    const doubt = isHarmless ? NEVER : justBefore();
    const found = await deadline(this.lookUp(channel));
    const account = found ?? { place: this.#unknown(channel, doubt), isJoined: true };
    await this.#store(account);
    if (!found) this.#mend(channel);
    return account.place;
  }

  async refreshThoseOf(userId: string, deadline: Deadline): Promise<void> {
    this.#accounts.clear();
    const refreshAll = async () => {
      const args = { user: userId, types: "public_channel,private_channel,mpim", exclude_archived: true, limit: 999 };
      for await (const page of this.api.pages(
        "users.conversations",
        args,
        z.object({ channels: z.object({ id }).array() }),
      )) {
        await Promise.all(page.channels.map((each) => this.refresh(each.id, deadline)));
      }
    };
    await deadline(this.background.run(`channels of ${userId}`, refreshAll));
  }

  async isReader(userId: string, place: Place): Promise<boolean> {
    if (place.visibility === "team" && (await this.people.isMember(userId))) return true;
    for await (const { members } of this.#members(channelOfPlace(place))) if (members.includes(userId)) return true;
    return false;
  }

  forget(channel: string): void {
    this.#accounts.delete(channel);
    this.#openNames.delete(channel);
  }

  /** A private channel's name is not for everyone who can see its id. */
  openName(channel: string): Promise<string | undefined> {
    return this.#openNames.ensure(channel, async () => {
      const info = await this.#info(channel);
      return info?.is_private === false ? info.name : undefined;
    });
  }

  #unknown(channel: string, asOf: Date): IncomingPlace {
    return unknownPlace(channel, asOf, `#${this.#lastNames.get(channel) ?? channel}`);
  }

  #mend(channel: string): void {
    void this.background.run(`place ${channel}`, async () => this.#store(await this.lookUp(channel)));
  }

  #store({ place, isJoined }: Account): Promise<void> {
    return isJoined ? this.host.join([place]) : this.host.leave(place.address);
  }

  async #info(channel: string): Promise<Conversation | undefined> {
    const asked = this.api.call("conversations.info", { channel }, z.object({ channel: conversation }));
    return (await asked.catch(ignoring("channel_not_found")))?.channel;
  }

  async #fetch(channel: string): Promise<Account> {
    const asOf = new Date();
    this.#joined.delete(channel);
    const info = await this.#info(channel);
    if (!info) return { place: this.#unknown(channel, asOf), isJoined: false };
    if (info.name) this.#lastNames.set(channel, info.name);
    const isJoined = info.is_member !== false && !info.is_archived;
    this.#joined.set(channel, isJoined);
    const isShared = info.is_shared || info.is_ext_shared || info.is_pending_ext_shared;
    const hasOutsiders = isShared || (await this.#hasGuests(channel));
    const visibility = info.is_private === false && !info.is_mpim && !hasOutsiders ? "team" : "restricted";
    const place = { ...this.#unknown(channel, asOf), visibility, hasOutsiders } as const;
    return { place, isJoined };
  }

  async #hasGuests(channel: string): Promise<boolean> {
    for await (const { members } of this.#members(channel)) if (await this.people.anyOutsider(members)) return true;
    return false;
  }

  #members(channel: string) {
    return this.api.pages("conversations.members", { channel, limit: 1000 }, z.object({ members: id.array() }));
  }
}

/** Earlier than any look-up that is yet to begin. */
const justBefore = () => new Date(Date.now() - 1);
