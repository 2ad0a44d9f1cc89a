import { describeSpan } from "../logs/traces.ts";
import { metrics } from "../metrics/instruments.ts";
import type { Usage } from "../models/model.ts";
import { SECOND_MS } from "../time.ts";

export type Asked = { tier: string; model: string; isFallback?: boolean };

type Ended = Usage & { microUsd: number | null; durationMs: number; error: string | null };

/** Call it inside the call's span. */
export function countCall({ tier, model, isFallback }: Asked, ended: Ended): void {
  const { inputTokens, cachedTokens, outputTokens, microUsd, durationMs, error } = ended;
  const server = isFallback ? "second" : "first";
  metrics.calls.observe({ tier, model, server, result: error ?? "ok" }, durationMs / SECOND_MS);
  const tokens = { input: inputTokens - cachedTokens, cached: cachedTokens, output: outputTokens };
  // A counter refuses to go down, and these figures are a server's word.
  for (const [type, count] of Object.entries(tokens)) metrics.tokens.inc({ tier, model, type }, Math.max(0, count));
  if (microUsd !== null) metrics.cost.inc({ tier, model }, Math.max(0, microUsd) / 1e6);
  describeSpan({
    "gen_ai.request.model": model,
    "gen_ai.usage.input_tokens": inputTokens,
    "gen_ai.usage.output_tokens": outputTokens,
    "heddle.model.tier": tier,
    "heddle.model.server": server,
    "error.type": error ?? undefined,
  });
}
