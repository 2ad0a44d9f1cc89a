import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { collectDefaultMetrics } from "prom-client";
import type { Handler } from "../../core/http/handler.ts";
import { metrics, processRegistry } from "../../core/metrics/instruments.ts";
import type { Services } from "../../core/services.ts";
import { type Environments, guardMetrics } from "./metrics-guard.ts";
import { readState, unknownState } from "./metrics-state.ts";

/** However often it is asked, by anyone, the database is read once in this time. */
const FRESH_MS = 1000;
/** Under Prometheus's ten seconds, so that a database that hangs does not hide the process's own figures. */
const PATIENCE_MS = 3000;

/** `GET /metrics`, which every process serves. */
export function createMetrics({ store, log }: Services, environments: Environments, queues: string[]): Handler {
  const refusalOf = guardMetrics(environments);
  let reading: Promise<string> | undefined;

  function state(): Promise<string> {
    reading ??= readState(store.db, queues)
      .catch((err: unknown) => {
        log.warn({ err }, "Could not read the metrics that are in the database");
        return unknownState();
      })
      .finally(() => setTimeout(() => (reading = undefined), FRESH_MS).unref());
    return Promise.race([reading, sleep(PATIENCE_MS, undefined, { ref: false }).then(unknownState)]);
  }

  return async (request, response) => {
    const refusal = refusalOf(request);
    if (refusal) return void response.writeHead(401, { "www-authenticate": "Bearer" }).end(`${refusal}\n`);
    // These sample the event loop a hundred times a second, which a server that nobody watches is spared.
    if (!processRegistry.getSingleMetric("process_start_time_seconds"))
      collectDefaultMetrics({ register: processRegistry });
    const parts = await Promise.all([state(), processRegistry.metrics()]);
    response.writeHead(200, { "content-type": processRegistry.contentType, "cache-control": "no-store" });
    response.end(parts.join("\n"));
  };
}

const ROUTES = /^\/(?:api\/v1|sensors|healthz|readyz|metrics)(?=\/|$)/;

/** The rest of a path is the caller's to choose, and so is never a label. */
export function timeRequest(path: string, isWebhook: boolean, response: ServerResponse): void {
  const end = metrics.requests.startTimer({ route: isWebhook ? path : (ROUTES.exec(path)?.[0] ?? "other") });
  response.once("finish", () => end({ status: response.statusCode }));
}
