import { createHash } from "node:crypto";
import { type Attributes, type Context, ROOT_CONTEXT, SpanStatusCode, TraceFlags, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  BatchSpanProcessor,
  RandomIdGenerator,
  type SpanExporter,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import { MINUTE_MS } from "../time.ts";
import type { Log } from "./log.ts";

/** A collector that is down must not hold up a stop. */
const TIMEOUT_MS = 3000;

export type Span = { context: Context; describe(attributes: Attributes): void; end(failure?: string): void };

export type Tracer = ReturnType<typeof createTracer>;

/** Every process derives the same ids from an Event's, so nothing has to travel with a job or outlive a crash. */
function rootOf(eventId: string) {
  const hex = createHash("sha256").update(eventId).digest("hex");
  return { traceId: hex.slice(0, 32), spanId: hex.slice(32, 48), traceFlags: TraceFlags.SAMPLED };
}

function createExporter(url: string, log: Log): SpanExporter {
  const exporter = new OTLPTraceExporter({ url, timeoutMillis: TIMEOUT_MS });
  let warnedAt = 0;
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        done(result);
        if (!result.error || Date.now() - warnedAt < 15 * MINUTE_MS) return;
        warnedAt = Date.now();
        log.warn({ err: result.error }, "Could not send traces. Check OTEL_EXPORTER_OTLP_ENDPOINT");
      }),
    shutdown: () => exporter.shutdown(),
  };
}

export function createTracer(url: string, ratio: number, log: Log) {
  const random = new RandomIdGenerator();
  /** The SDK takes a span's ids from its generator alone. */
  let given: ReturnType<typeof rootOf> | undefined;
  const provider = new TracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "heddle" }))
      .merge(detectResources({ detectors: [envDetector] })),
    sampler: new TraceIdRatioBasedSampler(ratio),
    idGenerator: {
      generateTraceId: () => given?.traceId ?? random.generateTraceId(),
      generateSpanId: () => given?.spanId ?? random.generateSpanId(),
    },
    spanProcessors: [new BatchSpanProcessor({ exporter: createExporter(url, log) })],
  });
  const tracer = provider.getTracer("heddle");

  return {
    begin(name: string, eventId: string, { isRoot, parent }: { isRoot?: boolean; parent?: Span }): Span {
      const root = rootOf(eventId);
      given = isRoot ? root : undefined;
      const context = isRoot ? ROOT_CONTEXT : (parent?.context ?? trace.setSpanContext(ROOT_CONTEXT, root));
      const span = tracer.startSpan(name, { attributes: { "heddle.event.id": eventId } }, context);
      return {
        context: trace.setSpan(ROOT_CONTEXT, span),
        describe: (attributes) => void span.setAttributes(attributes),
        end(failure) {
          if (failure) span.setStatus({ code: SpanStatusCode.ERROR, message: failure });
          span.end();
        },
      };
    },
    // The exporter has already logged what went wrong.
    stop: () => provider.shutdown().catch(() => {}),
  };
}
