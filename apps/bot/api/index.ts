import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { hashOf } from "../../../core/hash.ts";
import { SETTING_ACTOR, terminalActor } from "../../../core/tokens/actors.ts";
import { type Caller, findCaller, hasScope } from "../../../core/tokens/tokens.ts";
import { about } from "../about.ts";
import type { Handler } from "../http.ts";
import { approvalRoutes } from "./approvals.ts";
import { answerError, fail } from "./errors.ts";
import { messageRoutes } from "./messages.ts";
import { openApiOf } from "./openapi.ts";
import { operationRoutes } from "./operations.ts";
import { policyRoutes } from "./policy.ts";
import { recallRoutes } from "./recall.ts";
import { roleRoutes } from "./roles.ts";
import type { Call, Route } from "./route.ts";
import { sessionRoutes } from "./sessions.ts";
import { streamRoutes } from "./stream.ts";
import { threadRoutes } from "./threads.ts";
import { tokenRoutes } from "./tokens.ts";

/** A group listed here is served, guarded by its scopes, and documented under its name. */
const GROUPS: Record<string, Route[]> = {
  Threads: [...messageRoutes, ...threadRoutes, ...streamRoutes],
  Sessions: sessionRoutes,
  Recall: recallRoutes,
  Approvals: approvalRoutes,
  Policy: policyRoutes,
  Roles: roleRoutes,
  Tokens: tokenRoutes,
  Operations: operationRoutes,
};

type OwnTokens = { setting?: string; terminal: string };

export function createApi(shared: Pick<Call, "services" | "auditKeys" | "stopping">, tokens: OwnTokens): Handler {
  const { store, log } = shared.services;
  // Looked up by hash, so that the time taken tells nothing of a token.
  const operators = new Map([[hashOf(tokens.terminal), terminalActor()]]);
  if (tokens.setting) operators.set(hashOf(tokens.setting), SETTING_ACTOR);

  async function authenticate(header = ""): Promise<Caller | undefined> {
    const token = /^Bearer +(\S+)$/i.exec(header)?.[1];
    if (!token) return;
    const actor = operators.get(hashOf(token));
    return actor ? { actor, scopes: ["admin"] } : findCaller(store.db, token);
  }

  const api = new Hono<{ Variables: { caller: Caller } }>({ strict: false }).basePath("/api/v1");
  api.use(async (http, proceed) => {
    http.header("cache-control", "no-store");
    const caller = await authenticate(http.req.header("authorization"));
    if (caller) {
      http.set("caller", caller);
      return proceed();
    }
    http.header("www-authenticate", "Bearer");
    const cause = http.req.header("authorization") ? "This token is unknown or revoked." : "This needs a token.";
    return fail(
      http,
      "unauthorised",
      `${cause} Send "Authorization: Bearer TOKEN"; \`heddle token create\` makes one.`,
    );
  });

  const routes = Object.values(GROUPS).flat();
  for (const each of routes) {
    api.on(each.method, each.path, (http) => {
      const caller = http.get("caller");
      if (!hasScope(caller, each.scope))
        return fail(http, "forbidden", `This needs a token with the scope ${each.scope}.`);
      // A name that was revoked and used again has another token, so this one is still refused.
      const isStillAllowed = async () => (await authenticate(http.req.header("authorization"))) !== undefined;
      return each.answer({ ...shared, caller, isStillAllowed, http });
    });
  }
  for (const path of new Set(routes.map((each) => each.path))) {
    const allowed = routes.flatMap((each) => (each.path === path ? each.method : [])).join(", ");
    api.all(path, (http) => {
      http.header("allow", allowed);
      return fail(http, "wrong_method", `This path takes ${allowed}.`);
    });
  }
  api.get("/openapi.json", (http) => http.json(openApiOf(GROUPS, about.version)));
  api.notFound((http) => fail(http, "not_found", "There is no such route. /api/v1/openapi.json lists them."));
  api.onError((error, http) => answerError(error, http, log));
  return getRequestListener(api.fetch, { overrideGlobalObjects: false });
}
