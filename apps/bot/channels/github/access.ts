import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { LookUps } from "../../../../core/channels/look-ups.ts";
import type { Place } from "../../../../core/places/places.ts";
import type { Api, Client } from "./api.ts";
import { ignoring } from "./errors.ts";
import { account, type User } from "./payloads.ts";
import { CHANNEL, seenAccountOf } from "./threads.ts";

const ANSWER_TTL_MS = 60_000;

/** "Maintain" is given as `write`, and "triage" as `read`. */
const granted = z.object({ permission: z.string(), user: account.nullish() });

const bare = (name: string) => name.slice(`${CHANNEL}:`.length);

export type Access = ReturnType<typeof createAccess>;

export function createAccess(api: Api, host: ChannelHost) {
  const answers = new LookUps<string | undefined>(ANSWER_TTL_MS);

  async function findUser(client: Client, route: string, parameters: Record<string, string>) {
    return (await client.ask({ route, parameters, schema: account }).catch(ignoring("not_found")))?.data;
  }

  /** The account as it is called today, which only its id can tell. */
  async function userOf(client: Client, actor: string): Promise<User | undefined> {
    const known = await host.identityOf(actor);
    if (!known) return findUser(client, "GET /users/{login}", { login: bare(actor) });
    const user = await findUser(client, "GET /user/{id}", { id: bare(known.userId) });
    if (user) await host.recognise(seenAccountOf(user));
    return user;
  }

  /** GitHub answers by login, so the answer counts only if it is about this very account. */
  async function permissionAs(client: Client, actor: string, login: string): Promise<string | undefined> {
    const answer = await client
      .get("/collaborators/{login}/permission", granted, { login })
      .catch(ignoring("not_found", "permission"));
    const isTheirs = !answer?.user || (await host.recognise(seenAccountOf(answer.user))) === actor;
    return isTheirs ? answer?.permission : undefined;
  }

  async function permissionOf(client: Client, actor: string): Promise<string | undefined> {
    const known = await host.identityOf(actor);
    // An actor that has been read but not heard from may have its id after a dot.
    if (!known) return permissionAs(client, actor, bare(actor).replace(/\..*/, ""));
    const login = known.login && bare(known.login);
    const permission = login && (await permissionAs(client, actor, login));
    if (permission) return permission;
    const now = (await userOf(client, actor))?.login.toLowerCase();
    return now && now !== login ? permissionAs(client, actor, now) : undefined;
  }

  async function holds(actor: string, place: Place, permissions: string[]): Promise<boolean> {
    if (!actor.startsWith(`${CHANNEL}:`) || !bare(actor)) return false;
    const permission = await answers.ensure(`${place.id} ${actor}`, () => permissionOf(api.of(place), actor));
    return permissions.includes(permission ?? "none");
  }

  return {
    userOf,
    findAccount: async (login: string, place: Place) => {
      const user = await findUser(api.of(place), "GET /users/{login}", { login: bare(login) });
      return user && seenAccountOf(user);
    },
    trusts: (actor: string, place: Place) => holds(actor, place, ["admin", "write"]),
    canRead: async (actor: string, place: Place) =>
      place.visibility === "public" || holds(actor, place, ["admin", "write", "read"]),
  };
}
