import type { APIUser } from "@discordjs/core";
import { LookUps } from "../../../../core/channels/look-ups.ts";
import type { Actor } from "../../../../core/events/event.ts";
import { bestNamed } from "../../../../core/people/names.ts";
import type { IncomingThread } from "../../../../core/threads/threads.ts";
import { DAY_MS, MINUTE_MS } from "../../../../core/time.ts";
import type { Call } from "./api.ts";
import { ifHidden } from "./errors.ts";
import type { Servers } from "./servers.ts";
import { actorId, actorOf, directThread, userIdOf } from "./threads.ts";

type Membership = { user: APIUser; roles: string[] };

/** Discord tells of a member's new roles only under another privileged intent, so they are not kept for long. */
const TTL_MS = MINUTE_MS;

export class People {
  readonly #members = new LookUps<Membership | undefined>(TTL_MS);
  readonly #dms = new LookUps<IncomingThread>(DAY_MS);

  constructor(
    private readonly call: Call,
    private readonly servers: Servers,
    readonly trustedRoles: string[],
  ) {}

  member(guild: string, userId: string): Promise<Membership | undefined> {
    return this.#members.ensure(`${guild} ${userId}`, () =>
      this.call((api) => api.guilds.getMember(guild, userId)).catch(ifHidden),
    );
  }

  /** What a member does comes with their roles as they are now. */
  meet(guild: string, user: APIUser, roles: string[]): Actor {
    this.#members.set(`${guild} ${user.id}`, Promise.resolve({ user, roles }));
    return { ...actorOf(user), isOutsider: !this.hasTrustedRole(guild, roles) };
  }

  /** Every member has the role whose id is the server's. */
  hasTrustedRole(guild: string, roles: string[]): boolean {
    return [guild, ...roles].some((role) => this.trustedRoles.includes(role));
  }

  async isTrusted(userId: string): Promise<boolean> {
    for (const guild of await this.homes()) {
      const member = await this.member(guild, userId);
      if (member && this.hasTrustedRole(guild, member.roles)) return true;
    }
    return false;
  }

  /** The servers that have a trusted role. Anyone may have added the bot to any other. */
  async homes(): Promise<string[]> {
    if (this.trustedRoles.length === 0) return [];
    const guilds = (await this.servers.all()).map(({ guild }) => guild);
    return guilds.filter(({ roles }) => roles.some(({ id }) => this.trustedRoles.includes(id))).map(({ id }) => id);
  }

  /** Anyone can join under any name, so a name finds only the trusted. An id finds any member. */
  async find(name: string): Promise<Actor[]> {
    const found = /^discord:\d+$/.test(name) ? await this.#withId(userIdOf(name)) : await this.#named(name);
    return found.map(({ user }) => actorOf(user)).filter(({ kind }) => kind === "person");
  }

  async #withId(userId: string): Promise<Membership[]> {
    for (const guild of await this.servers.ids()) {
      const member = await this.member(guild, userId);
      if (member) return [member];
    }
    return [];
  }

  async #named(name: string): Promise<Membership[]> {
    const query = name.trim().replace(/^@/, "").slice(0, 32);
    if (!query || name.startsWith(actorId(""))) return [];
    const trusted = [];
    for (const guild of await this.homes()) {
      const members = await this.call((api) => api.guilds.searchForMembers(guild, { query, limit: 1000 }));
      trusted.push(...members.filter(({ roles }) => this.hasTrustedRole(guild, roles)));
    }
    return bestNamed(name, trusted, ({ nick, user }) => [
      nick ?? undefined,
      user.global_name ?? undefined,
      user.username,
    ]);
  }

  /** Its Place is dated so as never to replace what the person's own messages have told. */
  direct(userId: string): Promise<IncomingThread> {
    return this.#dms.ensure(userId, async () => {
      const { id, recipients = [] } = (await this.call((api) => api.users.createDM(userId))) as DM;
      return directThread(id, recipients[0] ?? (await this.call((api) => api.users.get(userId))), new Date(0));
    });
  }
}

type DM = { id: string; recipients?: APIUser[] };
