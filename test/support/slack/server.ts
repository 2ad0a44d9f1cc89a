import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import type { FakeSlack } from "./index.ts";
import { call } from "./methods.ts";

export type Reply = { status?: number; headers?: Record<string, string>; body?: unknown; drop?: boolean };

const LOGIN_PAGE = { headers: { "content-type": "text/html; charset=utf-8" }, body: "<!DOCTYPE html><p>Sign in" };

export function serve(slack: FakeSlack) {
  async function respond(incoming, response) {
    const reply = await handle(slack, incoming).catch((error) => ({ status: 500, body: error.stack }));
    const { status = 200, headers, body, drop } = reply as Reply;
    if (drop) return void incoming.socket.destroy();
    response.writeHead(status, { "content-type": "application/json; charset=utf-8", ...headers });
    response.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  }
  const server = createServer({ keepAliveTimeout: 300_000 }, (incoming, response) => void respond(incoming, response));
  server.on("upgrade", (...args) => slack.sockets.accept(...args));
  return server;
}

async function handle(slack: FakeSlack, incoming): Promise<Reply> {
  const [, area, name] = incoming.url.split("/");
  const raw = await buffer(incoming);
  const token = incoming.headers.authorization?.replace("Bearer ", "");
  const method = area === "api" ? name : area;
  const args = area === "api" ? Object.fromEntries(new URLSearchParams(raw.toString())) : { id: name };
  for (const key of ["blocks", "metadata", "files"]) if (args[key]) args[key] = JSON.parse(args[key]);
  slack.requests.push({ method, args, token });

  function answer(): Reply {
    if (area === "api") return { body: call(slack, method, args, token) };
    const file = slack.files.get(name);
    if (!file) return { status: 404, body: "Not found" };
    if (area === "upload") return { body: `OK - ${Object.assign(file, { content: raw }).content.length}` };
    if (token !== slack.token) return LOGIN_PAGE;
    return { headers: { "content-type": file.mimetype, "content-disposition": "attachment" }, body: file.content };
  }

  return slack.intercepting(method, args, answer);
}
