import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Handler } from "../../../core/http/handler.ts";
import { addressOf, createLimiter, RATES } from "../../../core/http/limits.ts";
import { inPlaces } from "../../../workers/feature/caller.ts";
import { readUrls } from "../channels/github/settings.ts";
import { followDrafts } from "./drafts.ts";
import { handOver } from "./handover.ts";
import { originOf, securityHeaders } from "./headers.ts";
import { isLinking, serveLinking } from "./link.ts";
import { createLive } from "./live.ts";
import { type Shared, serviceFor } from "./service.ts";
import { authOptions, visitorOf } from "./sign-in.ts";

const ASSETS = /^\/(?:_next\/static\/|icon\.svg$)/;
const DRAFTS = /^\/live\/(thr_\w+)$/;
const SIGNING_IN = /^\/api\/auth\/[a-z/]+$/;
const MAX_SIGN_IN_BYTES = 16 * 1024;

/** Every path that is no other route. Someone who is not signed in reaches only the sign-in page. */
export function createConsole(shared: Shared, stopping: AbortSignal): Handler {
  const listen = createLive(shared.services, stopping);
  const signIns = createLimiter(RATES.signIn);
  return async (request, response) => {
    const nonce = randomBytes(16).toString("base64");
    const headers = securityHeaders(nonce, readUrls(shared.env).webUrl);
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);

    // Next is given the very path that was judged here, with its dot segments resolved.
    const url = new URL(`http://heddle/${request.url?.replace(/^\//, "")}`);
    const { pathname, search } = url;
    if (!isDecodable(pathname)) return void response.writeHead(400).end("This address is garbled or cut short.\n");
    const origin = originOf(request, shared.settings.publicUrl);
    const [scheme, host] = origin.split("://");
    request.url = pathname + search;
    Object.assign(request.headers, {
      "content-security-policy": headers["content-security-policy"],
      "x-forwarded-host": host,
      "x-forwarded-proto": scheme,
    });

    const isAsset = isRead(request) && ASSETS.test(pathname);
    if (!isAsset) response.setHeader("cache-control", "no-store");
    const isOpen = isAsset || isLinking(url) || isSigningIn(request, pathname);
    const seconds = isOpen && !isAsset ? signIns.take(addressOf(request)) : 0;
    if (seconds > 0)
      return void response.writeHead(429, { "retry-after": String(seconds) }).end("Too many tries to sign in.\n");
    if (isLinking(url)) return serveLinking(shared, url, request, response);
    const visitor = isOpen ? undefined : await visitorOf(shared, request);
    if (!isOpen && !visitor) return turnAway(request, response);
    // A page asks this to tell an ended sign-in from a server that is away.
    if (pathname === "/live" && request.method === "HEAD") return void response.writeHead(204).end();
    if (pathname === "/live") return listen({ response, isAllowed: async () => !!(await visitorOf(shared, request)) });
    const threadId = DRAFTS.exec(pathname)?.[1];
    if (threadId) {
      const mayRead = () => mayReadThread(shared, request, threadId);
      return followDrafts(shared.services, stopping, { response, threadId, mayRead });
    }

    const signedIn = visitor && serviceFor({ ...shared, caller: visitor, origin });
    await handOver(request, response, { url, nonce, auth: authOptions(shared, origin), signedIn }, shared.services.log);
  };
}

async function mayReadThread(shared: Shared, request: IncomingMessage, id: string): Promise<boolean> {
  const caller = await visitorOf(shared, request);
  return !!caller && (await shared.services.store.db.thread.count({ where: { id, ...inPlaces(caller) } })) > 0;
}

function isDecodable(path: string): boolean {
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}

const isRead = ({ method }: IncomingMessage) => method === "GET" || method === "HEAD";

function isSigningIn(request: IncomingMessage, path: string): boolean {
  if (isRead(request)) return path === "/sign-in" || SIGNING_IN.test(path);
  return SIGNING_IN.test(path) && Number(request.headers["content-length"]) <= MAX_SIGN_IN_BYTES;
}

function turnAway(request: IncomingMessage, response: ServerResponse): void {
  const to = request.url?.replace(/[?&]_rsc=[^&]*/, "") ?? "/";
  const location = to === "/" ? "/sign-in" : `/sign-in?to=${encodeURIComponent(to)}`;
  if (isRead(request)) response.writeHead(303, { location }).end();
  else response.writeHead(401, { "content-type": "text/plain" }).end("Sign in first.\n");
}
