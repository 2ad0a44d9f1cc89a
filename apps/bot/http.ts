import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { createReadiness } from "../../core/health/readiness.ts";
import type { Handler, Upgrade } from "../../core/http/handler.ts";
import { addressOf, createLimiter, dropRefusedBody, RATES, TIME_LIMITS } from "../../core/http/limits.ts";
import type { Services } from "../../core/services.ts";
import { timeRequest } from "./metrics.ts";

const CLOSE_PATIENCE_MS = 5000;

export type HttpServer = { url: string; close: () => Promise<void> };

type Options = {
  host: string;
  port: number;
  metrics: Handler;
  /** Absent in a process that runs only workers. */
  web?: {
    /** By the path that each takes everything under. */
    routes: Record<string, Handler>;
    /** Every other path. */
    console: Handler;
  };
  /** By path. Their sockets are destroyed when the server closes. */
  upgrades: Record<string, Upgrade>;
};

function reply(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${text}\n`);
}

const pathOf = ({ url = "" }: IncomingMessage) => url.split("?")[0] ?? "";

export async function serve({ channels, store, log }: Services, options: Options): Promise<HttpServer> {
  const { host, port, web } = options;
  const whyNotReady = createReadiness(store);
  const upgrades = new Map(Object.entries(options.upgrades));
  const upgraded = new Set<Duplex>();
  const upgradeRate = createLimiter(RATES.upgrade);

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = pathOf(request);
    const hook = [...channels.values()].find(({ routes }) => Object.hasOwn(routes, path))?.routes[path];
    timeRequest(path, hook !== undefined, response);
    dropRefusedBody(request, response);
    if (path === "/metrics") return options.metrics(request, response);
    if (path === "/healthz") return reply(response, 200, "ok");
    if (path === "/readyz") return answerReady(response);
    if (!web) return reply(response, 404, "This process runs only workers.");
    if (hook)
      return request.method === "POST" ? hook(request, response) : reply(response, 405, "This path takes POST.");
    const [, route = web.console] =
      Object.entries(web.routes).find(([under]) => `${path}/`.startsWith(`${under}/`)) ?? [];
    return route(request, response);
  }

  async function answerReady(response: ServerResponse): Promise<void> {
    const reason = await whyNotReady();
    reply(response, reason ? 503 : 200, reason ? `${reason}.` : "ready");
  }

  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const take = upgrades.get(pathOf(request));
    if (!take) return declineUpgrade(server, request, socket, head);
    upgraded.add(socket.on("error", () => socket.destroy()).on("close", () => upgraded.delete(socket)));
    const seconds = upgradeRate.take(addressOf(request));
    if (seconds === 0) return take(request, socket, head);
    const refusal = `HTTP/1.1 429 Too Many Requests\r\nretry-after: ${seconds}\r\ncontent-length: 0\r\n\r\n`;
    socket.end(refusal, () => socket.destroy());
  }

  const server = createServer({ keepAliveTimeout: 65_000, ...TIME_LIMITS }, (request, response) => {
    handle(request, response).catch((err: unknown) => {
      log.error({ err }, "A request failed");
      if (response.headersSent) response.destroy();
      else reply(response, 500, "Something went wrong. See the log.");
    });
  });
  server.on("upgrade", (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    upgrade(request, socket, head).catch((err: unknown) => {
      log.error({ err }, "An upgrade failed");
      socket.destroy();
    });
  });
  await once(server.listen(port, host), "listening");

  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), "close");
      const sweep = setInterval(() => {
        server.closeIdleConnections();
        for (const socket of upgraded) socket.destroy();
      }, 50);
      const patience = setTimeout(() => server.closeAllConnections(), CLOSE_PATIENCE_MS);
      await closed;
      clearInterval(sweep);
      clearTimeout(patience);
    },
  };
}

/** Java's client and `curl --http2` offer an upgrade with every request, which is then read again without the offer. */
function declineUpgrade(server: Server, request: IncomingMessage, socket: Duplex, head: Buffer): void {
  const headers = Object.entries(request.headersDistinct).flatMap(([name, values = []]) =>
    name === "upgrade" ? [] : values.map((value) => `${name}: ${value}\r\n`),
  );
  const start = `${request.method} ${request.url} HTTP/${request.httpVersion}\r\n${headers.join("")}\r\n`;
  socket.unshift(Buffer.concat([Buffer.from(start, "latin1"), head]));
  server.emit("connection", socket);
}
