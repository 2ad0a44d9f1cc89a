import dns from "node:dns";
import { once } from "node:events";
import net from "node:net";
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test, vi } from "vitest";
import { createCall } from "../../apps/bot/channels/telegram/api.ts";
import { connectPatiently } from "../../core/connecting.ts";

const SERVER = `
  const { parentPort, workerData } = require("node:worker_threads");
  const answer = (_, response) => response.end('{"ok":true,"result":"here"}');
  const server = require("node:http").createServer(answer).listen({ host: "127.0.0.1", port: 0, backlog: 1 }, () => {
    parentPort.postMessage(server.address().port);
    Atomics.wait(workerData, 0, 0);
  });`;

/** Its queue is full, so the kernel drops a first packet, which is sent again a second later. Nothing is at ::1. */
async function slowServer() {
  const held = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(SERVER, { eval: true, workerData: held });
  const [port] = await once(worker, "message");
  const queued = [0, 1].map(() => net.connect(port, "127.0.0.1").on("error", () => {}));
  await Promise.all(queued.map((socket) => once(socket, "connect")));
  const addresses = [
    { address: "127.0.0.1", family: 4 },
    { address: "::1", family: 6 },
  ];
  const lookUp = vi.spyOn(dns, "lookup").mockImplementation((_host, _options, done) => {
    setImmediate(() => done(null, addresses));
    setTimeout(() => Atomics.notify(held, 0), 500);
  });
  onTestFinished(async () => {
    lookUp.mockRestore();
    await worker.terminate();
  });
  return `http://localhost:${port}`;
}

test.runIf(process.platform === "linux").each([
  ["Telegram's library", (apiUrl) => createCall({ token: "1:a", apiUrl })("getMe")],
  ["fetch", async (url) => (await (await fetch(url)).json()).result],
])("on a slow link with broken IPv6, %s connects", async (_, ask) => {
  const [waitMs, order] = [net.getDefaultAutoSelectFamilyAttemptTimeout(), dns.getDefaultResultOrder()];
  onTestFinished(() => {
    net.setDefaultAutoSelectFamilyAttemptTimeout(waitMs);
    dns.setDefaultResultOrder(order);
  });
  await expect(ask(await slowServer())).rejects.toThrow();
  connectPatiently();
  expect(await ask(await slowServer())).toBe("here");
  expect(dns.getDefaultResultOrder()).toBe("ipv4first");
});
