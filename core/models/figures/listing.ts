import { z } from "zod";
import { SECOND_MS } from "../../time.ts";
import type { Told } from "../model.ts";
import { PRESETS } from "../presets.ts";
import type { TierSettings } from "../settings.ts";

const PATIENCE_MS = 10 * SECOND_MS;

export type Listed = Told & { name: string; owner?: string };

/** A server's answer that was no success. */
export class StatusError extends Error {
  constructor(readonly status: number) {
    super(`status ${status}`);
  }
}

/** Servers give null, 0 or -1 for a figure that they do not know. */
const tokens = z.int().min(16).optional().catch(undefined);
const perMillion = z
  .string()
  .transform((perToken) => Number((Number(perToken) * 1e6).toPrecision(10)))
  .pipe(z.number().min(0));

const entry = z.object({
  id: z.string(),
  owned_by: z.string().optional().catch(undefined),
  // vLLM
  max_model_len: tokens,
  // Anthropic, and LiteLLM
  max_input_tokens: tokens,
  max_tokens: tokens,
  // Groq
  context_window: tokens,
  max_completion_tokens: tokens,
  // OpenRouter
  context_length: tokens,
  top_provider: z.object({ context_length: tokens, max_completion_tokens: tokens }).optional().catch(undefined),
  supported_parameters: z.array(z.string()).optional().catch(undefined),
  pricing: z
    .object({
      prompt: perMillion,
      completion: perMillion,
      input_cache_read: perMillion.optional(),
      input_cache_write: perMillion.optional(),
      internal_reasoning: perMillion.optional(),
    })
    .optional()
    .catch(undefined),
});

const geminiList = z.object({
  models: z.array(
    z.object({
      name: z.string(),
      inputTokenLimit: tokens,
      outputTokenLimit: tokens,
      supportedGenerationMethods: z.array(z.string()).default([]),
    }),
  ),
});

const props = z.object({ default_generation_settings: z.object({ n_ctx: tokens }) });
const loadedModels = z.object({ models: z.array(z.object({ name: z.string(), context_length: tokens })) });

/** `path` is taken from the base URL, so the key goes to no other host, and no redirect is followed. */
async function request({ baseUrl, apiKey, preset }: TierSettings, path: string, init?: RequestInit): Promise<unknown> {
  const headers = { ...(apiKey && (preset.listWith?.(apiKey) ?? { authorization: `Bearer ${apiKey}` })) };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(new URL(path, `${baseUrl}/`), { headers, redirect: "manual", signal, ...init });
  if (response.ok) return response.json();
  await response.body?.cancel();
  throw new StatusError(response.status);
}

/** The models that a server offers for conversation, each with what the list tells of it. */
export async function listModels(settings: TierSettings): Promise<Listed[]> {
  const { listAt = "models", listsPrices } = settings.preset;
  const body = await request(settings, listAt);
  // llama.cpp has both.
  if (!("data" in Object(body)))
    return geminiList
      .parse(body)
      .models.filter((each) => each.supportedGenerationMethods.includes("generateContent"))
      .map((each) => ({
        name: each.name.replace(/^models\//, ""),
        contextTokens: each.inputTokenLimit,
        maxOutputTokens: each.outputTokenLimit,
      }));

  // Ollama gives null until it has a model.
  const { data } = z.object({ data: z.array(entry).nullable() }).parse(body);
  return (data ?? [])
    .filter((each) => !listsPrices || each.supported_parameters?.includes("tools") !== false)
    .map(({ id, owned_by, pricing, top_provider: top, ...each }) => ({
      name: id,
      owner: owned_by,
      contextTokens:
        each.max_model_len ??
        each.max_input_tokens ??
        each.context_window ??
        top?.context_length ??
        each.context_length,
      maxOutputTokens: each.max_tokens ?? each.max_completion_tokens ?? top?.max_completion_tokens,
      // Others that have these fields differ in their unit.
      price:
        pricing && listsPrices
          ? {
              input: pricing.prompt,
              output: pricing.completion,
              cached_input: pricing.input_cache_read,
              cache_write: Math.max(pricing.input_cache_write ?? 0, pricing.prompt),
              reasoning: pricing.internal_reasoning || undefined,
            }
          : undefined,
    }));
}

/** What a server tells of one model. Where people run the model themselves, its answer may fill its window. */
export async function askServer(settings: TierSettings, model: string, list?: Listed[]): Promise<Told> {
  const all = list ?? (await listModels(settings));
  const isIt = ({ name }: { name: string }) =>
    [model, `${model}:latest`, model.replace(/^models\//, "")].some(
      (each) => each.toLowerCase() === name.toLowerCase(),
    );
  const listed = all.find(isIt);
  // With one model loaded, a server may answer to any name.
  const { owner } = listed ?? all[0] ?? {};
  const local = settings.preset.isLocal ? settings.preset : PRESETS.find((each) => owner && each.owner === owner);
  if (!local) return listed ?? {};
  const asked = { settings, model, isIt, isListed: listed !== undefined };
  const contextTokens = local.windowIn ? await WINDOWS[local.windowIn](asked) : listed?.contextTokens;
  return { contextTokens, maxOutputTokens: contextTokens };
}

type Asked = { settings: TierSettings; model: string; isIt: (each: { name: string }) => boolean; isListed: boolean };

/** The ways that a preset's `windowIn` names. */
const WINDOWS = {
  /** The list has the window that the model was trained for, not the one that a request gets. */
  async props({ settings, model }: Asked) {
    const told = await request(settings, `../props?model=${encodeURIComponent(model)}`);
    return props.parse(told).default_generation_settings.n_ctx;
  },
  /** The window is settled as the model is loaded, which a request with no prompt brings about. */
  async loaded({ settings, model, isIt, isListed }: Asked) {
    if (!isListed) return;
    const running = async () => loadedModels.parse(await request(settings, "../api/ps")).models.find(isIt);
    const load = { method: "POST", body: JSON.stringify({ model }), signal: AbortSignal.timeout(settings.timeoutMs) };
    return ((await running()) ?? (await request(settings, "../api/generate", load).then(running)))?.context_length;
  },
};
