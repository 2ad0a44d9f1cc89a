import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../../../apps/bot/http.ts";
import { addressOf, createLimiter, RATES, TIME_LIMITS } from "../../../core/http/limits.ts";
import { startApi } from "../../support/api.ts";

afterEach(() => vi.restoreAllMocks());

const stopClock = () => vi.spyOn(performance, "now").mockReturnValue(Math.round(performance.now()));

test("a limiter lets a burst through, says how long to wait, and keeps its keys apart", () => {
  const clock = stopClock();
  const { take } = createLimiter({ burst: 3, perSecond: 0.5 });
  expect(["a", "a", "a", "a", "a", "b"].map(take)).toEqual([0, 0, 0, 2, 2, 0]);
  clock.mockReturnValue(performance.now() + 2000);
  expect(["a", "a"].map(take)).toEqual([0, 2]);
});

test("only a private peer may speak for another address", () => {
  const of = (remoteAddress, forwarded?) =>
    addressOf({ socket: { remoteAddress }, headers: { "x-forwarded-for": forwarded } });
  expect(of("::ffff:10.0.0.1", "1.1.1.1, 2.2.2.2")).toBe("2.2.2.2");
  expect(of("3.3.3.3", "2.2.2.2")).toBe("3.3.3.3");
  expect(of("127.0.0.1", "unknown")).toBe("127.0.0.1");
  expect(of("2a00:1:2:3::1")).toBe(of("2a00:1:2:3::2"));
});

test("tokens, wrong secrets and endless bodies are held to their limits, and nobody else suffers", async () => {
  vi.spyOn(RATES, "token", "get").mockReturnValue({ burst: 3, perSecond: 0.001 });
  vi.spyOn(RATES, "wrongSecret", "get").mockReturnValue({ burst: 2, perSecond: 0.001 });
  const { url, admin, withToken, github } = await startApi();
  const [busy, calm] = [await withToken({ name: "busy" }), await withToken({ name: "calm" })];
  async function statuses(times, path, token, method = "GET") {
    const seen = [];
    while (times--) {
      const response = await fetch(url + path, { method, headers: token && { authorization: `Bearer ${token}` } });
      seen.push(response.headers.get("retry-after") > 0 ? `${response.status}, wait` : response.status);
    }
    return seen;
  }
  const sessions = (times, token?) => statuses(times, "/api/v1/sessions", token);

  expect(await sessions(4, busy.token)).toEqual([200, 200, 200, "429, wait"]);
  expect(await sessions(1, calm.token)).toEqual([200]);
  expect(await sessions(3, "wrong")).toEqual([401, 401, "429, wait"]);
  expect([await sessions(1, calm.token), await sessions(1, admin.token), await sessions(1)].flat()).toEqual([
    200, 200, 401,
  ]);
  expect(await statuses(3, "/sensors/none", "wrong", "POST")).toEqual([401, 401, "429, wait"]);
  expect((await github.webhook("ping", {})).status).toBe(200);

  const socket = connect(new URL(url).port, "127.0.0.1").on("error", () => {});
  socket.write("POST /api/github/webhooks HTTP/1.1\r\nhost: x\r\ntransfer-encoding: chunked\r\n\r\n");
  const drip = setInterval(() => socket.write("1\r\nx\r\n"), 50);
  expect(String(await once(socket, "data"))).toContain("401");
  await new Promise((resolve) => socket.on("close", resolve));
  clearInterval(drip);
});

test("a request that never ends gets 408, and a flood of connections 429", async () => {
  for (const limit of Object.keys(TIME_LIMITS)) vi.spyOn(TIME_LIMITS, limit, "get").mockReturnValue(1000);
  vi.spyOn(RATES, "upgrade", "get").mockReturnValue({ burst: 1, perSecond: 0.001 });
  const web = { routes: { "/api/v1": (request) => text(request).catch(() => {}) } };
  const upgrades = { "/socket": (_, socket) => socket.end("Taken") };
  const { url, close } = await serve({ store: {}, channels: new Map() }, { host: "127.0.0.1", port: 0, web, upgrades });
  onTestFinished(close);
  function send(start, headers) {
    const socket = connect(new URL(url).port, "127.0.0.1");
    socket.write(`${start} HTTP/1.1\r\nhost: x\r\n${headers}\r\n\r\n`);
    return text(socket);
  }
  const upgrade = () => send("GET /socket", "connection: upgrade\r\nupgrade: websocket");
  expect(await upgrade()).toBe("Taken");
  expect(await upgrade()).toMatch(/^HTTP\/1.1 429 .*retry-after: \d+/s);
  expect(await send("POST /api/v1/messages", "content-length: 10")).toContain("408");
});
