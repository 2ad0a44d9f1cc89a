import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { serve } from "../../apps/bot/http.ts";
import { Troubles } from "../../core/database/troubles.ts";
import { createLog } from "../../core/logs/log.ts";

const notFound = async (_, response) => void response.writeHead(404).end();

function start() {
  const sockets = new WebSocketServer({ noServer: true });
  const services = {
    store: { troubles: new Troubles() },
    channels: new Map(),
    log: createLog("silent", (line) => line),
  };
  return serve(services, {
    host: "127.0.0.1",
    port: 0,
    web: {
      routes: { "/api/v1": async (incoming, response) => void response.end(await text(incoming)) },
      console: notFound,
    },
    upgrades: { "/socket": (...upgrade) => sockets.handleUpgrade(...upgrade, (socket) => socket.send("hello")) },
  });
}

test("a WebSocket opens on its own path alone, and does not keep the server from closing", async () => {
  const { url, close } = await start();
  await expect(once(new WebSocket(`${url}/other`), "open")).rejects.toThrow("404");
  const socket = new WebSocket(`${url}/socket?name=a`);
  expect(String((await once(socket, "message"))[0])).toBe("hello");
  await Promise.all([once(socket, "close"), close()]);
});

test("a request that offers HTTP/2 is answered as any other", async () => {
  const { url, close } = await start();
  onTestFinished(close);
  const headers = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c" };
  const body = "é".repeat(100_000);
  const [response] = await once(request(`${url}/api/v1/messages`, { method: "POST", headers }).end(body), "response");
  expect(await text(response)).toBe(body);
});
