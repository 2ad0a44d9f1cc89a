import type { Environment } from "../config/parse-settings.ts";
import type { Log } from "../logs/log.ts";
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
export function createModels(env: Environment, log: Log): Models {
  const settings = readModelSettings(env);
  const embedder = createEmbedder(env, settings?.fast);
  if (!settings) return { limits: unconfigured, complete: async () => unconfigured() };

  const { fast, strong } = settings;
  const slotsFor = (...tiers: Tier[]) => {
    const limits = tiers.flatMap((tier) => settings[tier].concurrency ?? []);
    return createSlots(limits.length > 0 ? Math.min(...limits) : CONCURRENCY);
  };
  const shared = fast.baseUrl === strong.baseUrl ? slotsFor("fast", "strong") : undefined;
  const endpoints = {
    fast: createEndpoint(fast, shared ?? slotsFor("fast"), log),
    strong: createEndpoint(strong, shared ?? slotsFor("strong"), log),
  };
  return {
    transcriber: createTranscriber(readTranscriptionSettings(env, fast), log),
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
