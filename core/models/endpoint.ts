import { text } from "node:stream/consumers";
import type { OpenAI } from "openai";
import { SettingError } from "../config/settings.ts";
import { tryJson } from "../json.ts";
import type { Log } from "../logs/log.ts";
import type { ApiReply, ApiRequest } from "./api.ts";
import { chatApi } from "./chat-api.ts";
import { createClient } from "./client.ts";
import { isApiError } from "./failure.ts";
import { hasImages, mayRefuseImages, withoutImages } from "./images.ts";
import { hasUnopenedThought, mendAnswer, mendHistory, mendTools, saidSoFar } from "./mend.ts";
import type { ModelRequest, Models, Usage } from "./model.ts";
import { OPENAI, type Quirk } from "./presets.ts";
import { responsesApi } from "./responses-api.ts";
import { retry } from "./retry.ts";
import type { TierSettings } from "./settings.ts";
import type { Slots } from "./slots.ts";
import { eventsIn, isStream, textOf, unlessError, watchStream } from "./stream.ts";
import { strictHistory, wantsStrictHistory } from "./strict.ts";
import { estimateTokens } from "./tokens.ts";

/** No server cuts a prompt to less than this. */
const MIN_CUT_TOKENS = 1000;

type Sending = Omit<ApiRequest, "refused"> & Pick<ModelRequest, "onText">;

/** What a model has shown of itself since the start. */
type Habits = { refused: Set<Quirk>; isStrict: boolean; opensNoThought: boolean };

/** One tier's way to its server. */
export function createEndpoint(settings: TierSettings, slots: Slots, log: Log): Models["complete"] {
  const { preset, names, temperature } = settings;
  if (!settings.apiKey && settings.baseUrl === preset.baseUrl && preset.needsKey)
    throw new SettingError(`${names.model} needs ${names.apiKey} for ${preset.title}.`);
  const api = settings.api === "chat" ? chatApi : responsesApi;
  const known = new Map<string, Habits>();
  let client: Promise<OpenAI> | undefined;

  async function tryOnce({ onText, ...request }: Sending, habits: Habits, signal: AbortSignal): Promise<ApiReply> {
    const messages = habits.isStrict ? strictHistory(request.messages) : request.messages;
    const ready = await (client ??= createClient(settings));
    const watch = watchStream(settings);
    let shown = "";
    function show(soFar: string) {
      if (!onText) return;
      const said = saidSoFar(soFar, habits.opensNoThought);
      if (said !== shown) onText((shown = said));
    }
    try {
      const limited = AbortSignal.any([signal, watch.signal]);
      const response = await api.send(ready, { ...request, messages, refused: habits.refused }, limited);
      const pieces = textOf(response, watch);
      if (!isStream(response)) return api.read(unlessError(tryJson(await text(pieces))));
      const body = await api.gather(eventsIn(pieces), show);
      if (!body) throw new Error("the answer broke off before its end");
      return api.read(unlessError(body));
    } catch (error) {
      show("");
      throw watch.signal.reason ?? error;
    } finally {
      watch.end();
    }
  }

  async function send(request: Sending, signal: AbortSignal): Promise<ApiReply> {
    const habits = known.get(request.model) ?? {
      refused: new Set(settings.preset.quirks),
      isStrict: false,
      opensNoThought: false,
    };
    known.set(request.model, habits);
    // Other requests may learn the same while this one is out.
    const asked = { ...habits, refused: new Set(habits.refused) };
    try {
      const reply = await tryOnce(request, asked, signal);
      habits.opensNoThought ||= hasUnopenedThought(reply.answer.text);
      return reply;
    } catch (error) {
      const field = isApiError(error) && api.refusedIn(error);
      if (field && !asked.refused.has(field)) {
        habits.refused.add(field);
        return send(request, signal);
      }
      if (!asked.isStrict && wantsStrictHistory(error)) {
        habits.isStrict = true;
        return send(request, signal);
      }
      // It is not remembered: one bad picture must not blind a model that can see.
      if (!request.messages.some(hasImages) || !mayRefuseImages(error)) throw error;
      log.warn({ model: request.model }, "The model refused a request with pictures, so it is asked without them");
      return send({ ...request, messages: request.messages.map(withoutImages) }, signal);
    }
  }

  return async (request) => {
    const { urgent, model = settings.model } = request;
    const tools = settings.preset === OPENAI ? request.tools : mendTools(request.tools);
    // The caller's may be shared by many requests, and Node warns past ten listeners.
    const signal = AbortSignal.any([request.signal]);
    // One server cannot read another's encrypted reasoning, though their models have one name.
    const origin = `${settings.isFallback ? "fallback:" : ""}${settings.api}:${model}`;
    const messages = mendHistory(request.messages, origin);
    const onText = request.onText && ((soFar: string) => signal.aborted || request.onText?.(soFar));
    const once = () =>
      slots({ urgent, signal }, (held) =>
        send({ model, messages, tools, maxOutputTokens: settings.maxOutputTokens, temperature, onText }, held),
      );
    const reply = await retry(once, signal, { ...settings, model }, log);

    const promptTokens = estimatePrompt(request);
    const usage: Usage = {
      cacheWriteTokens: reply.usage.cacheWriteTokens || undefined,
      reasoningTokens: reply.usage.reasoningTokens || undefined,
      inputTokens: reply.usage.inputTokens || promptTokens,
      cachedTokens: reply.usage.cachedTokens ?? 0,
      outputTokens: reply.usage.outputTokens || estimateTokens(JSON.stringify(reply.answer)),
    };
    if (usage.inputTokens >= MIN_CUT_TOKENS && usage.inputTokens * 3 < promptTokens) {
      const advice = `Check that its context window is as large as ${settings.names.contextTokens}.`;
      log.warn({ model, promptTokens, ...usage }, `The model server may have cut the prompt short. ${advice}`);
    }
    return { answer: mendAnswer(reply.answer, messages, origin), usage };
  };
}

function estimatePrompt({ messages, tools }: ModelRequest): number {
  const texts = messages.flatMap((message) => [
    message.text,
    ...("calls" in message ? message.calls.map(({ args }) => args) : []),
  ]);
  return texts.reduce((sum, text) => sum + estimateTokens(text), estimateTokens(JSON.stringify(tools)));
}
