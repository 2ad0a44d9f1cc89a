import type { Probot } from "probot";
import { z } from "zod";
import { LookUps } from "../../../../core/channels/look-ups.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { ignoring, isKind } from "./errors.ts";
import { Limits } from "./limits.ts";
import { id } from "./payloads.ts";
import { type Answer, type Call, request } from "./request.ts";

/** A token lasts an hour, and a clone that has begun with one must have time to end. */
const TOKEN_TTL_MS = 45 * 60_000;
const START_TIMEOUT_MS = 5000;

/** `id` is unknown only while a repository is being looked up by name. With no name, it is a whole installation. */
export type Target = { name: string; id?: string; installation?: string };

const tokenKey = ({ installation, id, name }: Target) => `${installation}:${id ?? name}`;

/** What Heddle asks as the App itself, signed by Probot. */
export class App {
  readonly #tokens = new LookUps<string>(TOKEN_TTL_MS);
  readonly #limits = new Limits();

  constructor(private readonly probot: Probot) {}

  async slug(): Promise<string> {
    const schema = z.object({ slug: z.string() });
    return (await this.#ask({ route: "GET /app", schema, timeoutMs: START_TIMEOUT_MS })).slug;
  }

  async installationOf(name: string): Promise<string | undefined> {
    const route = `GET /repos/${name}/installation`;
    return (await this.#ask({ route, schema: z.object({ id }) }).catch(ignoring("not_found")))?.id;
  }

  /** Good for one repository, so that no redirect, stale name or search can reach another private one. */
  async token(target: Target): Promise<string> {
    try {
      return await this.#tokens.ensure(tokenKey(target), () => this.#createToken(target));
    } catch (error) {
      throw isKind(error, "no_answer") ? new OutsideError("unreachable", `No token: ${error.message}`) : error;
    }
  }

  forgetToken(target: Target): void {
    this.#tokens.delete(tokenKey(target));
  }

  async #createToken(target: Target): Promise<string> {
    const create = async (installation: string | undefined) => {
      if (!installation) return undefined;
      return this.#ask({
        route: "POST /app/installations/{installation}/access_tokens",
        parameters: { installation, repository_ids: target.id && [BigInt(target.id)] },
        schema: z.object({ token: z.string() }),
      }).catch(ignoring("not_found", "invalid"));
    };
    // The App may have been installed anew while Heddle was not listening.
    const grant =
      (await create(target.installation)) ?? (await create(target.name && (await this.installationOf(target.name))));
    if (!grant)
      throw new OutsideError("permission", `The GitHub App is not installed on ${target.name || "that account"}`);
    return grant.token;
  }

  async ask<Data>(call: Call<Data>): Promise<Answer<Data>> {
    const octokit = await this.probot.auth();
    return this.#limits.run("app", () => request(octokit, call));
  }

  async #ask<Data>(call: Call<Data>): Promise<Data> {
    return (await this.ask(call)).data;
  }
}
