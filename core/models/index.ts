import type { Environment } from "../config/parse-settings.ts";
import type { Log } from "../logs/log.ts";
import { type Providers, providerEndpoint } from "../plugins/provider.ts";
import { createEmbedder } from "./embeddings.ts";
import { createEndpoint } from "./endpoint.ts";
import { ModelError, type Models, type Tier } from "./model.ts";
import { readModelSettings, readTranscriptionSettings } from "./settings.ts";
import { createSlots } from "./slots.ts";
import { createTranscriber } from "./transcriber.ts";

const CONCURRENCY = 64;

/** Whether any model is set. */
export const hasModels = (env: Environment): boolean => readModelSettings(env) !== undefined;

/** Throws a `SettingError` for a wrong or half-given setting, and contacts no server. */
export function createModels(env: Environment, log: Log, providers: Providers = new Map()): Models {
  const settings = readModelSettings(env);
  const embedder = createEmbedder(env, settings?.fast);
  if (!settings) return { limits: unconfigured, complete: async () => unconfigured() };

  const { fast, strong } = settings;
  const slotsFor = (...tiers: Tier[]) => {
    const limits = tiers.flatMap((tier) => settings[tier].concurrency ?? []);
    return createSlots(limits.length > 0 ? Math.min(...limits) : CONCURRENCY);
  };
  const shared =
    (fast.provider ?? fast.baseUrl) === (strong.provider ?? strong.baseUrl) ? slotsFor("fast", "strong") : undefined;
  const endpointOf = (tier: Tier) =>
    settings[tier].provider
      ? providerEndpoint(providers, settings[tier], shared ?? slotsFor(tier), log)
      : createEndpoint(settings[tier], shared ?? slotsFor(tier), log);
  const endpoints = { fast: endpointOf("fast"), strong: endpointOf("strong") };
  // A plugin's provider has no server to lend, and a recording must not go to a default one.
  const hears = !fast.provider || env.HEDDLE_TRANSCRIPTION_BASE_URL || env.HEDDLE_TRANSCRIPTION_API_KEY;
  return {
    transcriber: hears ? createTranscriber(readTranscriptionSettings(env, fast), log) : undefined,
    embedder,
    limits(tier) {
      const { model, contextTokens, maxOutputTokens } = settings[tier];
      return { model, contextTokens, maxOutputTokens };
    },
    complete: (request) => endpoints[request.tier](request),
  };
}

function unconfigured(): never {
  const detail = "Set HEDDLE_FAST_MODEL or HEDDLE_STRONG_MODEL, with OPENAI_API_KEY or OPENAI_BASE_URL.";
  throw new ModelError("unconfigured", "no model is set up yet", detail);
}
