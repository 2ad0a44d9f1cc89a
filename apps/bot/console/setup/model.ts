import { containerHint, isInContainer, NOT_THE_HOST } from "../../../../core/config/container.ts";
import { type Environment, SettingError } from "../../../../core/config/settings.ts";
import { figuresOf } from "../../../../core/models/figures/figures.ts";
import { askServer, listModels, StatusError } from "../../../../core/models/figures/listing.ts";
import type { Figures, Tier } from "../../../../core/models/model.ts";
import { mayBeAt, OPENAI, PRESETS, presetAt, presetNamed } from "../../../../core/models/presets.ts";
import { readModelSettings, settingOn, type TierSettings, type Which } from "../../../../core/models/settings.ts";
import { priceOf } from "../../../../core/policy/prices.ts";
import type { Call } from "../../../../workers/feature/operation.ts";
import { MODEL_FORMS } from "../../connections/catalogue.ts";
import { draftOf, type Typed } from "./draft.ts";

const settingsOf = (server: Which) => {
  const on = (setting: string) => settingOn(server, setting);
  return {
    strong: { provider: on("HEDDLE_STRONG_PROVIDER"), address: on("OPENAI_BASE_URL"), key: on("OPENAI_API_KEY") },
    fast: { provider: on("HEDDLE_FAST_PROVIDER"), address: on("HEDDLE_FAST_BASE_URL"), key: on("HEDDLE_FAST_API_KEY") },
  };
};

/** With a key and no address in the environment, these follow the fast tier. */
const BESIDE_FAST = ["HEDDLE_EMBEDDING_", "HEDDLE_TRANSCRIPTION_"];
/** Stands in for a name while the server's list is asked for. */
const NO_MODEL = "-";

const providerAt = (name?: string, url?: string): string =>
  (presetNamed(name) ?? (url && URL.canParse(url) ? presetAt(url) : OPENAI)).name;

function chosenOn(server: Which, env: Environment) {
  const { strong, fast } = settingsOf(server);
  const chosen = ({ provider, address }: typeof strong) => providerAt(env[provider], env[address]);
  return { strong: chosen(strong), fast: chosen(fast) };
}

/** What the form offers, and begins with. */
export const providers = ({ connections: { env } }: Call) => ({
  chosen: { first: chosenOn("first", env), fallback: chosenOn("fallback", env) },
  presets: PRESETS.map(({ name, title, baseUrl, example = "https://example.com/v1", needsKey, isLocal = false }) => ({
    name,
    title,
    baseUrl,
    example,
    needsKey,
    isLocal,
  })),
  containerNote: isInContainer() ? NOT_THE_HOST : undefined,
});

/** The form gives a provider, an address or both. The address decides, and a provider that adds nothing is left out. */
function withAddresses(server: Which, { values: typed, forget }: Typed): Typed {
  const values = { ...typed };
  const { strong, fast } = settingsOf(server);
  for (const { provider, address } of [strong, fast]) {
    const preset = presetNamed(values[provider]);
    if (!preset) continue;
    const url = (values[address] ||= preset.baseUrl ?? "");
    if (!url) throw new SettingError(`Give the address of the server (${address}).`);
    if (preset.name === "compatible" || (URL.canParse(url) && !mayBeAt(preset, url))) values[provider] = "";
  }
  if (values[fast.address] === "") values[fast.provider] = values[strong.provider] ?? "";
  return { values, forget };
}

/** Limits have no say in where a call goes, and are left out so that a wrong one hides nothing. */
function tiersIn(server: Which, env: Environment) {
  const unlimited = Object.fromEntries(Object.entries(env).filter(([name]) => !/^HEDDLE_.*_TOKENS$/.test(name)));
  const strong = settingOn(server, "HEDDLE_STRONG_MODEL");
  const model = env[strong] || env[settingOn(server, "HEDDLE_FAST_MODEL")] || NO_MODEL;
  return readModelSettings({ ...unlimited, [strong]: model }, server) as Record<Tier, TierSettings>;
}

