import { text } from "node:stream/consumers";
import { SettingError } from "../config/settings.ts";
import { tryJson } from "../json.ts";
import type { Log } from "../logs/log.ts";
import type { Api, ApiReply, ApiRequest, Send } from "./apis/api.ts";
import { chatApi } from "./apis/chat.ts";
import { messagesApi } from "./apis/messages.ts";
import { responsesApi } from "./apis/responses.ts";
import { eventsIn, isStream, textOf, unlessError, watchStream } from "./apis/stream.ts";
import { isApiError, isBotchedCall, mayBeMended } from "./failure.ts";
import { fitTools } from "./mending/fit-tools.ts";
import { hasImages, mayRefuseImages, withoutImages } from "./mending/images.ts";
import { hasUnopenedThought, mendAnswer, mendHistory, saidSoFar } from "./mending/mend.ts";
import { outputLimitIn, type Quirk, quirksIn, refusesReasoning } from "./mending/quirks.ts";
import { strictHistory } from "./mending/strict.ts";
import { beforeCalls } from "./mending/written-calls.ts";
import type { Message, ModelRequest, Models, Usage } from "./model.ts";
import { type ApiName, quirksOf } from "./presets.ts";
import { retry } from "./retry.ts";
import type { TierSettings } from "./settings.ts";
import type { Slots } from "./slots.ts";
import { estimatePrompt, estimateTokens } from "./tokens.ts";

const APIS: Record<ApiName, Api> = { chat: chatApi, responses: responsesApi, messages: messagesApi };
const BOTCHED: ApiReply = { answer: { text: "", calls: [], cutOff: false }, fault: "botched", usage: {} };

type Sending = Omit<ApiRequest, "quirks"> & Pick<ModelRequest, "onText">;

/** What a model has shown of itself since the start. */
type Habits = { quirks: Set<Quirk>; opensNoThought: boolean; outputLimit?: number };

const hasReasoning = (message: Message) => message.role === "assistant" && message.carry !== undefined;

/** One tier's way to its server. */
export function createEndpoint(settings: TierSettings, slots: Slots, log: Log): Models["complete"] {
  const { preset, names, temperature } = settings;
  if (!settings.apiKey && settings.baseUrl === preset.baseUrl && preset.needsKey)
    throw new SettingError(`${names.model} needs ${names.apiKey} for ${preset.title}.`);
  const known = new Map<string, Habits>();
  const connecting: Partial<Record<ApiName, Promise<Send>>> = {};

  async function tryOnce({ onText, ...request }: Sending, habits: Habits, signal: AbortSignal): Promise<ApiReply> {
    const { quirks } = habits;
    const fitted = {
      ...request,
      messages: quirks.has("strict_turns") ? strictHistory(request.messages) : request.messages,
      tools: fitTools(request.tools, quirks),
      temperature: quirks.has("no_temperature") ? undefined : request.temperature,
      quirks,
    };
    const apiName = quirks.has("no_responses") ? "chat" : settings.api;
    const api = APIS[apiName];
    const post = await (connecting[apiName] ??= api.connect(settings));
    const watch = watchStream({ ...settings, maxOutputTokens: request.maxOutputTokens });
    let shown = "";
    function show(soFar: string) {
      if (!onText) return;
      const said = beforeCalls(saidSoFar(soFar, habits.opensNoThought), request.tools);
      if (said !== shown) onText((shown = said));
    }
    try {
      const limited = AbortSignal.any([signal, watch.signal]);
      const response = await post(fitted, limited);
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

  /** Asks again without whatever is refused. A quirk is remembered once it has led to an answer. */
  async function send(
    request: Sending,
    signal: AbortSignal,
    guessed: Quirk[] = [],
  ): Promise<ApiReply & { isFresh?: true }> {
    const { model, messages } = request;
    const habits: Habits = known.get(model) ?? { quirks: new Set(quirksOf(preset, model)), opensNoThought: false };
    known.set(model, habits);
    const quirks = new Set([...habits.quirks, ...guessed]);
    const maxOutputTokens = Math.min(request.maxOutputTokens, habits.outputLimit ?? Infinity);
    try {
      const reply = await tryOnce({ ...request, maxOutputTokens }, { ...habits, quirks }, signal);
      for (const quirk of guessed) habits.quirks.add(quirk);
      habits.opensNoThought ||= hasUnopenedThought(reply.answer.text);
      return reply;
    } catch (error) {
      if (!isApiError(error)) throw error;
      if (isBotchedCall(error)) return BOTCHED;
      const quirk = mayBeMended(error) && quirksIn(error).find((each) => !quirks.has(each));
      if (quirk) return send(request, signal, [...guessed, quirk]);
      const outputLimit = mayBeMended(error) && outputLimitIn(error, maxOutputTokens);
      if (outputLimit) {
        const reply = await send({ ...request, maxOutputTokens: outputLimit }, signal, guessed);
        habits.outputLimit = Math.min(outputLimit, habits.outputLimit ?? Infinity);
        return reply;
      }
      if (messages.some(hasReasoning) && refusesReasoning(error)) {
        const bare = messages.map((message) => ({ ...message, carry: undefined }));
        return { ...(await send({ ...request, messages: bare }, signal, guessed)), isFresh: true };
      }
      // It is not remembered: one bad picture must not blind a model that can see.
      if (!messages.some(hasImages) || !mayRefuseImages(error)) throw error;
      log.warn({ model }, "The model refused a request with pictures, so it is asked without them");
      return send({ ...request, messages: messages.map(withoutImages) }, signal, guessed);
    }
  }

  return async (request) => {
    const { urgent, tools, model = settings.model, maxOutputTokens = settings.maxOutputTokens } = request;
    // The caller's may be shared by many requests, and Node warns past ten listeners.
    const signal = AbortSignal.any([request.signal]);
    // One server cannot read another's encrypted reasoning, though their models have one name.
    const origin = `${settings.isFallback ? "fallback:" : ""}${settings.api}:${model}`;
    const messages = mendHistory(request.messages, origin);
    const onText = request.onText && ((soFar: string) => signal.aborted || request.onText?.(soFar));
    const once = () =>
      slots({ urgent, signal }, (held) => send({ model, messages, tools, maxOutputTokens, temperature, onText }, held));
    const reply = await retry(once, signal, { ...settings, model }, log);

    const promptTokens = estimatePrompt(request);
    const usage: Usage = {
      cacheWriteTokens: reply.usage.cacheWriteTokens || undefined,
      reasoningTokens: reply.usage.reasoningTokens || undefined,
      inputTokens: reply.usage.inputTokens || promptTokens,
      cachedTokens: reply.usage.cachedTokens ?? 0,
      outputTokens: reply.usage.outputTokens || estimateTokens(JSON.stringify(reply.answer)),
    };
    return { ...mendAnswer(reply, request, origin), usage };
  };
}
