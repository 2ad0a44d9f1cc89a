import { z } from "zod";
import { type Environment, parseSettings, SettingError } from "../config/parse-settings.ts";
import type { Tier, TierLimits } from "./model.ts";

export type TierSettings = TierLimits & {
  /** A plugin's, in place of a server. */
  provider?: string;
  baseUrl: string;
  apiKey?: string;
  api: "chat" | "responses";
  timeoutMs: number;
  concurrency?: number;
  /** The settings that these values came from, to name in errors. */
  names: { model: string; baseUrl: string; apiKey: string; contextTokens: string; timeout: string };
};

const HOSTED_URL = "https://api.openai.com/v1";
const CONTEXT_TOKENS = 128_000;
const OUTPUT_TOKENS = { hosted: 16_384, other: 8192 };
const TIMEOUT_SECONDS = { fast: 120, strong: 300 };

export const baseUrl = z
  .url({ protocol: /^https?$/, error: "must be an address such as http://localhost:11434/v1", abort: true })
  .transform((text) => new URL(text))
  .refine((url) => !url.username && !url.password, "must hold no name or password: the key has a setting of its own")
  .refine(
    (url) => !/\/(?:chat\/completions|responses)\/?$/.test(url.pathname),
    "must stop before /chat/completions or /responses",
  )
  .transform((url) => url.href.replace(/\/+$/, ""));
export const apiKey = z.string().regex(/^[ -~]+$/, "holds a character that no key has: copy it again");
const whole = (min: number, max: number) => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number(error).refine((value) => Number.isInteger(value) && value >= min && value <= max, error);
};

const shared = z.object({ OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: apiKey }).partial();
const perTier = z
  .object({
    MODEL: z.string(),
    PROVIDER: z.string(),
    BASE_URL: baseUrl,
    API_KEY: apiKey,
    API: z.enum(["chat", "responses"], "must be chat or responses"),
    CONTEXT_TOKENS: whole(2048, 100_000_000),
    MAX_OUTPUT_TOKENS: whole(16, 1_000_000),
    TIMEOUT_SECONDS: whole(1, 86_400),
    CONCURRENCY: whole(1, 10_000),
  })
  .partial();

type Given = z.infer<typeof perTier>;

const prefixOf = (tier: Tier) => `HEDDLE_${tier.toUpperCase()}_`;

function readTier(tier: Tier, env: Environment): Given {
  const prefix = prefixOf(tier);
  const shape = Object.entries(perTier.shape).map(([key, schema]) => [prefix + key, schema] as const);
  const parsed = parseSettings(z.object(Object.fromEntries(shape)), env);
  return Object.fromEntries(Object.entries(parsed).map(([name, value]) => [name.slice(prefix.length), value]));
}

/** Undefined when no model setting is given at all. */
export function readModelSettings(env: Environment): Record<Tier, TierSettings> | undefined {
  const common = parseSettings(shared, env);
  const given = { fast: readTier("fast", env), strong: readTier("strong", env) };
  const named = given.fast.MODEL ? "fast" : "strong";
  const fallbackModel = given[named].MODEL;
  if (!fallbackModel) {
    const ofTier = (tier: Tier) => Object.keys(given[tier]).map((key) => prefixOf(tier) + key);
    const [stray] = [...Object.keys(common), ...ofTier("fast"), ...ofTier("strong")];
    if (!stray) return undefined;
    throw new SettingError(`${stray} is set, but no model is: set HEDDLE_FAST_MODEL, HEDDLE_STRONG_MODEL or both.`);
  }

  const settle = (tier: Tier): TierSettings => {
    // A tier with no model and no server of its own is the other tier, but for what it sets itself.
    const lender = given[tier].MODEL || given[tier].BASE_URL ? tier : named;
    const own = { ...given[lender], ...given[tier] };
    const nameOf = (key: keyof Given) => prefixOf(key in given[tier] ? tier : lender) + key;
    const url = own.BASE_URL ?? common.OPENAI_BASE_URL;
    const contextTokens = own.CONTEXT_TOKENS ?? CONTEXT_TOKENS;
    const usualOutput = Math.min(OUTPUT_TOKENS[url ? "other" : "hosted"], Math.floor(contextTokens / 4));
    const settings: TierSettings = {
      model: own.MODEL ?? fallbackModel,
      provider: own.PROVIDER,
      baseUrl: url ?? HOSTED_URL,
      apiKey: own.API_KEY ?? (own.BASE_URL ? undefined : common.OPENAI_API_KEY),
      api: own.API ?? (url ? "chat" : "responses"),
      contextTokens,
      maxOutputTokens: own.MAX_OUTPUT_TOKENS ?? usualOutput,
      timeoutMs: (own.TIMEOUT_SECONDS ?? TIMEOUT_SECONDS[tier]) * 1000,
      concurrency: own.CONCURRENCY,
      names: {
        model: `${prefixOf(own.MODEL ? lender : named)}MODEL`,
        baseUrl: own.BASE_URL ? nameOf("BASE_URL") : "OPENAI_BASE_URL",
        apiKey: own.BASE_URL || own.API_KEY ? nameOf("API_KEY") : "OPENAI_API_KEY",
        contextTokens: nameOf("CONTEXT_TOKENS"),
        timeout: nameOf("TIMEOUT_SECONDS"),
      },
    };
    const { names } = settings;
    if (settings.baseUrl === HOSTED_URL && !settings.apiKey && !settings.provider) {
      throw new SettingError(
        `${names.model} needs ${names.apiKey} for OpenAI, or ${names.baseUrl} for another server.`,
      );
    }
    if (settings.maxOutputTokens >= contextTokens) {
      throw new SettingError(`${nameOf("MAX_OUTPUT_TOKENS")} must be below ${names.contextTokens} (${contextTokens}).`);
    }
    return settings;
  };
  return { fast: settle("fast"), strong: settle("strong") };
}

const transcription = z
  .object({
    HEDDLE_TRANSCRIPTION_MODEL: z.string(),
    HEDDLE_TRANSCRIPTION_BASE_URL: baseUrl,
    HEDDLE_TRANSCRIPTION_API_KEY: apiKey,
  })
  .partial();

/** On the fast tier's server unless it has its own, which is never sent that tier's key. */
export function readTranscriptionSettings(env: Environment, fast: TierSettings): TierSettings {
  const {
    HEDDLE_TRANSCRIPTION_MODEL: model = "whisper-1",
    HEDDLE_TRANSCRIPTION_BASE_URL: url,
    HEDDLE_TRANSCRIPTION_API_KEY: key,
  } = parseSettings(transcription, env);
  const names = {
    ...fast.names,
    model: "HEDDLE_TRANSCRIPTION_MODEL",
    baseUrl: "HEDDLE_TRANSCRIPTION_BASE_URL",
    apiKey: url || key ? "HEDDLE_TRANSCRIPTION_API_KEY" : fast.names.apiKey,
  };
  return { ...fast, model, baseUrl: url ?? fast.baseUrl, apiKey: key ?? (url ? undefined : fast.apiKey), names };
}
