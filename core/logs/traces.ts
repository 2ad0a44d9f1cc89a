import { AsyncLocalStorage } from "node:async_hooks";
import type { Attributes } from "@opentelemetry/api";
import { z } from "zod";
import { type Environment, parseSettings } from "../config/settings.ts";
import type { Log } from "./log.ts";
import type { Span, Tracer } from "./tracer.ts";

const address = z.url({ protocol: /^https?$/, error: "must be an address such as http://localhost:4318" });
const share = "must be a number from 0 to 1";
const protocol = z.enum(["http/json", "http/protobuf"], "must be http/json: use the collector's HTTP port, often 4318");

export const endpointsSchema = z
  .object({
    OTEL_EXPORTER_OTLP_ENDPOINT: address.describe(
      "The collector, such as `http://localhost:4318`. It turns traces on.",
    ),
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: address.describe("Or the whole address, with its `/v1/traces`."),
  })
  .partial();
export const optionsSchema = z
  .object({
    OTEL_EXPORTER_OTLP_PROTOCOL: protocol.describe(
      "`http/json` or `http/protobuf`. Traces are sent in JSON either way, and gRPC is not supported.",
    ),
    OTEL_TRACES_SAMPLER_ARG: z.coerce
      .number(share)
      .min(0, share)
      .max(1, share)
      .describe("The share of Events that are traced, from 0 to 1. Default: `1`."),
  })
  .partial();

const current = new AsyncLocalStorage<{ queue?: string; span?: Span }>();
let tracer: Tracer | undefined;

/** Loads OpenTelemetry only if it has somewhere to send. Returns a function that sends what is left. */
export async function startTraces(env: Environment, log: Log): Promise<() => Promise<void>> {
  const isOff = env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none";
  const given = parseSettings(endpointsSchema, isOff ? {} : env);
  const { OTEL_EXPORTER_OTLP_ENDPOINT: base, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: own } = given;
  const url = own ?? (base && `${base.replace(/\/+$/, "")}/v1/traces`);
  if (!url) return async () => {};
  const { OTEL_TRACES_SAMPLER_ARG: ratio = 1 } = parseSettings(optionsSchema, env);
  const started = (await import("./tracer.ts")).createTracer(url, ratio, log);
  tracer = started;
  return () => {
    tracer = undefined;
    return started.stop();
  };
}

export const inQueue = <Result>(queue: string, work: () => Result): Result =>
  tracer ? current.run({ queue }, work) : work();

/** What a worker does for one Event is a span of that Event's trace. */
export function inEventSpan<Result>(eventId: string, work: () => Result): Result {
  const queue = tracer && current.getStore()?.queue;
  return tracer && queue ? inside(tracer.begin(queue, eventId, { isRoot: queue === "admission" }), work) : work();
}

/** A part of the span under way, or else of the Event's trace as a whole. */
export const inSpan = <Result>(name: string, eventId: string, work: () => Result): Result =>
  tracer ? inside(tracer.begin(name, eventId, { parent: current.getStore()?.span }), work) : work();

/** Never people's words or names: a collector has no Audience. */
export const describeSpan = (attributes: Attributes): void => current.getStore()?.span?.describe(attributes);

function inside<Result>(span: Span, work: () => Result): Result {
  const result = current.run({ span }, work);
  Promise.resolve(result).then(
    () => span.end(),
    (error: unknown) => span.end(error instanceof Error ? error.name : "Error"),
  );
  return result;
}
