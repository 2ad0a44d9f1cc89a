import { z } from "zod";
import { typedWhole } from "../config/numbers.ts";
import { type Environment, parseSettings, SettingError } from "../config/settings.ts";
import type { Tier, TierLimits } from "./model.ts";
import {
  API_NAMES,
  type ApiName,
  mayBeAt,
  OPENAI,
  PRESETS,
  type Preset,
  presetAt,
  presetNamed,
  withPath,
} from "./presets.ts";

/** Its limits are those for a model of which nothing more is known. */
export type TierSettings = TierLimits & {
  /** The limits that an admin set. */
  given: Partial<Omit<TierLimits, "model">>;
  /** The name of a plugin's provider, in place of a server. */
  plugin?: string;
  preset: Preset;
  baseUrl: string;
  apiKey?: string;
  api: ApiName;
  temperature?: number;
  timeoutMs: number;
  concurrency?: number;
  isFallback: boolean;
  /** The tier has another server. */
  hasStandIn?: boolean;
  /** The settings that these values came from, to name in errors. */
  names: Record<"model" | "baseUrl" | "apiKey" | "contextTokens" | "maxOutputTokens" | "timeout", string>;
};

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
const FROM_0_TO_2 = "must be a number from 0 to 2, such as 0.7";

export const sharedSchema = z
  .object({
    BASE_URL: baseUrl.describe(
      "The server that both tiers share, such as `http://localhost:11434/v1`. Default: OpenAI.",
    ),
    API_KEY: apiKey.describe("That server's key. A local server needs none."),
  })
  .partial();
export const tierSchema = z
  .object({
    MODEL: z.string().describe("The model's name. Default: the other tier's."),
    PROVIDER: z
      .string()
      .describe(
        `${PRESETS.map(({ name }) => `\`${name}\``).join(", ")}, or a plugin's provider. Default: told from the address.`,
      ),
    BASE_URL: baseUrl.describe(
      "The tier's own server, which is never sent the shared key. Default: the provider's, or the shared server.",
    ),
    API_KEY: apiKey.describe("The tier's own key. Default: the shared key, on the shared server."),
    API: z
      .enum(API_NAMES, "must be chat, responses or messages")
      .describe("`chat` for Chat Completions, `responses`, or `messages` for Anthropic's. Default: the provider's."),
    CONTEXT_TOKENS: typedWhole(2048, 100_000_000).describe(
      "The model's context window, such as `32768` or `32k`. Default: as the server or the catalogue says, up to `200000`, or else `128000`.",
    ),
    MAX_OUTPUT_TOKENS: typedWhole(16, 1_000_000).describe(
      "The limit of one answer, with its reasoning. Default: the model's own up to `32768`, or else `16384` at a hosted provider and `8192` elsewhere, and at most a quarter of the window.",
    ),
    TEMPERATURE: z.coerce
      .number(FROM_0_TO_2)
      .min(0, FROM_0_TO_2)
      .max(2, FROM_0_TO_2)
      .describe("From 0 to 2. A model that refuses it is asked without. Default: the model's own."),
    TIMEOUT_SECONDS: typedWhole(1, 86_400).describe(
      "How long the server may be silent. One try may take six times as long in all. Default: `120` fast, `300` strong.",
    ),
    CONCURRENCY: typedWhole(1, 10_000).describe(
      "Requests at once, from each Heddle process. Tiers at one address share the lower limit, and the Router goes first. Default: `64`.",
    ),
  })
  .partial();

type Given = z.infer<typeof tierSchema>;

/** The second server has the same settings as the first under other names, and takes nothing from it. */
const PREFIXES = {
  first: { shared: "OPENAI_", tier: "HEDDLE_" },
  fallback: { shared: "HEDDLE_FALLBACK_", tier: "HEDDLE_FALLBACK_" },
};

export type Which = keyof typeof PREFIXES;

/** What a setting of the first server is called on this one. */
export const settingOn = (server: Which, setting: string): string =>
  setting.replace(/^(?:OPENAI|HEDDLE)_/, (prefix) => PREFIXES[server][prefix === "OPENAI_" ? "shared" : "tier"]);

function readPrefixed<Schema extends z.ZodObject>(prefix: string, { shape }: Schema, env: Environment) {
  const fields = Object.entries(shape).map(([key, schema]) => [prefix + key, schema as z.ZodType] as const);
  const parsed = Object.entries(parseSettings(z.object(Object.fromEntries(fields)), env));
  return Object.fromEntries(parsed.map(([name, value]) => [name.slice(prefix.length), value])) as z.infer<Schema>;
}

