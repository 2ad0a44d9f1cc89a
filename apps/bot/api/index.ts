import { getRequestListener } from "@hono/node-server";
import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import { Hono, type MiddlewareHandler } from "hono";
import { stream } from "hono/streaming";
import { z } from "zod";
import type { Handler } from "../../../core/http/handler.ts";
import { refusalOf } from "../../../workers/feature/input.ts";
import { type Operation, type Route, requireRight } from "../../../workers/feature/operation.ts";
import { about } from "../about.ts";
import { originOf } from "../console/headers.ts";
import type { Shared } from "../console/service.ts";
import { OPERATIONS } from "../operations/index.ts";
import { asJson } from "./body.ts";
import { answerError, errorSchema, fail } from "./errors.ts";
import { createGuard, type Guarded, type OwnTokens } from "./guard.ts";
import { followThread } from "./stream.ts";

const json = (schema: z.ZodType) => ({ "application/json": { schema } });

/** All that may have a route. */
export const ROUTED = [...OPERATIONS, ["threads.follow", followThread] as const];

/** An operation as the library serves and describes it. */
function routeOf(
  name: string,
  operation: Pick<Operation, "needs" | "input" | "returns"> & { api: Route },
): RouteConfig {
  const { route, scope, summary, status = 200, headers = [] } = operation.api;
  const { returns = "", input = z.object({}) } = operation;
  const [method, path] = route.replace(/^\w+/, (verb) => verb.toLowerCase()).split(" ") as [
    RouteConfig["method"],
    string,
  ];
  const params: string[] = path.match(/(?<=:)\w+/g) ?? [];
  const fields = input as z.ZodObject;
  const only = (keys: string[]) =>
    keys.length > 0
      ? fields.pick(Object.fromEntries(keys.map((key) => [key, true])) as Record<never, true>)
      : undefined;
  const rest = only(Object.keys(fields.shape).filter((key) => ![...params, ...headers].includes(key)))?.strict();
  const body = rest && method !== "get" ? { required: true, content: json(rest) } : undefined;
  const admit: MiddlewareHandler<Guarded> = (http, proceed) => {
    requireRight(http.var.caller, operation);
    return body ? asJson(http, proceed) : proceed();
  };
  return {
    method,
    path: path.replace(/:(\w+)/g, "{$1}"),
    operationId: method + path.replace(/\W+(\w)/g, (_, letter: string) => letter.toUpperCase()),
    tags: name.split(".", 1),
    summary,
    security: [{ token: [scope] }],
    middleware: admit,
    request: {
      params: only(params)?.strip().required(),
      headers: only(headers)?.strip(),
      query: body ? undefined : rest,
      body,
    },
    responses: {
      [status]: { description: "Done.", content: typeof returns === "string" ? { [returns]: {} } : json(returns) },
      default: { description: "Not done, and why.", content: json(errorSchema) },
    },
  };
}

/** Serves each operation that has a route. */
export function createApi(shared: Shared, tokens: OwnTokens, stopping: AbortSignal): Handler {
  const { store, log } = shared.services;
  const { guard, authenticate } = createGuard(store.db, tokens);
  const app = new OpenAPIHono<Guarded>({
    strict: false,
    defaultHook(parsed) {
      if (!parsed.success) throw refusalOf(parsed.error);
    },
  });
  app.use(guard);

  const methods = new Map<string, string[]>();
  for (const [name, operation] of ROUTED) {
    const { api, returns } = operation;
    if (!api) continue;
    const [method = "", path = ""] = api.route.split(" ");
    methods.set(path, [...(methods.get(path) ?? []), method]);
    app.openapi(routeOf(name, { ...operation, api }), async (http) => {
      // A name that was revoked and used again has another token, so this one is still refused.
      const isStillAllowed = async () => (await authenticate(http.req.header("authorization"))) !== undefined;
      const origin = originOf(http.env.incoming, shared.settings.publicUrl);
      const call = { ...shared, caller: http.var.caller, origin, http, stopping, isStillAllowed };
      const parts = ["param", "query", "json", "header"].map((part) => http.req.valid(part as never));
      const result = await operation.answer(call, Object.assign({}, ...parts));
      if (result instanceof Response) return result;
      if (typeof returns !== "string") return http.json(result as object, api.status ?? 200);
      http.header("content-type", returns);
      return stream(
        http,
        async (body) => {
          for await (const batch of result as AsyncIterable<string>) if ((await body.write(batch)).aborted) break;
        },
        async (err) => log.error({ err, route: api.route }, "An answer broke off"),
      );
    });
  }
  for (const [path, allowed] of methods)
    app.all(path, (http) => {
      http.header("allow", allowed.join(", "));
      return fail(http, "wrong_method", `This path takes ${allowed.join(", ")}.`);
    });

  app.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  const info = { title: "Heddle", version: about.version };
  app.doc31("/openapi.json", { openapi: "3.1.0", info, servers: [{ url: "/api/v1" }] });
  const root = new Hono<Guarded>({ strict: false }).route("/api/v1", app);
  root.notFound((http) => fail(http, "not_found", "There is no such route. /api/v1/openapi.json lists them."));
  root.onError((error, http) => answerError(error, http, log));
  return getRequestListener(root.fetch, { overrideGlobalObjects: false });
}
