/**
 * A stateful GitHub on loopback: REST, GraphQL, git over HTTP and signed webhooks.
 *
 *   const github = await startGitHub();           // give `github.env` to Heddle; it closes when the test ends
 *   github.target = `${url}/api/github/webhooks`;
 *   const repo = github.repo({ files: { "a.ts": "one\n" } });   // ada is its admin, grace may write, others read
 *   const issue = await repo.issue({ title: "Slow build" });
 *   const asked = await issue.comment("@heddle why?");          // { by: "grace" }; { silent: true } sends no webhook
 *   asked.status; await asked.redeliver(); await asked.edit("…"); await asked.remove();
 *   await expect.poll(() => issue.answers).toEqual(["Because."]);   // Heddle's comments, less their markers
 *   const pull = await repo.pull({ changes: { "a.ts": "two\n" } }); // then pull.reviews, pull.reviewComments
 *
 *   github.fail(/POST .*comments$/, { status: 502, after: true });  // once, or `times`; `after` the write took effect
 *   github.fail(/POST .*comments$/, { drop: true });
 *   github.intercept(/GET .*files/, () => gate.promise);            // holds the request, or replaces the reply
 *   github.requests; github.count(/POST .*comments$/); github.expireTokens(); await github.delivered();
 */

import { createHmac, generateKeyPairSync, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Fake, type When } from "../fake.ts";
import { afterTest } from "../listen.ts";
import { branchOf } from "./git.ts";
import { listed } from "./hook-routes.ts";
import { MANIFEST, type Permissions } from "./permissions.ts";
import { FakeRepo, type RepoOptions } from "./repo.ts";
import { type Reply, type Request, serve, toJson } from "./server.ts";

const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });

type Grant = { installation: number; repositories?: string[]; permissions?: Permissions; expiresAt: number };

export type Delivery = { status: number | undefined; redeliver(): Promise<number | undefined> };

export class FakeGitHub extends Fake {
  readonly appId = 7001;
  readonly secret = "a-webhook-secret-for-tests";
  readonly publicKey = keys.publicKey;
  readonly folder = mkdtempSync(join(tmpdir(), "fake-github-"));
  readonly repos: FakeRepo[] = [];
  readonly requests: Request[] = [];
  /** What was asked or answered that GitHub's own descriptions do not allow. Any fails the test. */
  readonly faults: string[] = [];
  readonly tokens = new Map<string, Grant>();
  /** What every installation has granted. A token may be narrowed to less. */
  readonly permissions = { ...MANIFEST };
  /** What the App asks for, where that is more than they have accepted. */
  askedPermissions: Permissions | undefined;
  /** Where webhooks go. While it is unset, none is sent. */
  target: string | undefined;
  /** Whether Heddle's own writes come back as webhooks. */
  echoes = true;
  /** Of the rate limit. It is reported, and never enforced. */
  remaining = 5000;
  slug = "heddle";
  apiPath = "";
  /** Set it past 2^53 to get ids that a JavaScript number cannot hold. */
  nextId = 1000n;
  /** Logins that nobody has. */
  readonly vacant = new Set<string>();
  readonly #userIds = new Map<string, number | bigint>();

  get env() {
    return {
      APP_ID: String(this.appId),
      PRIVATE_KEY: keys.privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
      WEBHOOK_SECRET: this.secret,
      GITHUB_API_URL: this.url + this.apiPath,
    };
  }

  get bot() {
    return this.user(`${this.slug}[bot]`);
  }

  id() {
    const id = this.nextId++;
    return id > Number.MAX_SAFE_INTEGER ? id : Number(id);
  }

  user(login: string) {
    const key = login.toLowerCase();
    if (!this.#userIds.has(key)) this.#userIds.set(key, this.id());
    this.vacant.delete(key);
    return { login, id: this.#userIds.get(key), type: login.endsWith("[bot]") ? "Bot" : "User" };
  }

  loginOf(id: string) {
    return [...this.#userIds].find(([, each]) => `${each}` === id)?.[0];
  }

  /** The account keeps its id and its roles. Whoever acts under the old login next is a new account. */
  rename(from: string, to: string) {
    this.#userIds.set(to, this.user(from).id);
    this.#userIds.delete(from);
    this.vacant.add(from).delete(to);
    for (const { roles } of this.repos) {
      if (roles[from]) roles[to] = roles[from];
      delete roles[from];
    }
  }

  repo(options: RepoOptions = {}) {
    const repo = new FakeRepo(this, options);
    this.repos.push(repo);
    return repo;
  }

  /** `pattern` is tried on "METHOD /path". */
  fail(pattern: RegExp, { times, after, ...reply }: Reply & When) {
    this.intercept(pattern, () => ({ body: { message: "Injected failure" }, ...reply }), { times, after });
  }

  /** Intercepts pushes to branches, and lets those to other refs by. `run` is given the ref. */
  onPush(run: (ref: string) => unknown, { times = 1, after = false }: When = {}) {
    const each = (request) => (branchOf(request) && times-- > 0 ? run(branchOf(request)) : undefined);
    this.intercept(/POST .*git-receive-pack/, each, { times: Number.POSITIVE_INFINITY, after });
  }

  /** How many pushes to branches it has been sent. */
  get pushes() {
    return this.requests.filter(branchOf).length;
  }

  count(pattern: RegExp) {
    return this.requests.filter(({ line }) => pattern.test(line)).length;
  }

  expireTokens() {
    this.tokens.clear();
  }

  /** Sends any payload, signed. `status` is undefined when nothing answered. */
  async webhook(event: string, payload: object, { secret = this.secret, silent = false } = {}): Promise<Delivery> {
    const body = toJson(payload);
    const headers = {
      "content-type": "application/json",
      "x-github-event": event,
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
    };
    const post = async () => {
      if (!this.target) return undefined;
      const response = await fetch(this.target, { method: "POST", headers, body });
      await response.arrayBuffer();
      return response.status;
    };
    const attempt = listed(
      this,
      headers["x-github-delivery"],
      () => post().catch(() => undefined),
      () => redeliver(),
    );
    const redeliver = () => this.delivering(attempt());
    return { status: silent ? undefined : await redeliver(), redeliver };
  }

  createServer() {
    return serve(this);
  }

  async close() {
    this.target = undefined;
    await this.down();
    rmSync(this.folder, { recursive: true, force: true });
    if (this.faults.length > 0) throw new Error(`Not as GitHub describes it:\n${[...new Set(this.faults)].join("\n")}`);
  }
}

/** `apiPath: "/api/v3"` makes it an Enterprise Server. */
export async function startGitHub(options: { slug?: string; apiPath?: string; target?: string } = {}) {
  const github = Object.assign(new FakeGitHub(), options);
  await github.up();
  afterTest(() => github.close());
  return github;
}
