import type { Probot } from "probot";
import { z } from "zod";
import { LookUps } from "../../../../core/channels/look-ups.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { ignoring, isKind } from "./errors.ts";
import { howToGrant, installation, itself, lacking, type Permissions, permissions, wantedGrants } from "./grants.ts";
import { Limits } from "./limits.ts";
import { id } from "./payloads.ts";
import { type Answer, type Call, request } from "./request.ts";

/** A token lasts an hour, and a clone that has begun with one must have time to end. */
const TOKEN_TTL_MS = 45 * 60_000;
const START_TIMEOUT_MS = 5000;

/** `id` is unknown only while a repository is being looked up by name. With no name, it is a whole installation. */
export type Target = { name: string; id?: string; installation?: string; otherIds?: string[] };

/** It keeps the permissions that its installation had when it was made. */
const issued = z.object({ token: z.string(), permissions });
type Token = z.infer<typeof issued> & { installation: string };

const tokenKey = ({ installation, id, name, otherIds = [] }: Target) => [installation, id ?? name, ...otherIds].join();

/** What Heddle asks as the App itself, signed by Probot. */
export class App {
  readonly #tokens = new LookUps<Token>(TOKEN_TTL_MS);
  readonly #limits = new Limits();

  constructor(
    private readonly probot: Probot,
    private readonly webUrl: string,
  ) {}

  async slug(): Promise<string> {
    const schema = z.object({ slug: z.string() });
    return (await this.#ask({ route: "GET /app", schema, timeoutMs: START_TIMEOUT_MS })).slug;
  }

  async installationOf(name: string): Promise<string | undefined> {
    const route = `GET /repos/${name}/installation`;
    return (await this.#ask({ route, schema: z.object({ id }) }).catch(ignoring("not_found")))?.id;
  }

  /** Good for the target's repositories alone, so that no redirect, stale name or search can reach another private one. */
  async token(target: Target): Promise<string> {
    return (await this.#token(target)).token;
  }

  /** As far as its token knows, which costs no request. */
  async holds(target: Target, wanted: Permissions): Promise<boolean> {
    return lacking((await this.#token(target)).permissions, wanted).length === 0;
  }

  /** Says where to grant what the installation lacks now. A token from before a grant is replaced. */
  async whatIsLacking(target: Target, wanted = wantedGrants().permissions): Promise<string | undefined> {
    const { installation: id, permissions: held } = await this.#token(target);
    const [self, installed] = await Promise.all([
      this.#ask({ route: "GET /app", schema: itself }),
      this.#ask({ route: "GET /app/installations/{id}", parameters: { id }, schema: installation }),
    ]);
    if (lacking(held, installed.permissions).length > 0) this.forgetToken(target);
    return howToGrant(this.webUrl, self, installed, wanted);
  }

  async #token(target: Target): Promise<Token> {
    try {
      return await this.#tokens.ensure(tokenKey(target), () => this.#createToken(target));
    } catch (error) {
      throw isKind(error, "no_answer") ? new OutsideError("unreachable", `No token: ${error.message}`) : error;
    }
  }

  forgetToken(target: Target): void {
    this.#tokens.delete(tokenKey(target));
  }

  async #createToken(target: Target): Promise<Token> {
    const ids = target.id && [target.id, ...(target.otherIds ?? [])].map(BigInt);
    const create = async (installation: string | undefined) => {
      if (!installation) return undefined;
      return this.#ask({
        route: "POST /app/installations/{installation}/access_tokens",
        parameters: { installation, repository_ids: ids },
        schema: issued.transform((token) => ({ ...token, installation })),
      }).catch(ignoring("not_found", "invalid"));
    };
    // The App may have been installed anew while Heddle was not listening.
    const grant =
      (await create(target.installation)) ?? (await create(target.name && (await this.installationOf(target.name))));
    if (!grant)
      throw new OutsideError("permission", `The GitHub App is not installed on ${target.name || "that account"}`);
    return grant;
  }

  async ask<Data>(call: Call<Data>): Promise<Answer<Data>> {
    const octokit = await this.probot.auth();
    return this.#limits.run("app", () => request(octokit, call));
  }

  async #ask<Data>(call: Call<Data>): Promise<Data> {
    return (await this.ask(call)).data;
  }
}
