import type { Context } from "hono";
import { z } from "zod";
import type { Keys } from "../../../core/audit/keys.ts";
import { withinLimits } from "../../../core/json.ts";
import type { Bearer, Scope } from "../../../core/people/tokens.ts";
import { redactAll } from "../../../core/secrets/redact.ts";
import type { Services } from "../../../core/services.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { check } from "../../../workers/feature/input.ts";
import { MAX_BODY_BYTES, TooLarge } from "./errors.ts";

/** What every handler is given. */
export type Call = {
  services: Services;
  auditKeys: Keys;
  caller: Bearer;
  /** Whether the request's token still holds, for an answer that lasts. */
  isStillAllowed(): Promise<boolean>;
  /** Aborts when the server is stopping. */
  stopping: AbortSignal;
  http: Context;
};

type Spec<Params, Query, Headers, Body, Returns> = {
  scope: Scope;
  summary: string;
  params?: z.ZodType<Params>;
  query?: z.ZodType<Query>;
  /** By lower-case name. */
  headers?: z.ZodType<Headers>;
  body?: z.ZodType<Body>;
  status?: 200 | 201 | 202;
  /** Its answer is not redacted here: a new token, a document that is saved again as it was read. */
  isVerbatim?: boolean;
  /** A schema, whose fields alone are sent; or the media type of a `Response` that the handler makes. */
  returns: Returns;
};

type Method = "GET" | "POST" | "PUT" | "DELETE";

export type Route = Spec<unknown, unknown, unknown, unknown, z.ZodType | string> & {
  method: Method;
  path: string;
  answer(call: Call): Promise<Response>;
};

type Result<Returns> = Returns extends z.ZodType ? z.input<Returns> : Response;

/** One operation, such as `"GET /roles/:name"`. Its schemas check the request, shape the answer and document both. */
export function route<Params, Query, Headers, Body, Returns extends z.ZodType | string>(
  line: `${Method} /${string}`,
  spec: Spec<Params, Query, Headers, Body, Returns>,
  handle: (call: Call & { params: Params; query: Query; headers: Headers; body: Body }) => Promise<Result<Returns>>,
): Route {
  const [method, path] = line.split(" ") as [Method, string];
  const returns: z.ZodType | string = spec.returns;
  async function answer(call: Call): Promise<Response> {
    const { req } = call.http;
    const result = await handle({
      ...call,
      params: check(spec.params, req.param()),
      query: check(spec.query, req.query()),
      headers: check(spec.headers, req.header()),
      body: check(spec.body, spec.body && withinLimits(parseJson(await readBody(req.raw)))),
    });
    if (typeof returns === "string") return result as Response;
    const shown = returns.parse(result) as object;
    return call.http.json(spec.isVerbatim ? shown : redactAll(shown, call.services.redact), spec.status ?? 200);
  }
  return { ...spec, method, path, answer };
}

/** Many clients read no answer until they have sent everything, so a body that is a little too large is read out. */
async function readBody({ body }: Request): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body as ReadableStream<Uint8Array> | null)?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
    else if (bytes > 10 * MAX_BODY_BYTES) break;
  }
  if (bytes > MAX_BODY_BYTES) throw new TooLarge();
  return Buffer.concat(chunks);
}

/** Whatever the content type says, since `curl -d` calls JSON a form. */
function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes) || "{}");
  } catch (error) {
    throw new Refusal("invalid", `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
}
