import { createRequire } from "node:module";
import type { ModelPrice } from "@pydantic/genai-prices";
import type { Price } from "../../../policies/budgets.ts";
import { MINUTE_MS } from "../../time.ts";
import type { Tariff, Told } from "../model.ts";
import type { TierSettings } from "../settings.ts";

type Library = typeof import("@pydantic/genai-prices");

/** Some prices change with the time of day, on the half hour. */
const PERIOD_MS = 30 * MINUTE_MS;

const found = new Map<string, Told>();
let period = 0;

/** It is a megabyte of data of which a few entries are wanted, so it is let go of after each look. */
function load(): Library {
  const require = createRequire(import.meta.url);
  const library = require("@pydantic/genai-prices") as Library;
  delete require.cache[require.resolve("@pydantic/genai-prices")];
  return library;
}

/**
 * What the catalogue that ships with Heddle says of a model. Nothing is fetched. The provider must be known too, as
 * a name alone says nothing of what some other server charges for it.
 */
export function inCatalogue(server: Pick<TierSettings, "preset" | "plugin" | "baseUrl">, model: string): Told {
  const { preset, plugin, baseUrl } = server;
  if (plugin || preset.isLocal || (!preset.catalogue && !baseUrl.startsWith("https:"))) return {};
  const now = Math.floor(Date.now() / PERIOD_MS);
  if (now !== period) found.clear();
  period = now;
  const key = `${preset.name} ${baseUrl} ${model}`;
  if (!found.has(key)) {
    const provider = preset.catalogue ? { providerId: preset.catalogue } : { providerApiUrl: baseUrl };
    const entry = load().calcPrice({}, model.replace(/^models\//, ""), provider);
    found.set(key, entry ? { contextTokens: entry.model.context_window, price: tariffOf(entry.model_price) } : {});
  }
  return found.get(key) ?? {};
}

/** Undefined for a model that is not sold by the token. */
function tariffOf(prices: ModelPrice): Tariff | undefined {
  function priceAt(tokens: number): Price | undefined {
    const rate = (key: string) => {
      const price = prices[`${key}_mtok`];
      return typeof price === "object"
        ? (price.tiers.findLast(({ start }) => tokens > start)?.price ?? price.base)
        : price;
    };
    const input = rate("input");
    if (input === undefined) return;
    return {
      input,
      output: rate("output") ?? 0,
      cached_input: rate("cache_read"),
      cache_write: rate("cache_write") ?? input,
      reasoning: rate("output_reasoning"),
    };
  }
  const price = priceAt(0);
  const starts = typeof prices.input_mtok === "object" ? prices.input_mtok.tiers.map(({ start }) => start) : [];
  return price && { ...price, longer: starts.map((above) => ({ above, ...(priceAt(above + 1) ?? price) })) };
}
