import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "octokit";
import { z } from "zod";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Log } from "../../../../core/logs/log.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import { isBehind } from "../../../../core/queues/behind.ts";
import type { App, Target } from "./app.ts";
import { isKind, NotGranted } from "./errors.ts";
import { type Permissions } from "./grants.ts";
import { type GraphqlOptions, graphqlCall, graphqlUrl } from "./graphql.ts";
import { Limits } from "./limits.ts";
import { type Answer, allPages, type Call, type Parameters, request } from "./request.ts";
import { targetOf } from "./threads.ts";

const PAGE_SIZE = 100;
const READ_RETRY_WAITS_MS = [100, 500];
const READ_RETRY_WINDOW_MS = 5000;
/** Polling leaves this many of an hour's requests for replies and reviews. */
const POLLING_RESERVE = 500;
/** Work for strangers leaves this many for everyone else, and for polling. */
const STRANGERS_RESERVE = 1000;

/** Octokit would otherwise sleep through rate limits, and repeat a write that got no answer. */
export const ONE_TRY = { retry: { enabled: false }, throttle: { enabled: false } } as const;

/** Whoever has a token of their own, and no App, knows nothing of its permissions. */
type Tokens = Pick<App, "token" | "forgetToken"> & Partial<Pick<App, "holds" | "whatIsLacking">>;

type Shared = { app: Tokens; octokit: Octokit; limits: Limits; graphqlUrl: string };

type Addressed = Pick<IncomingPlace, "name"> & { address: unknown };

export type Api = {
  /** Its token reads `others` too, which must be of the same installation. */
  of(place: Addressed, ...others: Addressed[]): Client;
  at(target: Target): Client;
};

export function createApi(app: Tokens, baseUrl: string, log: Log): Api {
  const octokit = new Octokit({ ...ONE_TRY, baseUrl, userAgent: "heddle", request: { log } });
  const shared = { app, octokit, limits: new Limits(), graphqlUrl: graphqlUrl(baseUrl) };
  const at = (target: Target) => new Client(shared, target);
  return {
    at,
    of: (place, ...others) => at({ ...targetOf(place), otherIds: others.map((each) => targetOf(each).id) }),
  };
}

/** The API of one repository. A `path` follows `/repos/OWNER/NAME`; outside text goes in its `{parameters}`. */
export class Client {
  constructor(
    private readonly shared: Shared,
    private readonly target: Target,
  ) {}

  /** As GraphQL names it. */
  get repository(): { owner?: string; name?: string } {
    const [owner, name] = this.target.name.split("/");
    return { owner, name };
  }

  token(): Promise<string> {
    return this.shared.app.token(this.target);
  }

  async holds(permissions: Permissions): Promise<boolean> {
    return (await this.shared.app.holds?.(this.target, permissions)) ?? true;
  }

  /** For a request that GitHub would answer with less, or refuse without saying what it needs. */
  async require(permissions: Permissions): Promise<void> {
    if (await this.holds(permissions)) return;
    const advice = await this.shared.app.whatIsLacking?.(this.target, permissions);
    if (advice) throw new OutsideError("permission", advice);
  }