/** Undefined when no such setting is given at all. A plugin's provider comes before a preset of its name. */
export function readModelSettings(
  env: Environment,
  server: Which = "first",
  plugins: { has(name: string): boolean } = new Set(),
): Record<Tier, TierSettings> | undefined {
  const prefixes = PREFIXES[server];
  const prefixOf = (tier: Tier) => `${prefixes.tier}${tier.toUpperCase()}_`;
  const readTier = (tier: Tier) => readPrefixed(prefixOf(tier), tierSchema, env);
  const common = readPrefixed(prefixes.shared, sharedSchema, env);
  const given = { fast: readTier("fast"), strong: readTier("strong") };
  const named = given.fast.MODEL ? "fast" : "strong";
  const onlyModel = given[named].MODEL;
  if (!onlyModel) {
    const ofTier = (tier: Tier) => Object.keys(given[tier]).map((key) => prefixOf(tier) + key);
    const shared = Object.keys(common).map((key) => prefixes.shared + key);
    const [stray] = [...shared, ...ofTier("fast"), ...ofTier("strong")];
    if (!stray) return undefined;
    const fix = `set ${prefixOf("fast")}MODEL, ${prefixOf("strong")}MODEL or both`;
    throw new SettingError(`${stray} is set, but no model is: ${fix}.`);
  }

  const presetIn = ({ PROVIDER = "" }: Given) => (plugins.has(PROVIDER) ? undefined : presetNamed(PROVIDER));
  const settle = (tier: Tier): TierSettings => {
    const other = tier === "fast" ? "strong" : "fast";
    const { MODEL, PROVIDER, BASE_URL, API_KEY } = given[tier];
    // A tier with no model and no server of its own is the other tier, but for what it sets itself.
    const isApart = BASE_URL || (presetIn(given[tier]) && PROVIDER !== given[other].PROVIDER);
    const lender = MODEL || isApart ? tier : named;
    // With a model alone, and no shared server, it is on the other tier's.
    const host = (PROVIDER ?? BASE_URL ?? API_KEY ?? common.BASE_URL ?? common.API_KEY) ? lender : other;
    const own = { ...serverIn(given[host]), ...given[lender], ...given[tier] };
    const nameOf = (key: keyof Given) =>
      prefixOf(key in given[tier] ? tier : key in serverIn(given[host]) ? host : lender) + key;
    const chosen = presetIn(own);
    // The shared key goes to the shared server and nowhere else.
    const sharedUrl = common.BASE_URL ?? OPENAI.baseUrl;
    const isShared = !own.BASE_URL && (!chosen || mayBeAt(chosen, sharedUrl));
    const url = isShared ? sharedUrl : (own.BASE_URL ?? chosen?.baseUrl);
    if (!url) throw new SettingError(`${nameOf("PROVIDER")} is ${own.PROVIDER}, which needs ${nameOf("BASE_URL")}.`);
    const preset = chosen ?? presetAt(url);
    const contextTokens = own.CONTEXT_TOKENS ?? CONTEXT_TOKENS;
    const usualOutput = Math.min(OUTPUT_TOKENS[preset.needsKey ? "hosted" : "other"], Math.floor(contextTokens / 4));
    const settings: TierSettings = {
      model: own.MODEL ?? onlyModel,
      plugin: chosen ? undefined : own.PROVIDER,
      preset,
      baseUrl: withPath(preset, url),
      apiKey: own.API_KEY ?? (isShared ? common.API_KEY : undefined),
      api: own.API ?? preset.api,
      temperature: own.TEMPERATURE,
      contextTokens,
      maxOutputTokens: own.MAX_OUTPUT_TOKENS ?? usualOutput,
      given: { contextTokens: own.CONTEXT_TOKENS, maxOutputTokens: own.MAX_OUTPUT_TOKENS },
      timeoutMs: (own.TIMEOUT_SECONDS ?? TIMEOUT_SECONDS[tier]) * 1000,
      concurrency: own.CONCURRENCY,
      isFallback: server === "fallback",
      names: {
        model: `${prefixOf(own.MODEL ? lender : named)}MODEL`,
        baseUrl: !isShared ? nameOf("BASE_URL") : `${prefixes.shared}BASE_URL`,
        apiKey: !isShared || own.API_KEY ? nameOf("API_KEY") : `${prefixes.shared}API_KEY`,
        contextTokens: nameOf("CONTEXT_TOKENS"),
        maxOutputTokens: nameOf("MAX_OUTPUT_TOKENS"),
        timeout: nameOf("TIMEOUT_SECONDS"),
      },
    };
    const { names } = settings;
    if (url === OPENAI.baseUrl && !settings.apiKey && !own.PROVIDER) {
      throw new SettingError(
        `${names.model} needs ${names.apiKey} for OpenAI, or ${names.baseUrl} for another server.`,
      );
    }
    if (settings.maxOutputTokens >= contextTokens) {
      throw new SettingError(`${names.maxOutputTokens} must be below ${names.contextTokens} (${contextTokens}).`);
    }
    return settings;
  };
  const { fast, strong } = { fast: settle("fast"), strong: settle("strong") };
  // The shared server may be a hosted one, and the prompts of the other tier meant to stay at home.
  const local = fast.preset.isLocal ? "fast" : "strong";
  const isInDoubt = fast.preset.isLocal !== strong.preset.isLocal && fast.names.baseUrl === strong.names.baseUrl;
  if (isInDoubt && given[local].PROVIDER && fast.baseUrl.startsWith("https:"))
    throw new SettingError(
      `${prefixOf(local)}PROVIDER is ${given[local].PROVIDER}, which needs ${prefixOf(local)}BASE_URL, as the other tier is on ${prefixes.shared}BASE_URL.`,
    );
  return { fast, strong };
}

