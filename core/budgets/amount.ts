import type { Tariff, Usage } from "../models/model.ts";
import type { Amount } from "./spend.ts";

/** What OpenAI and Anthropic both ask for a token that they write to their cache. */
const CACHE_WRITE_FACTOR = 1.25;

/** A price for a million tokens in dollars is the price of one in millionths. */
export function amountOf(usage: Usage, tariff?: Tariff): Amount {
  const { inputTokens, cachedTokens, cacheWriteTokens = 0, outputTokens, reasoningTokens = 0 } = usage;
  const price = tariff?.longer?.findLast(({ above }) => inputTokens > above) ?? tariff ?? { input: 0, output: 0 };
  const { input, output, cached_input = input, cache_write = input * CACHE_WRITE_FACTOR, reasoning = output } = price;
  const microUsd =
    Math.max(0, inputTokens - cachedTokens - cacheWriteTokens) * input +
    cachedTokens * cached_input +
    cacheWriteTokens * cache_write +
    Math.max(0, outputTokens - reasoningTokens) * output +
    reasoningTokens * reasoning;
  return { tokens: inputTokens + outputTokens, microUsd: Math.ceil(microUsd) };
}
