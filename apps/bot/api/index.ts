import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { hasScope } from "../../../core/people/tokens.ts";
import { about } from "../about.ts";
import type { Handler } from "../http.ts";
import { alertRoutes } from "./alerts.ts";
import { approvalRoutes } from "./approvals.ts";
import { answerError, fail } from "./errors.ts";
import { createGuard, type Guarded, type OwnTokens } from "./guard.ts";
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
  Operations: [...operationRoutes, ...alertRoutes],
};

export function createApi(shared: Pick<Call, "services" | "auditKeys" | "stopping">, tokens: OwnTokens): Handler {
  const { store, log } = shared.services;
  const { guard, authenticate } = createGuard(store.db, tokens);
  const api = new Hono<Guarded>({ strict: false }).basePath("/api/v1");
  api.use(guard);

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