const serverIn = (given: Given): Given =>
  Object.fromEntries(Object.entries(given).filter(([key]) => /^(?:PROVIDER|BASE_URL|API_KEY|API)$/.test(key)));

export const transcriptionSchema = z
  .object({
    HEDDLE_TRANSCRIPTION_MODEL: z
      .string()
      .describe(
        "The model for voice notes. It is called at `/audio/transcriptions`, and counts against budgets. Default: `gpt-transcribe` at OpenAI, or else `whisper-1`.",
      ),
    HEDDLE_TRANSCRIPTION_BASE_URL: baseUrl.describe(
      "A separate server for voice notes, which is never sent the fast tier's key. Default: the fast tier's server.",
    ),
    HEDDLE_TRANSCRIPTION_API_KEY: apiKey.describe(
      "The key for voice notes. Default: the fast tier's key, on that tier's server.",
    ),
  })
  .partial();

/**
 * Where embeddings or voice notes go: to a server of their own, which is never sent the fast tier's key, or else to that
 * tier's. Nowhere, if it has none to lend.
 */
export function besideFast(fast: TierSettings, prefix: string, url?: string, key?: string): TierSettings | undefined {
  const names = {
    ...fast.names,
    model: `${prefix}MODEL`,
    baseUrl: `${prefix}BASE_URL`,
    apiKey: url || key ? `${prefix}API_KEY` : fast.names.apiKey,
  };
  if (url) return { ...fast, plugin: undefined, preset: presetAt(url), baseUrl: url, apiKey: key, names };
  if (fast.plugin ? !key : fast.preset.onlyConverses) return undefined;
  return { ...fast, apiKey: key ?? fast.apiKey, names };
}

export function readTranscriptionSettings(env: Environment, fast: TierSettings): TierSettings | undefined {
  const given = parseSettings(transcriptionSchema, env);
  const { HEDDLE_TRANSCRIPTION_BASE_URL: url, HEDDLE_TRANSCRIPTION_API_KEY: key } = given;
  const server = besideFast(fast, "HEDDLE_TRANSCRIPTION_", url, key);
  if (!server) return undefined;
  const usual = presetAt(server.baseUrl).transcriber ?? "whisper-1";
  return { ...server, model: given.HEDDLE_TRANSCRIPTION_MODEL ?? usual };
}

const namesOf = (prefix: string, { shape }: z.ZodObject) => Object.keys(shape).map((key) => prefix + key);

export const MODEL_SETTINGS = Object.values(PREFIXES)
  .flatMap(({ shared, tier }) => [
    ...namesOf(shared, sharedSchema),
    ...namesOf(`${tier}FAST_`, tierSchema),
    ...namesOf(`${tier}STRONG_`, tierSchema),
  ])
  .concat(namesOf("", transcriptionSchema));
