import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { LookUps } from "../../../../core/channels/look-ups.ts";
import { type Actor } from "../../../../core/events/event.ts";
import { idsOf } from "../../../../core/ids.ts";
import { bestNamed } from "../../../../core/people/names.ts";
import { oneLine } from "../../../../core/text.ts";
import { MINUTE_MS } from "../../../../core/time.ts";
import type { Api } from "./api.ts";
import { ignoring } from "./errors.ts";
import type { Identity } from "./identity.ts";
import { id, type User, user } from "./payloads.ts";
import { actorId, isSlack, userIdOf } from "./threads.ts";

const TTL_MS = 15 * MINUTE_MS;
/** For more people than this, listing the workspace takes fewer calls than asking after each. */
const MAX_SINGLE_LOOK_UPS = 20;
const STAMP = "people";

export type Person = { name: string; standing: "member" | "outsider" | "bot" | "deactivated"; timeZone?: string };

export class People {
  readonly #people = new LookUps<Person>(TTL_MS);
  readonly #listing = new LookUps<User[]>(TTL_MS);
  readonly #dms = new LookUps<string>(TTL_MS);
  #stamp = "";

  constructor(
    private readonly api: Api,
    private readonly identity: Identity,
    private readonly host: ChannelHost,
  ) {}

  get(userId: string): Promise<Person> {
    return this.#people.ensure(userId, async () => {
      const asked = this.api.call("users.info", { user: userId }, z.object({ user }));
      const found = await asked.catch(ignoring("user_not_found", "user_not_visible"));
      return found ? this.#read(found.user) : { name: userId, standing: "outsider" };
    });
  }

  async isMember(userId: string): Promise<boolean> {
    await this.#catchUp();
    return (await this.get(userId)).standing === "member";
  }

  async anyOutsider(userIds: string[]): Promise<boolean> {
    await this.#catchUp();
    if (userIds.filter((each) => !this.#people.has(each)).length > MAX_SINGLE_LOOK_UPS) {
      await this.#listing.ensure("all", () => this.#list());
    }
    for (let from = 0; from < userIds.length; from += MAX_SINGLE_LOOK_UPS) {
      const people = await Promise.all(userIds.slice(from, from + MAX_SINGLE_LOOK_UPS).map((each) => this.get(each)));
      if (people.some(({ standing }) => standing === "outsider")) return true;
    }
    return false;
  }

  /** Those with this id, or with a name that is or begins with these words. Bots and those who have left are nobody. */
  async find(name: string): Promise<Actor[]> {
    await this.#catchUp();
    const ids = name.startsWith(actorId("")) ? [userIdOf(name)] : await this.#named(name);
    const found = await Promise.all(ids.map(async (userId) => ({ userId, ...(await this.get(userId)) })));
    // An id that Slack does not know stands in for its own name.
    return found
      .filter((each) => each.standing === "member" || (each.standing === "outsider" && each.name !== each.userId))
      .map((each) => ({ id: actorId(each.userId), name: each.name, kind: "person" }));
  }

  async #named(name: string): Promise<string[]> {
    const everyone = await this.#listing.ensure("all", () => this.#list());
    return idsOf(bestNamed(name, everyone, (each) => [each.profile?.display_name, each.real_name, each.name, each.id]));
  }

  /** The id of their DM with Heddle. */
  dm(userId: string): Promise<string> {
    const opened = z.object({ channel: z.object({ id }) });
    return this.#dms.ensure(
      userId,
      async () => (await this.api.call("conversations.open", { users: userId }, opened)).channel.id,
    );
  }

  /** Only one process hears of a change, so one that takes rights away is stamped where the others will see it. */
  async change(changed: User): Promise<Person> {
    const person = await this.#read(changed);
    this.#people.delete(changed.id);
    if (person.standing === "outsider" || person.standing === "deactivated")
      await this.host.save(STAMP, { stamp: randomUUID() });
    return person;
  }

  async #catchUp(): Promise<void> {
    const stamp = JSON.stringify(await this.host.load(STAMP)) ?? "";
    if (stamp === this.#stamp) return;
    this.#stamp = stamp;
    this.#people.clear();
    this.#listing.clear();
  }

  async #list(): Promise<User[]> {
    const stamp = this.#stamp;
    const everyone: User[] = [];
    for await (const { members } of this.api.pages(
      "users.list",
      { limit: 1000 },
      z.object({ members: user.array() }),
    )) {
      everyone.push(...members.filter(({ deleted }) => !deleted));
      if (stamp === this.#stamp) for (const member of members) this.#people.set(member.id, this.#read(member));
    }
    return everyone;
  }

  async #read(found: User): Promise<Person> {
    const { team_id: team } = await this.identity.get();
    const name = oneLine(found.profile?.display_name || found.real_name || found.name || found.id, 80);
    if (found.deleted) return { name, standing: "deactivated" };
    if (found.is_bot || isSlack(found.id)) return { name, standing: "bot" };
    const isLocal = found.team_id === team || found.enterprise_user?.teams.includes(team);
    const isGuest = found.is_restricted || found.is_ultra_restricted || found.is_stranger;
    return { name, standing: isLocal && !isGuest ? "member" : "outsider", timeZone: found.tz };
  }
}
