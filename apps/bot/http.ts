import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Services } from "../../core/services.ts";

const CLOSE_PATIENCE_MS = 5000;

export type HttpServer = { url: string; close(): Promise<void> };

function reply(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${text}\n`);
}

export async function serve({ channels, store, log }: Services, host: string, port: number): Promise<HttpServer> {
  const hooks = new Map([...channels.values()].flatMap(({ routes }) => Object.entries(routes)));

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = ""] = (request.url ?? "").split("?");
    const hook = hooks.get(path);
    if (hook)
      return request.method === "POST" ? hook(request, response) : reply(response, 405, "This path takes POST.");
    if (path === "/healthz") return reply(response, 200, "ok");
    if (path !== "/readyz") return reply(response, 404, "Nothing is here.");
    await store.db.$queryRaw`SELECT 1`.then(
      () => reply(response, 200, "ready"),
      () => reply(response, 503, "The database does not answer."),
    );
  }

  const server = createServer({ keepAliveTimeout: 65_000 }, (request, response) => {
    handle(request, response).catch((err: unknown) => {
      log.error({ err }, "A request failed");
      if (response.headersSent) response.destroy();
      else reply(response, 500, "Something went wrong. See the log.");
    });
  });
  await once(server.listen(port, host), "listening");

  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), "close");
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      const patience = setTimeout(() => server.closeAllConnections(), CLOSE_PATIENCE_MS);
      await closed;
      clearInterval(sweep);
      clearTimeout(patience);
    },
  };
}
