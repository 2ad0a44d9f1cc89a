import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";
import { LRUCache } from "lru-cache";
import type { Db } from "../../../core/database/client.ts";
import { hashOf } from "../../../core/hash.ts";
import { addressOf, createLimiter, RATES } from "../../../core/http/limits.ts";
import { personOf } from "../../../core/people/accounts.ts";
import { SETTING_ACTOR, terminalActor } from "../../../core/people/actors.ts";
import { type Bearer, findBearer, hasScope } from "../../../core/rights/tokens.ts";
import { type Caller, ownPlaceIds } from "../../../workers/feature/caller.ts";
import { fail } from "./errors.ts";

export type OwnTokens = { setting?: string; terminal: string };

export type Guarded = { Bindings: HttpBindings; Variables: { caller: Caller } };

const tokenIn = (header = "") => /^Bearer +(\S+)$/i.exec(header)?.[1];

/** Says who is calling, and holds each token, and each address that sends wrong ones, to its rate. */
export function createGuard(db: Db, tokens: OwnTokens) {
  // Looked up by hash, so that the time taken tells nothing of a token.
  const operators = new Map([[hashOf(tokens.terminal), terminalActor()]]);
  if (tokens.setting) operators.set(hashOf(tokens.setting), SETTING_ACTOR);
  const wrong = createLimiter(RATES.wrongSecret);
  const rates = { admin: createLimiter(RATES.adminToken), other: createLimiter(RATES.token) };
  /** Tokens that have worked, so that a neighbour's wrong ones do not lock them out. */
  const proven = new LRUCache<string, keyof typeof rates>({ max: 10_000 });

  async function authenticate(header?: string): Promise<Bearer | undefined> {
    const token = tokenIn(header);
    if (!token) return;
    const actor = operators.get(hashOf(token));
    return actor ? { actor, scopes: ["admin"] } : findBearer(db, token);
  }

  const guard: MiddlewareHandler<Guarded> = async (http, proceed) => {
    http.header("cache-control", "no-store");
    const header = http.req.header("authorization");
    if (!header) return unauthorised(http, "This needs a token.");
    const hash = hashOf(tokenIn(header) ?? "");
    const rate = operators.has(hash) ? "admin" : proven.get(hash);
    const seconds = rate ? rates[rate].take(hash) : wrong.wait(addressOf(http.env.incoming));
    if (seconds > 0) {
      http.header("retry-after", String(seconds));
      const cause = rate ? "This token has sent too many requests" : "This address has sent too many wrong tokens";
      return fail(http, "too_many", `${cause}. Try again in ${seconds} s.`);
    }

    const caller = await authenticate(header);
    if (!caller) {
      proven.delete(hash);
      wrong.take(addressOf(http.env.incoming));
      return unauthorised(http, "This token is unknown or revoked.");
    }
    const kind = hasScope(caller, "admin") ? "admin" : "other";
    if (!rate) rates[kind].take(hash);
    proven.set(hash, kind);
    http.set("caller", await callerOf(db, caller));
    return proceed();
  };
  return { guard, authenticate };
}

/** Only the scope makes an admin here, whoever the token was made for. Any other reads only where it speaks. */
async function callerOf(db: Db, bearer: Bearer): Promise<Caller> {
  const { accounts } = await personOf(db, bearer.actor);
  if (hasScope(bearer, "admin")) return { ...bearer, accounts, level: "admin", isAdmin: true };
  const placeIds = ownPlaceIds({ accounts });
  return { ...bearer, accounts, level: "viewer", isAdmin: false, reach: { visibilities: [], placeIds }, placeIds };
}

function unauthorised(http: Context, cause: string): Response {
  http.header("www-authenticate", "Bearer");
  return fail(http, "unauthorised", `${cause} Send "Authorization: Bearer TOKEN"; \`heddle token create\` makes one.`);
}
