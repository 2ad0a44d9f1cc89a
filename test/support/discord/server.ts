import { createServer, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import type { FakeDiscord } from "./index.ts";
import { Refusal, ROUTES } from "./routes.ts";

export type Reply = { status?: number; headers?: object; body?: unknown; drop?: boolean };

const ID = /(?<=\/)(?:token-of-)?\d+(?=\/|$)/g;

export function serve(discord: FakeDiscord) {
  async function respond(request: IncomingMessage, response) {
    const { status = 200, headers, body = { code: 0, message: "Injected" }, drop } = await handle(discord, request);
    if (drop) return void request.socket.destroy();
    if (status === 204 || Buffer.isBuffer(body)) return void response.writeHead(status).end(status === 204 ? "" : body);
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  }
  return createServer(
    { keepAliveTimeout: 300_000 },
    (request, response) => void respond(request, response).catch(() => response.destroy()),
  );
}

async function handle(discord: FakeDiscord, request: IncomingMessage): Promise<Reply> {
  const { pathname, searchParams } = new URL(request.url, discord.url);
  const path = decodeURIComponent(pathname).replace(/^\/api\/v10/, "");
  const [route, ids] = [`${request.method} ${path.replace(ID, ":")}`, path.match(ID) ?? []];
  const { authorization, "user-agent": agent = "" } = request.headers;
  const call = { route, query: Object.fromEntries(searchParams), body: await bodyOf(request), authorization };
  discord.requests.push(call);

  function answer(): Reply {
    if (route === "GET /attachments/:") return { body: discord.files.get(ids[0]) };
    if (!ROUTES[route] || !pathname.startsWith("/api/v10/"))
      return { status: 404, body: { code: 0, message: "404: Not Found" } };
    if (!agent.startsWith("DiscordBot ("))
      return { status: 403, body: { code: 40_333, message: "internal network error" } };
    if (authorization !== `Bot ${discord.token}` && !route.endsWith("/callback"))
      return { status: 401, body: { code: 0, message: "401: Unauthorized" } };
    try {
      const body = ROUTES[route](discord, call, ...ids);
      return body ? { body } : { status: 204 };
    } catch (error) {
      if (!(error instanceof Refusal)) return { status: 500, body: { message: `The fake failed: ${error.stack}` } };
      if (error.status === 400) discord.refused.push(error.message);
      return { status: error.status, body: { code: error.code, message: error.message } };
    }
  }

  return discord.intercepting(route, call, answer);
}

/** JSON, or a form of files with the rest as `payload_json`. */
async function bodyOf(request: IncomingMessage) {
  const [content, type = ""] = [await buffer(request), request.headers["content-type"]];
  if (!type.startsWith("multipart/")) return JSON.parse(content.toString() || "{}");
  const form = await new Response(content, { headers: { "content-type": type } }).formData();
  const files = [...form.values()].filter((value) => typeof value !== "string");
  return {
    ...JSON.parse(form.get("payload_json")),
    files: await Promise.all(files.map(async (file) => ({ name: file.name, data: await file.text() }))),
  };
}