/** Settings that are refused send nothing anywhere. */
function destinationsIn(server: Which, env: Environment): TierSettings[] {
  try {
    return Object.values(tiersIn(server, env));
  } catch (error) {
    if (error instanceof SettingError) return [];
    throw error;
  }
}

export async function draftOfModel(call: Call, server: Which, typed: Typed) {
  const { values, forget } = withAddresses(server, typed);
  const draft = await draftOf(call, MODEL_FORMS[server].name, { values, forget });
  // Every setting has its say in where a key goes, so the outcomes are compared.
  const keys = Object.values(settingsOf(server)).map(({ key }) => key);
  const typedKeys = keys.map((key) => values[key]);
  const kept = keys.flatMap((key) => (typedKeys.includes(draft.values[key]) ? [] : (draft.values[key] ?? [])));
  const allowed = destinationsIn(server, call.connections.env);
  const wanted = destinationsIn(server, draft.env);
  const isNew = ({ apiKey = "", baseUrl }: TierSettings) =>
    kept.includes(apiKey) && !allowed.some((each) => each.apiKey === apiKey && each.baseUrl === baseUrl);
  if (wanted.some(isNew))
    throw new SettingError("A saved key is not sent to a new address. Enter the key again, or forget it.");
  const [before, after] = [allowed, wanted].map(([fast]) => fast?.baseUrl);
  const lent = BESIDE_FAST.find((prefix) => draft.env[`${prefix}API_KEY`] && !draft.env[`${prefix}BASE_URL`]);
  if (server === "first" && lent && after && before !== after)
    throw new SettingError(`${lent}API_KEY would go to this new address too. Set ${lent}BASE_URL first.`);
  return draft;
}

/** With the policy's price in the place of any other. */
export function shown({ services }: Call, { model, contextTokens, maxOutputTokens, price, sources }: Figures) {
  const own = priceOf(services.live.policy, model);
  return {
    model,
    contextTokens,
    maxOutputTokens,
    price: own ?? price,
    sources: { ...sources, price: own ? ("policy" as const) : sources.price },
  };
}

function whyNoList(error: unknown, { baseUrl: url, preset }: TierSettings): string {
  if (error instanceof StatusError && [400, 401, 403].includes(error.status) && (preset.needsKey || error.status > 400))
    return "The server would not list its models for this key. Check the key, or type a model's name.";
  if (error instanceof TypeError || error instanceof DOMException)
    return `Nothing answers at ${new URL(url).host}. Check the address, and that the server runs.${containerHint(url)}`;
  return "The server does not list its models. Check its address, which often ends in /v1, or type a model's name.";
}

/** The models that a tier's server offers, and the figures of the one that is named, were no limit set. */
export async function lookUp(call: Call, server: Which, tier: Tier, typed: Typed) {
  const { env } = await draftOfModel(call, server, typed);
  const settings = tiersIn(server, env)[tier];
  const { model, preset } = settings;
  if (preset.needsKey && !settings.apiKey) throw new SettingError(`Paste your key for ${preset.title} first.`);
  const listing = preset.insteadOfList
    ? { models: [], note: preset.insteadOfList }
    : await listModels(settings).then(
        (models) => ({ models, note: models.length > 0 ? undefined : "The server has no model yet." }),
        (error: unknown) => ({ models: [], note: whyNoList(error, settings) }),
      );
  const names = [...new Set(listing.models.map(({ name }) => name))].filter((name) => !NOT_FOR_CHAT.test(name)).sort();
  if (model === NO_MODEL) return { names, note: listing.note };
  const told = await askServer(settings, model, listing.models).catch(() => ({}));
  return { names, note: listing.note, figures: shown(call, figuresOf(settings, model, told)) };
}

/** Most lists do not say what a model is for. One that this hides can still be typed. */
const NOT_FOR_CHAT = /embed|whisper|transcribe|\btts\b|dall-e|\bimage\b|moderation|realtime|\baudio\b|\bsora\b|rerank/i;
