import { createHash } from "node:crypto";
import { once } from "node:events";
import { get } from "node:http";
import { json, text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { createMetrics } from "../../../apps/bot/metrics.ts";
import { inSpan, startTraces } from "../../../core/logs/traces.ts";
import { delegating, eventually, gate, startHeddle, startServer, until } from "../../support/heddle.ts";
import { listen } from "../../support/listen.ts";

const only = (given, stored = {}) => ({ given, env: { ...given, ...stored } });

const scrape = async (url, headers = {}) => (await fetch(`${url}/metrics`, { headers })).text();

test("metrics and one trace follow a request, and name nobody", async () => {
  const spans = [];
  const { url: collector } = await listen(async (request, response) => {
    const { resourceSpans } = await json(request);
    if (request.url === "/v1/traces") spans.push(...resourceSpans[0].scopeSpans[0].spans);
    response.end("{}");
  });
  const { url, env, github, model, db, idle, stop } = await startHeddle({ OTEL_EXPORTER_OTLP_ENDPOINT: collector });
  const held = gate();
  model.script = delegating(() => held.opened.then(() => "Found it."));
  const issue = await github.repo({ name: "acme/hush" }).issue();
  await issue.comment("@heddle why the delay?", { by: "grace" });
  await fetch(`${url}/api/v1/threads/hush`);
  await until(() => model.calls.length === 2);

  const other = await startServer({ ...env, OTEL_EXPORTER_OTLP_ENDPOINT: "" }, { parts: ["workers"] });
  const shared = await scrape(other.url);
  expect(shared).toContain('heddle_queue_jobs{queue="session",state="running"} 1');
  expect(shared).toContain('heddle_queue_oldest_seconds{queue="router"} 0');
  expect(shared).toContain('heddle_sessions{state="running"} 1');
  held.open();
  await until(() => issue.answers.includes("Found it."));
  await idle();

  await eventually(() => scrape(url)).toContain('heddle_sessions{state="running"} 0');
  const text = await scrape(url);
  for (const line of [
    /^heddle_events_total\{channel="github",kind="opened"\} 1$/m,
    /^heddle_http_request_seconds_count\{route="\/api\/v1",status="401"\} 1$/m,
    /^heddle_job_seconds_count\{queue="router",result="done"\} [1-9]/m,
    /^heddle_model_call_seconds_count\{tier="strong",model="test-strong",server="first",result="ok"\} 1$/m,
    /^heddle_effect_seconds_count\{kind="message",state="sent"\} [1-9]/m,
    /^heddle_answer_seconds\{channel="github",percentile="95"\} \d/m,
    /^process_resident_memory_bytes \d+$/m,
  ])
    expect(text).toMatch(line);
  const { outputTokens, eventId } = await db.modelCall.findFirst({ where: { tier: "strong" } });
  expect(text).toContain(`heddle_model_tokens_total{tier="strong",model="test-strong",type="output"} ${outputTokens}`);

  await other.stop();
  await stop();
  const traceId = createHash("sha256").update(eventId).digest("hex").slice(0, 32);
  const own = spans.filter((span) => span.traceId === traceId);
  const pathOf = (span) =>
    span.parentSpanId ? `${pathOf(own.find(({ spanId }) => spanId === span.parentSpanId))} > ${span.name}` : span.name;
  expect(new Set(own.map(pathOf))).toEqual(
    new Set([
      "admission",
      "admission > router",
      "admission > router > model test-fast",
      "admission > session",
      "admission > session > model test-strong",
      "admission > delivery",
    ]),
  );
  expect(text + JSON.stringify(spans)).not.toMatch(/grace|hush|the delay/);
});

test("a token guards the metrics, and a database that is down is one of them", async () => {
  let reads = 0;
  const db = { $queryRaw: () => Promise.reject(new Error(`Refused ${++reads} times`)) };
  const services = { store: { db }, log: { warn() {} } };
  const token = "a-token-for-prometheus";
  const { url } = await listen(createMetrics(services, only({ HEDDLE_METRICS_TOKEN: token }), []));
  expect((await fetch(url)).status).toBe(401);
  expect((await fetch(url, { headers: { authorization: "Bearer wrong" } })).status).toBe(401);
  expect(reads).toBe(0);
  await eventually(() => scrape(url, { authorization: `Bearer ${token}` })).toContain("heddle_database_up 0");
  expect(() => createMetrics(services, only({ HEDDLE_METRICS_TOKEN: "short" }), [])).toThrow(
    "HEDDLE_METRICS_TOKEN must",
  );
});

test.each([
  [{}, {}, {}, undefined],
  [{ HOST: "::1", WEBHOOK_SECRET: "by hand" }, {}, { host: "localhost:3000" }, undefined],
  [{ HOST: "localhost" }, { TELEGRAM_BOT_TOKEN: "polled" }, { host: "[::1]:3000" }, undefined],
  [{ HEDDLE_PUBLIC_URL: "https://heddle.example" }, {}, {}, "HEDDLE_PUBLIC_URL is set"],
  [{ HOST: "0.0.0.0" }, {}, {}, "HOST is 0.0.0.0"],
  [{ HOST: "heddle.lan" }, {}, {}, "HOST is heddle.lan"],
  [{}, { WEBHOOK_SECRET: "stored" }, {}, "webhooks were set up in the console"],
  [{}, {}, { "x-forwarded-for": "127.0.0.1" }, "this request came through a proxy"],
  [{}, {}, { forwarded: "for=192.0.2.1" }, "this request came through a proxy"],
  [{}, {}, { host: "heddle.example" }, "this request came through a proxy"],
])(
  "with no token, metrics are only for a server that nobody else can reach: %j %j %j",
  async (given, stored, headers, sign) => {
    const services = { store: { db: { $queryRaw: async () => [] } } };
    const [response] = await once(
      get((await listen(createMetrics(services, only(given, stored), []))).url, { headers }),
      "response",
    );
    expect(response.statusCode).toBe(sign ? 401 : 200);
    expect(await text(response)).toContain(
      sign ? `(${sign}), so /metrics takes a token. Set HEDDLE_METRICS_TOKEN` : "# TYPE",
    );
  },
);

test.each([
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: "collector:4318" }, "OTEL_EXPORTER_OTLP_ENDPOINT must be an address"],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:1", OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, "HTTP port"],
])("a wrong setting for traces stops the start", (env, message) => expect(startTraces(env)).rejects.toThrow(message));

test("traces follow OpenTelemetry's settings, and a collector's refusal is only a warning", async () => {
  vi.stubEnv("OTEL_EXPORTER_OTLP_HEADERS", "authorization=Bearer%20key");
  vi.stubEnv("OTEL_SERVICE_NAME", "ours");
  onTestFinished(() => vi.unstubAllEnvs());
  let got;
  const { url: collector } = await listen(async (request, response) => {
    got = { path: request.url, ...request.headers, ...(await json(request)).resourceSpans[0] };
    response.writeHead(400).end();
  });
  const warn = vi.fn();
  const env = { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector}/in`, OTEL_TRACES_SAMPLER_ARG: "0.25" };
  const stop = await startTraces(env, { warn });
  for (let index = 0; index < 200; index++) await inSpan("work", `evt_${index}`, async () => {});
  await new Promise(setImmediate);
  await stop();
  expect(got).toMatchObject({ path: "/in", authorization: "Bearer key" });
  expect(got.resource.attributes).toContainEqual({ key: "service.name", value: { stringValue: "ours" } });
  expect(got.scopeSpans[0].spans.length / 200).toBeCloseTo(0.25, 0.7);
  expect(warn).toHaveBeenCalledOnce();
});