  async get<Data>(path: string, schema: z.ZodType<Data>, parameters?: Parameters): Promise<Data> {
    return (await this.#read({ route: this.#route("GET", path), schema, parameters })).data;
  }

  async download<Data>(path: string, consume: (body: AsyncIterable<Uint8Array>) => Promise<Data>): Promise<Data> {
    const schema = z.custom<AsyncIterable<Uint8Array>>().transform(consume);
    return (await this.#read({ route: this.#route("GET", path), schema, stream: true, timeoutMs: 60_000 })).data;
  }

  /** A GraphQL query. Outside text goes in its `variables`. */
  async query<Data>(
    query: string,
    variables: Parameters,
    schema: z.ZodType<Data>,
    options: GraphqlOptions = {},
  ): Promise<Data> {
    const call = graphqlCall(this.shared.graphqlUrl, { query, variables }, schema, options);
    return (await this.#read(call, "graphql")).data;
  }

  /** A GraphQL mutation, which is tried once, like any write. */
  async mutate<Data>(
    query: string,
    variables: Parameters,
    schema: z.ZodType<Data>,
    signal?: AbortSignal,
  ): Promise<Data> {
    const call = graphqlCall(this.shared.graphqlUrl, { query, variables }, schema, { signal });
    return (await this.#send(call, "graphql")).data;
  }

  /** One try at a route that is the installation's, and no repository's. */
  ask<Data>(call: Call<Data>): Promise<Answer<Data>> {
    return this.#send(call, "core");
  }

  /** One try at a read that can wait, as it does once the quota runs low. */
  poll<Data>(path: string, call: Omit<Call<Data>, "route">): Promise<Answer<Data>> {
    const { limits } = this.shared;
    return limits.run(this.#quota("polling"), async () => {
      const answer = await this.#try({ ...call, route: this.#route("GET", path) }, "core");
      const { quota } = answer;
      if (quota && quota.remaining < POLLING_RESERVE) limits.hold(this.#quota("polling"), quota.resetsInMs);
      return answer;
    });
  }

  /** A paged list in its own order: all of it, or its `last` rows without the pages that come before them. */
  async list<Row>(
    path: string,
    schema: z.ZodType<Row[]>,
    { last = Number.POSITIVE_INFINITY, ...parameters }: Parameters & { last?: number } = {},
  ): Promise<Row[]> {
    const route = this.#route("GET", path);
    const rows: Row[] = [];
    for (let page = 1; ; ) {
      const paged = { ...parameters, per_page: PAGE_SIZE, page };
      const { data, link } = await this.#read({ route, schema, parameters: paged });
      rows.push(...data);
      if (!link.includes('rel="next"')) return rows.slice(-last);
      const lastPage = Number(link.match(/[?&]page=(\d+)[^>]*>; rel="last"/)?.[1] ?? 0);
      page = Math.max(page + 1, lastPage - Math.ceil(last / PAGE_SIZE));
    }
  }

  /** The pages of a list that hold its first `count` rows. */
  first<Row>(count: number, path: string, schema: z.ZodType<Row[]>): Promise<Row[]> {
    const route = this.#route("GET", path);
    return allPages(
      (parameters) => this.#read({ route, schema, parameters }),
      (rows) => rows.length >= count,
    );
  }

  /** Call it once for each thing said, however many requests that takes. */
  pace(): void {
    this.shared.limits.takeWrite(this.#quota("writes"));
  }

  async write<Data>(method: string, path: string, call: Omit<Call<Data>, "route">): Promise<Data> {
    return (await this.#send({ ...call, route: this.#route(method, path) }, "core")).data;
  }

  async #read<Data>(call: Call<Data>, resource = "core"): Promise<Answer<Data>> {
    const giveUpAt = Date.now() + READ_RETRY_WINDOW_MS;
    for (const waitMs of READ_RETRY_WAITS_MS) {
      try {
        return await this.#send(call, resource);
      } catch (error) {
        if (!isKind(error, "unreachable", "no_answer") || call.signal?.aborted || Date.now() > giveUpAt) throw error;
        await sleep(waitMs);
      }
    }
    return this.#send(call, resource);
  }

  /** A refusal for want of a permission says where to grant it. */
  async #send<Data>(call: Call<Data>, resource: string, isRepeat = false): Promise<Answer<Data>> {
    const token = await this.token();
    try {
      return await this.#try(call, resource);
    } catch (error) {
      if (!(error instanceof NotGranted)) throw error;
      // The refusal is certain, so a look-up that fails must not make it seem otherwise.
      const advice = await this.shared.app.whatIsLacking?.(this.target, error.needed).catch(() => undefined);
      if (!isRepeat && (await this.token()) !== token) return this.#send(call, resource, true);
      throw advice ? new OutsideError("permission", `${error.message}. ${advice}`) : error;
    }
  }

  async #try<Data>(call: Call<Data>, resource: string): Promise<Answer<Data>> {
    const { app, octokit, limits } = this.shared;
    const send = async (token: string) => {
      const answer = await limits.run(this.#quota(resource), () => request(octokit, call, token));
      const { quota } = answer;
      if (resource === "core" && quota && quota.remaining < STRANGERS_RESERVE)
        limits.hold(this.#quota("strangers"), quota.resetsInMs);
      return answer;
    };
    const ask = (token: string) => (isBehind() ? limits.run(this.#quota("strangers"), () => send(token)) : send(token));
    const token = await this.token();
    try {
      return await ask(token);
    } catch (error) {
      if (!isKind(error, "authentication")) throw error;
      app.forgetToken(this.target);
      return ask(await this.token());
    }
  }

  #route(method: string, path: string): string {
    return `${method} /repos/${this.target.name}${path}`;
  }

  #quota(resource: string): string {
    return `${this.target.installation ?? this.target.name}:${resource}`;
  }
}
