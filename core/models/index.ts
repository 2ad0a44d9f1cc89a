// A request goes down through failover.ts (which server), server.ts (what it has room for), endpoint.ts (its tries)
// and one of apis/. mending/ makes up for what models and servers get wrong, and figures/ finds windows and prices.

import { type Environment, SettingError } from "../config/settings.ts";
import type { Log } from "../logs/log.ts";
import { createEmbedder } from "./embeddings.ts";
import { alone, withFallback } from "./failover.ts";
import { NO_MODEL } from "./failure.ts";
import { ModelError, type Models, type Tier } from "./model.ts";
import type { Providers } from "./plugin-provider.ts";
import { createServer, type Server } from "./server.ts";
import { readModelSettings, readTranscriptionSettings, type TierSettings, transcriptionSchema } from "./settings.ts";
import { createSlots, type Slots } from "./slots.ts";
import { createTranscriber } from "./transcriber.ts";

const CONCURRENCY = 64;

/** Whether any model is set. */
export const hasModels = (env: Environment): boolean => readModelSettings(env) !== undefined;

/** Throws a `SettingError` for a wrong or half-given setting, and contacts no server. `named` gives the policy's models. */
export function createModels(
  env: Environment,
  log: Log,
  providers: Providers = new Map(),
  named: () => Partial<Record<Tier, string>> = () => ({}),
): Models {
  const settings = readModelSettings(env, "first", providers);
  const fallback = readModelSettings(env, "fallback", providers);
  if (fallback && !settings) {
    const fix = "set HEDDLE_FAST_MODEL, HEDDLE_STRONG_MODEL or both";
    throw new SettingError(`${fallback.strong.names.model} is set, but no first model is: ${fix}.`);
  }
  const embedder = createEmbedder(env, settings?.fast);
  if (!settings) return { ...NONE };

  const { fast } = settings;
  const all = [settings, ...(fallback ? [fallback] : [])].flatMap((tiers) => [tiers.fast, tiers.strong]);
  const slots = new Map(all.map((tier) => [addressOf(tier), slotsAt(addressOf(tier), all)]));
  function serverOf(tier: TierSettings, model?: () => string | undefined): Server {
    const means = { slots: slots.get(addressOf(tier)) as Slots, log, providers };
    return createServer({ ...tier, hasStandIn: fallback !== undefined }, means, model);
  }
  const first = { fast: serverOf(fast, () => named().fast), strong: serverOf(settings.strong, () => named().strong) };
  const second = fallback && { fast: serverOf(fallback.fast), strong: serverOf(fallback.strong) };
  const servers = [first, second].flatMap((tiers) => Object.values(tiers ?? {}) as Server[]);
  const routeOf = (tier: Tier) => (second ? withFallback(first[tier], second[tier], log) : alone(first[tier]));
  const routes = { fast: routeOf("fast"), strong: routeOf("strong") };
  const hearer = readTranscriptionSettings(env, fast);
  const transcriber = hearer && createTranscriber(hearer, log);
  // Every server is taken to hear voice notes, but few are ever sent one.
  const isHeard = Object.keys(transcriptionSchema.shape).some((setting) => env[setting]);
  const others = [fallback?.fast, fallback?.strong, embedder, isHeard ? transcriber : undefined];
  return {
    transcriber,
    embedder,
    inUse: (chosen) => [
      ...new Set([
        chosen.fast ?? fast.model,
        chosen.strong ?? settings.strong.model,
        ...others.flatMap((each) => each?.model ?? []),
      ]),
    ],
    limits: (tier) => routes[tier].limits(),
    learn: (tier) => first[tier].learn(),
    priceOf(model, isFallback) {
      if (model === embedder?.model) return embedder.price();
      const possible = servers.filter((each) => each.settings.isFallback === (isFallback ?? each.settings.isFallback));
      // A model that a policy is about to name will be on the first server.
      const server = possible.find((each) => each.figures().model === model) ?? first.strong;
      return model === transcriber?.model ? undefined : server.figures(model).price;
    },
    complete: (request, meter) => routes[request.tier].complete(request, meter),
  };
}

const addressOf = ({ plugin, baseUrl }: TierSettings) => plugin ?? baseUrl;

/** Tiers on one server share its slots. */
function slotsAt(address: string, tiers: TierSettings[]): Slots {
  const limits = tiers.filter((tier) => addressOf(tier) === address).flatMap(({ concurrency }) => concurrency ?? []);
  return createSlots(limits.length > 0 ? Math.min(...limits) : CONCURRENCY);
}

const NONE: Models = {
  inUse: () => [],
  limits: unconfigured,
  learn: async () => undefined,
  priceOf: () => undefined,
  complete: async () => unconfigured(),
};

function unconfigured(): never {
  const detail = "Set HEDDLE_FAST_MODEL or HEDDLE_STRONG_MODEL, with OPENAI_API_KEY or OPENAI_BASE_URL.";
  throw new ModelError("unconfigured", NO_MODEL, detail);
}
