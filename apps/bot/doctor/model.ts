import { randomInt } from "node:crypto";
import type { Environment } from "../../../core/config/settings.ts";
import { type Check, fail, off, ok, warn } from "../../../core/health/check.ts";
import type { Log } from "../../../core/logs/log.ts";
import { createEndpoint } from "../../../core/models/endpoint.ts";
import { createModels } from "../../../core/models/index.ts";
import { type Completion, type Message, ModelError, type ToolSpec } from "../../../core/models/model.ts";
import { providerEndpoint } from "../../../core/models/plugin-provider.ts";
import { readModelSettings, type TierSettings } from "../../../core/models/settings.ts";
import { createSlots } from "../../../core/models/slots.ts";
import { loadPlugins } from "../plugins.ts";

/** Well past the 4,096 at which Ollama cuts by default, and still cheap. */
const TRIAL_TOKENS = 12_000;
/** Ten tokens to the common tokenisers. */
const FILLER = "The team went home and the day was over. ";
const FILLER_TOKENS = 10;
const EMBEDDING_TIMEOUT_MS = 60_000;

const LOOK_UP: ToolSpec = {
  name: "look_up_ticket",
  description: "Gives the code of a ticket.",
  parameters: { type: "object", properties: { ticket: { type: "integer" } }, required: ["ticket"] },
};

const TOOLS_FIX =
  "Choose a model that can call tools. vLLM needs --enable-auto-tool-choice and --tool-call-parser; " +
  "llama.cpp needs --jinja.";

type Ask = (messages: Message[], tools?: ToolSpec[]) => Promise<Completion>;

const code = () => String(randomInt(100_000, 1_000_000));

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
    const identity = JSON.stringify([
      tier?.plugin,
      tier?.baseUrl,
      tier?.apiKey,
      tier?.api,
      tier?.model,
      tier?.contextTokens,
    ]);
    if (!tier || tried.has(identity)) continue;
    tried.add(identity);
    // As with a stand-in, only a hiccup is waited out.
    const brief = { ...tier, hasStandIn: true };
    const slots = createSlots(1);
    const complete = tier.plugin ? providerEndpoint(providers, brief, slots, log) : createEndpoint(brief, slots, log);
    const { signal } = new AbortController();
    const ask: Ask = (messages, tools = []) =>
      complete({ tier: name.endsWith("fast") ? "fast" : "strong", messages, tools, urgent: true, signal });

    const tools = await checkTools(`${name} tools`, tier, ask).catch(failed(name));
    checks.push(tools);
    if (tools.name !== name)
      checks.push(await checkWindow(`${name} window`, tier, ask, fillWindow).catch(failed(`${name} window`)));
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

/** Both ways: some servers make a call, and then refuse or drop its result. */
async function checkTools(name: string, { model, names }: TierSettings, ask: Ask): Promise<Check> {
  const [ticket, secret] = [code(), code()];
  const question: Message = { role: "user", text: `Look up ticket ${ticket} with the tool, then tell me its code.` };
  const { answer } = await ask([question], [LOOK_UP]);
  const call = answer.calls.find((each) => each.name === LOOK_UP.name);
  if (!call && answer.cutOff)
    return fail(
      name,
      `${model} ran out of tokens first.`,
      `Raise ${names.model.replace(/MODEL$/, "MAX_OUTPUT_TOKENS")}.`,
    );
  if (!call) return fail(name, `${model} answers, but did not call the tool that it was asked to.`, TOOLS_FIX);
  if (!hasTicket(call.args, ticket)) return fail(name, `${model} called a tool with the wrong arguments.`, TOOLS_FIX);

  const results = answer.calls.map(({ id }): Message => ({ role: "tool", callId: id, text: `Its code is ${secret}.` }));
  const { answer: last } = await ask([question, { role: "assistant", ...answer }, ...results], [LOOK_UP]);
  return last.text.includes(secret)
    ? ok(name, `${model} called a tool, and used its result.`)
    : warn(name, `${model} called a tool, but its answer did not use the result.`, TOOLS_FIX);
}

function hasTicket(args: string, ticket: string): boolean {
  try {
    return String((JSON.parse(args) as { ticket: unknown }).ticket) === ticket;
  } catch {
    return false;
  }
}

/** A server that cuts a prompt says nothing of it. So a long one has a code at each end and in the middle. */
async function checkWindow(name: string, tier: TierSettings, ask: Ask, fillWindow: boolean): Promise<Check> {
  const { model, names, contextTokens, maxOutputTokens } = tier;
  if (!fillWindow && !tier.plugin && new URL(tier.baseUrl).host === "api.openai.com")
    return off(
      name,
      "Not tried: OpenAI refuses a prompt that is too long, and cuts none.",
      "Add --full-window to try.",
    );
  const room = Math.floor((contextTokens - maxOutputTokens) * 0.85);
  const tokens = fillWindow ? room : Math.min(room, TRIAL_TOKENS);
  const half = FILLER.repeat(tokens / FILLER_TOKENS / 2);
  const codes = [code(), code(), code()];
  const text = [
    `Read all of this, for there are three codes in it. The first code is ${codes[0]}.`,
    `The second code is ${codes[1]}.`,
    `The third code is ${codes[2]}. Now write the three codes, and nothing else.`,
  ].join(`\n${half}\n`);
  const { answer, usage } = await ask([{ role: "user", text }]);

  const size = `about ${tokens.toLocaleString("en")} tokens`;
  if (codes.every((each) => answer.text.includes(each)))
    return ok(name, `${model} read all of ${size}.${tokens < room ? " --full-window tries its whole window." : ""}`);
  const fix =
    `Give the server a window of ${contextTokens} tokens (for Ollama, OLLAMA_CONTEXT_LENGTH), ` +
    `or set ${names.contextTokens} to the one that it has.`;
  const counted = usage.inputTokens.toLocaleString("en");
  return usage.inputTokens < tokens * 0.75
    ? fail(name, `The server cuts prompts and says nothing: of ${size}, ${model} was given ${counted}.`, fix)
    : warn(name, `${model} missed part of a prompt of ${size}. It was cut, or the model is weak.`, fix);
}
