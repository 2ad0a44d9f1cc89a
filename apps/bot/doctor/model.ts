import type { Environment } from "../../../core/config/settings.ts";
import { type Check, fail, off, ok, warn } from "../../../core/health/check.ts";
import type { Log } from "../../../core/logs/log.ts";
import { createModels } from "../../../core/models/index.ts";
import { type Figures, ModelError } from "../../../core/models/model.ts";
import { presetAt } from "../../../core/models/presets.ts";
import { readModelSettings, type TierSettings } from "../../../core/models/settings.ts";
import {
  type Ask,
  describeWindow,
  identityOf,
  judgeWindow,
  serverOnTrial,
  trialCode,
  tryTools,
  widen,
} from "../connections/model-trial.ts";
import { loadPlugins } from "../plugins.ts";

/** Well past the 4,096 at which Ollama cuts by default, and still cheap. */
const TRIAL_TOKENS = 12_000;
/** Ten tokens to the common tokenisers. */
const FILLER = "The team went home and the day was over. ";
const FILLER_TOKENS = 10;
const EMBEDDING_TIMEOUT_MS = 60_000;

/** Asks each model that is set, as Heddle would. */
export async function checkModels(env: Environment, log: Log, fillWindow: boolean): Promise<Check[]> {
  const { providers } = await loadPlugins(env);
  const { embedder } = createModels(env, log, providers);
  const first = readModelSettings(env, "first", providers);
  if (!first) {
    const fix = "Set HEDDLE_STRONG_MODEL, with OPENAI_API_KEY or OPENAI_BASE_URL (docs/models.md).";
    return [warn("model", "No model is set, so Heddle can answer nothing but commands.", fix)];
  }
  const second = readModelSettings(env, "fallback", providers);
  const tiers = {
    strong: first.strong,
    fast: first.fast,
    "fallback strong": second?.strong,
    "fallback fast": second?.fast,
  };

  const checks: Check[] = [];
  const tried = new Set<string>();
  // One at a time: a local server may hold only one model.
  for (const [name, tier] of Object.entries(tiers)) {
    if (!tier || tried.has(identityOf(tier))) continue;
    tried.add(identityOf(tier));
    const server = serverOnTrial(tier, log, providers);
    const { signal } = new AbortController();
    const ask: Ask = (request) =>
      server.ask({ ...request, tier: name.endsWith("fast") ? "fast" : "strong", urgent: true, signal });

    const tools = await tryTools(`${name} tools`, tier, ask).catch(failed(name));
    checks.push(tools);
    if (tools.name === name) continue;
    const figures = await server.learn();
    const window = `${name} window`;
    checks.push(
      judgeWindow(window, tier, figures) ??
        (await checkWindow(window, tier, figures, ask, fillWindow).catch(failed(window))),
    );
  }
  if (!embedder) return checks;
  const embedded = embedder
    .embed(["Is this embedded?"], AbortSignal.timeout(EMBEDDING_TIMEOUT_MS))
    .then(({ vectors }) => ok("embeddings", `${embedder.model} gives ${vectors[0]?.length} dimensions.`));
  return [...checks, await embedded.catch(failed("embeddings"))];
}

const failed =
  (name: string) =>
  (error: Error): Check =>
    error instanceof ModelError
      ? fail(name, `The trial failed: ${error.message}.`, error.detail)
      : { name, status: "fail", detail: `The trial failed: ${error.message}.` };

/** A server that cuts a prompt says nothing of it. So a long one has a code at each end and in the middle. */
async function checkWindow(
  name: string,
  tier: TierSettings,
  figures: Figures,
  ask: Ask,
  fillWindow: boolean,
): Promise<Check> {
  const { names } = tier;
  const { model, contextTokens, maxOutputTokens } = figures;
  if (!fillWindow && !tier.plugin && presetAt(tier.baseUrl).neverCuts)
    return off(
      name,
      `${describeWindow(figures)} Not tried: ${tier.preset.title} refuses a prompt that is too long, and cuts none.`,
      "Add --full-window to try.",
    );
  const room = Math.floor((contextTokens - maxOutputTokens) * 0.85);
  const tokens = fillWindow ? room : Math.min(room, TRIAL_TOKENS);
  const half = FILLER.repeat(tokens / FILLER_TOKENS / 2);
  const codes = [trialCode(), trialCode(), trialCode()];
  const text = [
    `Read all of this, for there are three codes in it. The first code is ${codes[0]}.`,
    `The second code is ${codes[1]}.`,
    `The third code is ${codes[2]}. Now write the three codes, and nothing else.`,
  ].join(`\n${half}\n`);
  const { answer, usage } = await ask({ messages: [{ role: "user", text }], tools: [] });

  const size = `about ${tokens.toLocaleString("en")} tokens`;
  if (codes.every((each) => answer.text.includes(each)))
    return ok(
      name,
      `${describeWindow(figures)} It read all of ${size}.${tokens < room ? " --full-window tries its whole window." : ""}`,
    );
  const fix = `${widen(tier)} Or set ${names.contextTokens} to the window that it has.`;
  const counted = usage.inputTokens.toLocaleString("en");
  return usage.inputTokens < tokens * 0.75
    ? fail(name, `The server cuts prompts and says nothing: of ${size}, ${model} was given ${counted}.`, fix)
    : warn(name, `${model} missed part of a prompt of ${size}. It was cut, or the model is weak.`, fix);
}
